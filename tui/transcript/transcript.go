// Package transcript turns a session's updates into what the chat shows: lines
// that are finished, to be printed once, and a live part below them.
package transcript

import (
	"slices"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
	"github.com/deepseek/deepseek/tui/markdown"
	"github.com/deepseek/deepseek/tui/theme"
)

// A Transcript shows one session. Stored and live updates take the same way through it.
type Transcript struct {
	Width int
	// Asking hides the calls under way: the one that waits for the user is not running.
	Asking bool

	describe view.Describer // for a call that the model is still writing
	detailed bool           // nothing is folded or merged
	finished []string
	last     section
	history  []view.Update // what Full shows

	reply     reply
	retry     retry
	lookups   lookups
	calls     []*view.Call // that are running
	subagents []subagent   // at work
	todos     []event.Todo // of the running turn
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

// New returns an empty transcript.
func New(describe view.Describer, width int) *Transcript {
	return &Transcript{describe: describe, Width: width, asides: map[string]bool{}}
}

// Take returns the lines that have been finished since it was last called.
func (t *Transcript) Take() []string {
	lines := t.finished
	t.finished = nil
	return lines
}

// Note adds lines of the chat's own.
func (t *Transcript) Note(lines ...string) { t.Apply(view.Signal(note(slices.Clone(lines)))) }

// Command shows that one of the chat's own commands was given.
func (t *Transcript) Command(name, args string) {
	t.Apply(view.Signal(event.CommandRun{Name: name, Args: args}))
}

// Markdown adds a whole document.
func (t *Transcript) Markdown(source string) { t.Apply(view.Signal(document(source))) }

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

// Apply shows one update.
func (t *Transcript) Apply(u view.Update) {
	t.remember(u)
	switch {
	case u.Replaces != nil:
	case u.From != nil:
		t.followSubagent(u)
	case u.Call != nil:
		t.followCall(u.Time, u.Call)
	default:
		t.applyOwn(u)
	}
}

// applyOwn shows an update of the session's own that is no part of a call.
func (t *Transcript) applyOwn(u view.Update) {
	switch d := u.Data.(type) {
	case note:
		t.add(work, d...)
	case document:
		t.render(string(d))
	case view.Waiting:
		t.inbox = inboxOf(d)
	case event.TurnStart:
		t.beginTurn(u.Turn)
	case event.UserMessage:
		if d.Source.Kind == event.FromUser {
			t.echo(d.Content.Display())
		}
	case event.AssistantChunk:
		t.stream(u.Time, d.Chunk)
	case event.AssistantMessage:
		t.commitReply(u.Time, d.Message.Content)
	case event.Retry:
		t.beginRetry(u.Time, d)
	case event.TodoWrite:
		t.todos = d.Todos
		t.showPlan(d.Todos)
	case event.CommandRun:
		t.asides[d.ID] = d.Name == "side"
		t.echo(strings.TrimSpace("/" + d.Name + " " + d.Args))
	case event.CommandDone:
		t.endCommand(d)
	case event.Notice:
		t.warn(theme.Warning, d.Text)
	case event.TurnEnd:
		t.endTurn(u.Time, u.Turn)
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
			add(work, running(c, now.UnixMilli(), t.Width))
		}
	}
	for _, s := range t.subagents {
		add(work, []string{s.line(t.Width)})
	}
	add(work, planProgress(t.todos, t.Width))
	add(work, t.inbox.lines(t.Width))
	return lines
}

func seconds(ms int64) string {
	return max((time.Duration(ms) * time.Millisecond).Round(time.Second), time.Second).String()
}
