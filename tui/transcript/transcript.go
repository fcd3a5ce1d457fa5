// Package transcript folds a session's events into what the chat shows: lines
// that are finished, to be printed once, and a live part below them.
package transcript

import (
	"slices"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/tui/markdown"
	"github.com/deepseek/deepseek/tui/theme"
)

// A Transcript shows one session. Stored and live events take the same way through it.
type Transcript struct {
	Width int
	// Meter counts the whole session.
	Meter llm.Meter
	// Asking hides the calls under way: the one that waits for the user is not running.
	Asking bool

	describe func(name, arguments string) tool.View
	detailed bool // nothing is folded or merged
	finished []string
	last     section

	history   []event.Event  // what Full shows
	summaries map[int]string // of turns, by the Seq of their ends: history lacks what subagents added to them

	turn      turn
	reply     reply
	retry     retry
	lookups   lookups
	calls     []call
	subagents []subagent   // at work
	listed    []event.Todo // as they were last shown
	inbox     inbox
	asides    map[string]bool // the ids of /side commands, whose answers are a model's Markdown
}

// A section is a kind of lines. A blank line parts one kind from the next.
type section int

const (
	nothing section = iota
	prompt
	work
	prose
	footnote
)

// New returns an empty transcript that presents calls with describe.
func New(describe func(name, arguments string) tool.View, width int) *Transcript {
	return &Transcript{describe: describe, Width: width, summaries: map[int]string{}, asides: map[string]bool{}}
}

// Take returns the lines that have been finished since it was last called.
func (t *Transcript) Take() []string {
	lines := t.finished
	t.finished = nil
	return lines
}

// Note adds lines of the chat's own.
func (t *Transcript) Note(lines ...string) { t.Apply(event.Event{Data: note(slices.Clone(lines))}) }

// Command shows that one of the chat's own commands was given.
func (t *Transcript) Command(name, args string) {
	t.Apply(event.Event{Data: event.CommandRun{Name: name, Args: args}})
}

// Markdown adds a whole document.
func (t *Transcript) Markdown(source string) { t.Apply(event.Event{Data: document(source)}) }

func (t *Transcript) add(kind section, lines ...string) {
	if len(lines) == 0 {
		return
	}
	t.endLookups()
	if kind != t.last || kind == prompt {
		t.finished = append(t.finished, "")
	}
	t.finished, t.last = append(t.finished, lines...), kind
}

// track keeps the state that outlasts what is shown.
func (t *Transcript) track(ev event.Event) {
	t.remember(ev)
	t.Meter.Add(ev)
	t.turn.meter.Add(ev)
	switch d := ev.Data.(type) {
	case event.TurnStart:
		t.turn = turn{running: true, began: ev.Time, meter: llm.Meter{Prices: t.Meter.Prices}}
	case event.TurnEnd:
		t.turn.running = false
	case event.TodoWrite:
		t.turn.todos = d.Todos
	case event.InboxSpliced:
		t.inbox.splice(d)
	}
}

// Apply folds in one event.
func (t *Transcript) Apply(ev event.Event) {
	t.track(ev)
	if ev.Replaces != nil {
		return
	}
	switch d := ev.Data.(type) {
	case note:
		t.add(work, d...)
	case cause:
		t.add(prompt, theme.Hang(theme.Faint.Render("> "), theme.Faint.Render(string(d)), t.Width)...)
	case document:
		t.render(string(d))
	case event.TurnStart:
		t.explainTurn()
	case event.UserMessage:
		if d.Source.Kind == event.FromUser {
			t.echo(d.Content.Display())
		}
	case event.AssistantChunk:
		t.stream(ev.Time, d.Chunk)
	case event.AssistantMessage:
		t.commitReply(ev.Time, d.Message.Content)
	case event.Retry:
		t.beginRetry(ev.Time, d)
	case event.ToolStarted:
		d = d.AsRun()
		t.calls = append(t.calls, call{id: d.CallID, name: d.Name, arguments: d.Arguments, view: t.describe(d.Name, d.Arguments), began: ev.Time})
	case event.ApprovalAsked, event.ApprovalDecided:
		t.clock(ev)
	case event.Output:
		if i := t.find(d.CallID); i >= 0 {
			t.calls[i].tail = d.Tail
		}
	case event.TodoWrite:
		t.showPlan(d.Todos)
	case event.ToolFinished:
		t.endCall(ev.Time, d)
	case event.CommandRun:
		t.asides[d.ID] = d.Name == "side"
		t.echo(strings.TrimSpace("/" + d.Name + " " + d.Args))
	case event.CommandDone:
		t.endCommand(d)
	case event.Child:
		t.follow(d)
	case event.Notice:
		t.warn(theme.Warning, d.Text)
	case event.TurnEnd:
		t.endTurn(ev, d.Reason)
	}
}

func (t *Transcript) render(source string) {
	var stream markdown.Stream
	t.add(prose, append(stream.Write(source, t.Width), stream.Close(t.Width)...)...)
}

func (t *Transcript) endCommand(done event.CommandDone) {
	switch {
	case done.Kind == "error":
		t.warn(theme.Bad, done.Text)
	case t.asides[done.ID]:
		t.render(done.Text)
	case done.Text != "":
		t.add(work, theme.Wrap(theme.Plain.Render(done.Text), t.Width)...)
	}
}

// echo shows what the user sent.
func (t *Transcript) echo(message string) {
	const shownLines = 50
	styled := foldMiddle(theme.Strong, message, shownLines)
	if t.detailed {
		styled = theme.Strong.Render(message)
	}
	t.add(prompt, theme.Hang(theme.Accent.Render("> "), styled, t.Width)...)
}

func (t *Transcript) warn(style theme.Style, message string) {
	if message != "" {
		t.add(work, theme.Hang(style.Render("! "), style.Render(message), t.Width)...)
	}
}

// Live returns the part that is still changing.
func (t *Transcript) Live(now time.Time) []string {
	var lines []string
	last := t.last
	add := func(kind section, more []string) {
		if len(more) == 0 {
			return
		}
		if kind != last {
			lines = append(lines, "")
		}
		lines, last = append(lines, more...), kind
	}
	add(work, t.lookups.lines(t.Width))
	add(prose, t.reply.markdown.Open(t.Width))
	add(work, t.progress())
	add(work, t.retry.lines(now.UnixMilli(), t.Width))
	if t.Asking {
		add(work, t.inbox.lines(t.Width))
		return lines
	}
	for _, c := range t.calls {
		if !t.delegated(c) {
			add(work, c.running(now.UnixMilli(), t.Width))
		}
	}
	for _, s := range t.subagents {
		add(work, []string{s.line(t.Width)})
	}
	if t.turn.running {
		add(work, planProgress(t.turn.todos, t.Width))
	}
	add(work, t.inbox.lines(t.Width))
	return lines
}

func seconds(ms int64) string {
	return max((time.Duration(ms) * time.Millisecond).Round(time.Second), time.Second).String()
}
