// Package transcript folds a session's events into what the chat shows: lines
// that are finished, to be printed once, and a live part below them.
package transcript

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/text"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/tui/markdown"
	"github.com/deepseek/deepseek/tui/theme"
)

// A Transcript shows one session. Stored and live events take the same way through it.
type Transcript struct {
	Width int
	// Meter counts the whole session, and Context is the size of its latest request and reply.
	Meter   llm.Meter
	Context int

	describe func(name, arguments string) tool.View
	finished []string
	last     section

	turnBegan int64
	reply     reply
	calls     []call
	subagents []subagent // at work
	waiting   map[event.Queue][]*event.Message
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

// reply is the one that is streaming.
type reply struct {
	markdown     markdown.Stream
	streamed     bool // its text has been shown from chunks
	thought      string
	thoughtSince int64
	drafting     string // the tool whose arguments are arriving
	drafted      int
}

// New returns an empty transcript that presents calls with describe.
func New(describe func(name, arguments string) tool.View, width int) *Transcript {
	return &Transcript{describe: describe, Width: width, waiting: map[event.Queue][]*event.Message{}}
}

// Take returns the lines that have been finished since it was last called.
func (t *Transcript) Take() []string {
	lines := t.finished
	t.finished = nil
	return lines
}

// Note adds lines of the chat's own.
func (t *Transcript) Note(lines ...string) { t.add(work, lines...) }

// Markdown adds a whole document.
func (t *Transcript) Markdown(source string) {
	var stream markdown.Stream
	t.add(prose, append(stream.Write(source, t.Width), stream.Close(t.Width)...)...)
}

func (t *Transcript) add(kind section, lines ...string) {
	if len(lines) == 0 {
		return
	}
	if kind != t.last || kind == prompt {
		t.finished = append(t.finished, "")
	}
	t.finished, t.last = append(t.finished, lines...), kind
}

// Restore shows the latest turns of a stored session, and counts all of it.
func (t *Transcript) Restore(events []event.Event) {
	const shownMessages = 100
	start, messages := len(events), 0
	for ; start > 0 && messages < shownMessages; start-- {
		if events[start-1].Message() != nil {
			messages++
		}
	}
	for ; start > 0; start-- {
		if _, ok := events[start].Data.(event.StepStart); ok {
			break
		}
	}
	earlier := 0
	for _, ev := range events[:start] {
		if t.track(ev); ev.Message() != nil {
			earlier++
		}
	}
	if earlier > 0 {
		t.Note(theme.Faint.Render("… " + text.Count(earlier, "earlier message", "earlier messages")))
	}
	for _, ev := range events[start:] {
		t.Apply(ev)
	}
}

// track keeps the state that outlasts what is shown.
func (t *Transcript) track(ev event.Event) {
	t.Meter.Add(ev)
	switch d := ev.Data.(type) {
	case event.TurnStart:
		t.turnBegan = ev.Time
	case event.InboxSpliced:
		t.waiting[d.Target], _ = d.Apply(t.waiting[d.Target])
	case event.AssistantMessage:
		if size := d.Usage.Prompt() + d.Usage.Output; size > 0 {
			t.Context = size
		}
	}
}

// Apply folds in one event.
func (t *Transcript) Apply(ev event.Event) {
	if t.track(ev); ev.Replaces != nil {
		return
	}
	switch d := ev.Data.(type) {
	case event.UserMessage:
		if d.Source.Kind == event.FromUser {
			t.add(prompt, theme.Hang(theme.Accent.Render("> "), theme.Strong.Render(d.Content.Display()), t.Width)...)
		}
	case event.AssistantChunk:
		t.stream(ev.Time, d.Chunk)
	case event.AssistantMessage:
		if !t.reply.streamed {
			t.add(prose, t.reply.markdown.Write(d.Message.Content.Text(), t.Width)...)
		}
		t.endReply(ev.Time)
	case event.Retry:
		t.endReply(ev.Time)
		t.warn(theme.Warning, fmt.Sprintf("Trying again in %s: %s", seconds(int64(d.DelayMs)), d.Failure.Message))
	case event.ToolStarted:
		t.calls = append(t.calls, call{id: d.CallID, view: t.describe(d.Name, d.Arguments), began: ev.Time})
	case event.Output:
		if i := t.find(d.CallID); i >= 0 {
			t.calls[i].tail = d.Tail
		}
	case event.TodoWrite:
		t.add(work, todoLines(d.Todos, t.Width)...)
	case event.ToolFinished:
		if i := t.find(d.Result().CallID); i >= 0 {
			t.add(work, t.calls[i].finished(d, ev.Time, t.Width)...)
			t.calls = slices.Delete(t.calls, i, i+1)
		}
	case event.CommandRun:
		t.add(prompt, theme.Hang(theme.Accent.Render("> "), theme.Strong.Render(strings.TrimSpace("/"+d.Name+" "+d.Args)), t.Width)...)
	case event.CommandDone:
		if d.Kind == "error" {
			t.warn(theme.Bad, d.Text)
		} else {
			t.add(work, theme.Wrap(theme.Plain.Render(d.Text), t.Width)...)
		}
	case event.Child:
		t.follow(d)
	case event.Notice:
		t.warn(theme.Warning, d.Text)
	case event.TurnEnd:
		t.endTurn(ev.Time, d.Reason)
	}
}

func (t *Transcript) find(id string) int {
	return slices.IndexFunc(t.calls, func(c call) bool { return c.id == id })
}

func (t *Transcript) warn(style theme.Style, message string) {
	t.add(work, theme.Hang(style.Render("! "), style.Render(message), t.Width)...)
}

func (t *Transcript) stream(at int64, chunk event.Chunk) {
	const keptThought = 1 << 10
	r := &t.reply
	switch c := chunk.(type) {
	case event.ReasoningDelta:
		if r.thought = text.Tail(r.thought+c.Text, keptThought); r.thoughtSince == 0 {
			r.thoughtSince = at
		}
	case event.TextDelta:
		t.endThought(at)
		r.streamed = true
		t.add(prose, r.markdown.Write(c.Text, t.Width)...)
	case event.CallDelta:
		t.endThought(at)
		r.drafting, r.drafted = c.Name, r.drafted+len(c.Arguments)
	}
}

func (t *Transcript) endThought(at int64) {
	if r := &t.reply; r.thoughtSince != 0 {
		t.add(work, theme.Faint.Render("~ Thought "+seconds(at-r.thoughtSince)))
		r.thought, r.thoughtSince = "", 0
	}
}

func (t *Transcript) endReply(at int64) {
	t.endThought(at)
	t.add(prose, t.reply.markdown.Close(t.Width)...)
	t.reply = reply{}
}

func (t *Transcript) endTurn(at int64, reason event.Reason) {
	t.endReply(at)
	t.calls = nil
	switch reason.Kind {
	case event.Completed:
		t.add(footnote, theme.Faint.Render("Done in "+seconds(at-t.turnBegan)))
	case event.Aborted, event.Interrupted:
		t.add(footnote, theme.Warning.Render("Stopped"))
	default:
		t.warn(theme.Bad, reason.Err().Error())
	}
}

// Live returns the part that is still changing.
func (t *Transcript) Live(now time.Time) []string {
	const thoughtLines, noticeableDraft = 3, 1 << 10
	var lines []string
	if open := t.reply.markdown.Open(t.Width); len(open) > 0 {
		if t.last != prose {
			lines = []string{""}
		}
		lines = append(lines, open...)
	}
	if thought := strings.TrimSpace(t.reply.thought); thought != "" {
		lines = append(lines, theme.Last(theme.Hang("  ", theme.Faint.Render(thought), t.Width), thoughtLines)...)
	}
	if t.reply.drafted >= noticeableDraft {
		lines = append(lines, theme.Faint.Render(fmt.Sprintf("* %s · %s", t.reply.drafting, text.Size(t.reply.drafted))))
	}
	for _, c := range t.calls {
		lines = append(lines, c.running(now.UnixMilli(), t.Width)...)
	}
	for _, s := range t.subagents {
		lines = append(lines, theme.Clip(theme.Accent.Render("* ")+theme.Plain.Render(s.label)+theme.Faint.Render(" · "+s.activity), t.Width))
	}
	for _, queue := range []struct {
		event.Queue
		label string
	}{{event.NextStep, "next step"}, {event.NextTurn, "next turn"}} {
		for _, message := range t.waiting[queue.Queue] {
			if message.Source.Kind != event.FromUser {
				continue
			}
			lines = append(lines, theme.Clip(theme.Faint.Render("  "+queue.label+": "+text.Brief(message.Content.Display(), 4*t.Width)), t.Width))
		}
	}
	return lines
}

func seconds(ms int64) string {
	return max((time.Duration(ms) * time.Millisecond).Round(time.Second), time.Second).String()
}
