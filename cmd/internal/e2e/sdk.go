//go:build unix

package e2e

import (
	"maps"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// SDK starts a profile of the SDK's, and initializes it with any further parameters.
func (w *World) SDK(profile string, more llmtest.Args, flags ...string) *Peer {
	w.Helper()
	p := w.Connect(append([]string{"--profile", profile}, flags...)...).Listen()
	params := llmtest.Args{"cwd": w.Dir, "provider": "deepseek-official", "model": "deepseek-v4-flash"}
	maps.Copy(params, more)
	w.Equal(p.Do("initialize", params).Text("serverInfo.name"), "deepseek-harness-sdk-runtime")
	return p
}

// Input returns the parameters of session/prompt and session/query.
func Input(session string, blocks ...llmtest.Args) llmtest.Args {
	return llmtest.Args{"sessionId": session, "contentBlocks": blocks}
}

// Idles waits until the SDK next says that a session is idle.
func (p *Peer) Idles(session string) { p.Next("params.sessionId", session, "params.status", "idle") }

// Turn sends a prompt as an SDK client's run does, waits, and returns why the turn ended.
func (p *Peer) Turn(session, prompt string) string {
	p.Helper()
	id := p.Do("session/prompt", Input(session, Words(prompt))).Text("messageId")
	p.Next("params.sessionId", session, "params.event.data.inserted.0.id", id)
	p.Idles(session)
	return p.Latest(session, "turn/end", "reason.kind")
}

// Events returns the text at path in the data of each event of a kind that the SDK has forwarded.
func (p *Peer) Events(session, kind, path string) []string {
	return p.Seen("params.event.data."+path, "params.sessionId", session, "params.event.type", kind)
}

// Latest returns the last of the Events, or "".
func (p *Peer) Latest(session, kind, path string) string {
	all := append([]string{""}, p.Events(session, kind, path)...)
	return all[len(all)-1]
}
