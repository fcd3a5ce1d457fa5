package job

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/bash"
)

type (
	outputParams struct {
		ID        string  `json:"job_id"`
		Wait      bool    `json:"wait,omitzero" jsonschema:"Wait for it to end"`
		TimeoutMs float64 `json:"timeout_ms,omitzero" jsonschema:"Default 30000"`
	}
	listParams struct{}
	killParams struct {
		ID     string `json:"job_id"`
		Reason string `json:"reason,omitzero"`
	}
)

func (p outputParams) View(string) tool.View {
	return tool.View{Kind: tool.KindRead, Verb: "Check the job", Subject: p.ID, Show: bash.Show}
}

func (listParams) View(string) tool.View {
	return tool.View{Kind: tool.KindRead, Verb: "List the jobs"}
}

func (p killParams) View(string) tool.View {
	return tool.View{Kind: tool.KindOther, Verb: "Stop the job", Subject: p.ID}
}

func (t *Table) tools() []tool.Tool {
	return []tool.Tool{
		tool.New("job_output", t.output),
		tool.New("job_list", func(context.Context, *tool.Call, listParams) (tool.Result, error) { return tool.Text(t.list(0)), nil }),
		tool.New("job_kill", func(_ context.Context, _ *tool.Call, p killParams) (tool.Result, error) {
			said, err := t.kill(p.ID, true)
			if err != nil {
				return tool.Result{}, err
			}
			return tool.Text(said.In(phrase.English)), nil
		}),
	}
}

func (t *Table) commands() func() []core.Command {
	return core.Listed(
		core.Command{Name: "ps", Description: "List the background jobs", Run: t.listCommand},
		core.Command{
			Name: "stop", Aliases: []string{"clean"}, Usage: "[job]", Description: "Stop a job, or all jobs and subagents",
			Run: t.stopCommand, Complete: t.completeStop,
		})
}

func (t *Table) listCommand(context.Context, core.CommandInput) (core.CommandResult, error) {
	if len(t.all()) == 0 {
		return core.Sayf("(no background jobs)")
	}
	return core.Say(t.list(5))
}

func (t *Table) completeStop(given []string) (words []core.Completion) {
	for _, j := range t.all() {
		if j.live() && len(given) == 0 {
			words = append(words, core.Completion{Word: j.id, Description: j.label})
		}
	}
	return words
}

func (t *Table) stopCommand(_ context.Context, in core.CommandInput) (core.CommandResult, error) {
	if in.Args != "" {
		said, err := t.kill(in.Args, false)
		if err != nil {
			return core.CommandResult{}, err
		}
		return core.Phrased(said), nil
	}
	tasks := t.agent.Background()
	for _, task := range tasks {
		task.Stop()
	}
	if len(tasks) == 0 {
		return core.Sayf("Nothing is running in the background.")
	}
	return core.Sayf("Stopped %s.", tasks)
}

func (t *Table) background() (tasks core.Tasks) {
	for _, j := range t.all() {
		if j.live() {
			stop := func() { _, _ = t.kill(j.id, false) } // It fails only for an unknown job.
			tasks = append(tasks, core.Task{Name: "job " + j.id, Command: j.label, Stop: stop})
		}
	}
	return tasks
}

func (t *Table) find(id string) (*job, error) {
	var ids []string
	for _, j := range t.all() {
		if j.id == id {
			return j, nil
		}
		ids = append(ids, j.id)
	}
	known := cmp.Or(strings.Join(ids, ", "), "none")
	return nil, phrase.Errorf("unknown job %s; jobs end with the run that started them, and this one has %s", id, known)
}

func (t *Table) output(ctx context.Context, _ *tool.Call, p outputParams) (tool.Result, error) {
	j, err := t.find(p.ID)
	if err != nil {
		return tool.Result{}, err
	}
	if p.Wait {
		j.countWaiters(1)
		j.await(ctx, cmp.Or(time.Duration(min(max(p.TimeoutMs, 0)*float64(time.Millisecond), float64(t.MaxWait))), t.Wait))
	}
	if err := ctx.Err(); err != nil {
		return tool.Result{}, err
	}
	return j.report("", "(no new output)"), nil
}

// report returns a job's unread output, or else the words for none, and its status.
func (j *job) report(opening, none string) tool.Result {
	j.mu.Lock()
	marker, exitCode := j.marker(), j.exitCode // First, so that a finished job's output is whole.
	j.mu.Unlock()
	result := bash.Result(opening, j.Take().Or(none), marker)
	result.Meta.ExitCode = exitCode
	return result
}

func (j *job) countWaiters(n int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.waiters += n
}

// await ends the wait of a caller who has been counted among the waiters.
func (j *job) await(ctx context.Context, limit time.Duration) {
	defer j.countWaiters(-1)
	select {
	case <-j.done:
	case <-time.After(limit):
	case <-ctx.Done():
	}
}

// list gives each job a row, and up to this many of its last lines.
func (t *Table) list(lines int) string {
	var rows []string
	for _, j := range t.all() {
		status, _ := j.state()
		rows = append(rows, fmt.Sprintf("%s [%s] %s — %s", j.id, j.Kind, status, j.label))
		recent := slices.Collect(strings.Lines(j.Recent()))
		for _, line := range recent[max(len(recent)-lines, 0):] {
			rows = append(rows, "    "+strings.TrimRight(line, "\r\n"))
		}
	}
	return cmp.Or(strings.Join(rows, "\n"), "(no background jobs)")
}

func (t *Table) kill(id string, byModel bool) (*phrase.Phrase, error) {
	j, err := t.find(id)
	if err != nil {
		return nil, err
	}
	j.mu.Lock()
	if j.status == "running" {
		j.status, j.foreseen = "stopping", byModel
	}
	j.mu.Unlock()
	if status, marker := j.state(); status != "stopping" {
		return phrase.New("job %s had already finished %s", id, marker), nil
	}
	j.Stop()
	return phrase.New("requested cancellation of job %s", id), nil
}
