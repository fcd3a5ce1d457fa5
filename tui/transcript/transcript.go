// Package transcript turns an agent's updates into what the chat shows: blocks that
// are finished, to be printed once and paged through later, and a live part below them.
package transcript

import (
	"slices"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// A Transcript shows one agent's work. Stored and live updates take the same way through it.
type Transcript struct {
	Width int
	// Asking hides the calls under way: the one that waits for the user is not running.
	Asking bool

	describe  view.Describer // for a call that the model is still writing
	dir       string
	unprinted bool

	blocks    []entry
	finished  []string // lines that have yet to be taken
	last      spacing  // of what was last printed
	lastReply string

	reply     reply
	retry     retry
	exploring exploration
	calls     []*view.Call // that are running
	subagents []subagent   // at work
	plan      plan         // of the running turn
	listed    plan         // as it last stood
	inbox     inbox
	sides     map[string]bool // the ids of /side commands, whose answers are a model's Markdown
	told      map[string]bool // the ids of running calls whose outcome a dialog or a subagent has shown
}

// New returns an empty transcript of an agent that works in dir.
func New(describe view.Describer, dir string, width int) *Transcript {
	return &Transcript{describe: describe, dir: dir, Width: width, sides: map[string]bool{}, told: map[string]bool{}}
}

// Unprinted returns a transcript that is only for the pager. It draws nothing until it is looked at.
func Unprinted(describe view.Describer, dir string) *Transcript {
	t := New(describe, dir, 0)
	t.unprinted = true
	return t
}

// Take returns the lines that have been finished since it was last called.
func (t *Transcript) Take() []string {
	lines := t.finished
	t.finished = nil
	return lines
}

// Note adds lines of the chat's own.
func (t *Transcript) Note(lines ...string) {
	if len(lines) > 0 {
		t.add(tight, note(slices.Clone(lines)))
	}
}

// Command shows that a command was given.
func (t *Transcript) Command(name, args string) { t.Echo("/" + name + " " + args) }

// Echo shows what the user entered.
func (t *Transcript) Echo(entered string) { t.add(apart, prompt(strings.TrimSpace(entered))) }

// Markdown adds a whole document.
func (t *Transcript) Markdown(source string) {
	if source != "" {
		t.add(apart, document(source))
	}
}

// Decision records a question that the user has answered.
func (t *Transcript) Decision(question string, answers []string) {
	t.add(tight, decision{question, answers})
}

func (t *Transcript) warn(style theme.Style, message string) {
	if message != "" {
		t.add(tight, remark{style, "! ", theme.Paths(message)})
	}
}

func (t *Transcript) canvas() canvas { return canvas{width: t.Width, dir: t.dir} }

// add keeps a block, and prints it.
func (t *Transcript) add(s spacing, b block) {
	if s != aside { // A model thinks before most reads, and that must not part them.
		t.endExploration()
	}
	t.blocks = append(t.blocks, entry{b, s})
	switch {
	case s == aside:
	case t.unprinted:
		t.last = s
	default:
		t.print(s, b.draw(t.canvas()))
	}
}

func (t *Transcript) print(s spacing, lines []string) {
	if len(lines) == 0 {
		return
	}
	if !t.unprinted {
		t.finished = appendSpaced(t.finished, t.last, s, lines)
	}
	t.last = s
}

func appendSpaced(above []string, last, s spacing, lines []string) []string {
	if s.gapAfter(last) {
		above = append(above, "")
	}
	return append(above, lines...)
}

// Apply shows one update.
func (t *Transcript) Apply(u view.Update) {
	switch {
	case u.Replaces != nil:
	case u.From != nil:
		t.followSubagent(u)
	case u.Call != nil:
		t.follow(u)
	default:
		t.applyOwn(u)
	}
}

// applyOwn shows an update of the agent's own that is no part of a call.
func (t *Transcript) applyOwn(u view.Update) {
	switch d := u.Data.(type) {
	case view.Waiting:
		t.inbox = inboxOf(d)
	case event.TurnStart:
		t.beginTurn(u.Turn)
	case event.UserMessage:
		if d.Source.Kind == event.FromUser {
			t.Echo(d.Content.Display())
		} else if name, attached := strings.CutPrefix(d.Source.Plugin, event.AttachedFile); attached {
			t.add(tight, remark{theme.Muted, margin, locale.Say("Attached %s", name)})
		}
	case event.AssistantChunk:
		t.stream(d.Chunk)
	case event.AssistantMessage:
		t.commitReply(d.Message.Content)
	case event.Retry:
		t.beginRetry(u.Time, d)
	case event.TodoWrite:
		t.revise(d.Todos)
	case event.CommandRun:
		t.sides[d.ID] = d.Name == "side"
		t.Command(d.Name, d.Args)
	case event.CommandDone:
		t.endCommand(d)
	case event.Notice:
		t.warn(theme.Warning, locale.Phrase(d.Phrase, d.Text))
	case event.TurnEnd:
		t.endTurn(u.Time, u.Turn)
	}
}

func (t *Transcript) endCommand(done event.CommandDone) {
	done.Text = locale.Phrase(done.Phrase, done.Text)
	switch {
	case done.Kind == "error":
		t.warn(theme.Bad, done.Text)
	case t.sides[done.ID]:
		t.Markdown(done.Text)
	case done.Text != "":
		t.add(tight, remark{words: theme.Paths(done.Text)})
	}
}

// Live returns the part that is still changing.
func (t *Transcript) Live(now time.Time) (lines []string) {
	c, last, at := t.canvas(), t.last, now.UnixMilli()
	add := func(s spacing, more []string) {
		if len(more) > 0 {
			lines, last = appendSpaced(lines, last, s, more), s
		}
	}
	add(tight, t.exploring.draw(c))
	add(streamed, t.reply.markdown.Open(t.Width))
	add(tight, t.progress(c))
	add(tight, t.retry.draw(c, at))
	if !t.Asking {
		for _, running := range t.calls {
			if !t.delegated(running) {
				add(tight, call{running, at}.running(c))
			}
		}
		for _, s := range t.subagents {
			add(tight, s.draw(c, at))
		}
		add(apart, t.plan.progress(c))
	}
	add(apart, t.inbox.lines(t.Width))
	return lines
}
