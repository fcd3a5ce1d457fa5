package coretest

import (
	"context"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/view"
)

// Start sends a prompt or a command as the user typed it, and does not wait for any turn.
func (r *Rig) Start(words string) {
	r.Helper()
	_, err := r.Session().Send(r.Context(), core.Typed(words))
	r.Check(err)
}

// Wait returns once the session and its subagents are idle.
func (r *Rig) Wait() {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), Patience)
	defer cancel()
	r.Check(r.Session().Wait(ctx))
}

// send waits for all that follows from the words, and returns the outcome of the last turn.
// For a command that started none, it returns the command's.
func (r *Rig) send(words string) (said string, failure error) {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), Patience)
	defer cancel()
	receipt, err := r.Session().Send(ctx, core.Typed(words))
	if err != nil {
		return "", err
	}
	turn, err := receipt.Wait(ctx)
	r.Check(err)
	if turn == nil {
		return receipt.Command.Text, nil
	}
	return turn.Reply.Text(), turn.Reason.Err()
}

// OK sends a prompt or a command, which must succeed, and waits until the session is idle.
// It returns the model's last reply or, if there was no turn, what the command said.
func (r *Rig) OK(words string) string {
	r.Helper()
	said, err := r.send(words)
	if err != nil {
		r.Fatalf("%q failed: %v\n%s", words, err, r.Notices())
	}
	return said
}

// Fails is [Rig.OK] for what must fail. It returns the error's text.
func (r *Rig) Fails(words string) string {
	r.Helper()
	said, err := r.send(words)
	if err == nil {
		r.Fatalf("%q did not fail, but gave %q", words, said)
	}
	return err.Error()
}

// Chat runs a turn in which the model only acknowledges the prompt.
func (r *Rig) Chat(prompt string) {
	r.Helper()
	r.API.Script(llmtest.Say("Noted."))
	r.OK(prompt)
}

// Calls runs a turn in which the model makes calls in one reply, and returns their results.
func (r *Rig) Calls(calls ...llmtest.Call) []string {
	r.Helper()
	// The last reply is for news of a job that has ended.
	r.API.Script(llmtest.Use(calls...), llmtest.Say("Done."), llmtest.Say("ok"))
	earlier := len(r.Results())
	r.OK("Do it")
	results := r.Results()[earlier:]
	if len(results) < len(calls) { // A loop over them would check too little.
		r.Fatalf("%d calls had %d results: %.3000q", len(calls), len(results), results)
	}
	return results
}

// Request waits for the session's first request that [Rig.Answer] has not settled.
func (r *Rig) Request() view.Request {
	r.Helper()
	r.Eventually("a request", func() bool { return len(Seen[view.Request](r)) > r.answered })
	return Seen[view.Request](r)[r.answered]
}

// Answer replies to [Rig.Request], and returns it.
func (r *Rig) Answer(reply view.Reply) view.Request {
	r.Helper()
	request := r.Request()
	r.answered++
	r.Check(r.session.Answer(request.ID, reply))
	return request
}
