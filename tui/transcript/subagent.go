package transcript

import (
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
	"github.com/deepseek/deepseek/tui/diff"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// A subagent has one live row, for what it is doing now.
type subagent struct {
	*view.Subagent
	began    int64
	calls    int
	activity string
}

func (s subagent) draw(c canvas, now int64) []string {
	return append(
		c.row(ongoingMark(), c.named(s.Label), effort(s.calls, now-s.began)),
		c.barred(theme.Muted, s.activity, 1)...)
}

// named is a subagent's title.
func (c canvas) named(label string) string {
	return theme.Strong.Render(locale.Say("Subagent")) + " " + theme.Plain.Render(text.Brief(label, c.width))
}

// effort says how much a subagent has done, in how many milliseconds.
func effort(calls int, took int64) string {
	if calls == 0 {
		return theme.Muted.Render(view.Seconds(took))
	}
	count := plural(calls, locale.Say("1 call"), locale.Say("%d calls", calls))
	return theme.Muted.Render(count + " · " + view.Seconds(took))
}

// delegated reports whether a subagent's row stands for a call.
func (t *Transcript) delegated(call *view.Call) bool {
	return slices.ContainsFunc(t.subagents, func(s subagent) bool { return started(call, s.Subagent) })
}

// started reports whether a call started a subagent. The model may have given its id to other calls too.
func started(call *view.Call, s *view.Subagent) bool {
	return call.ID == s.CallID && call.View().Kind == tool.KindDelegate
}

func (t *Transcript) followSubagent(u view.Update) {
	const longestActivity = 1 << 10
	i := slices.IndexFunc(t.subagents, func(s subagent) bool { return s.Subagent == u.From })
	switch d := u.Data.(type) {
	case event.Status:
		if d.Running && i < 0 {
			t.subagents = append(t.subagents, subagent{Subagent: u.From, began: u.Time, activity: locale.Say("thinking")})
		} else if !d.Running && i >= 0 {
			t.subagents = slices.Delete(t.subagents, i, i+1)
		}
	case event.ToolStarted:
		if i >= 0 {
			latest := call{Call: u.Call}
			t.subagents[i].calls++
			t.subagents[i].activity = text.Brief(latest.verb()+" "+latest.View().Subject, longestActivity)
		}
	case event.TurnEnd:
		if slices.ContainsFunc(t.calls, func(c *view.Call) bool { return started(c, u.From) }) {
			t.told[u.From.CallID] = true
		}
		if !u.From.Aside {
			t.add(apart, delegation{u.From, u.Turn, u.Time})
		}
	case event.Notice:
		t.warn(theme.Warning, u.From.Label+": "+locale.Phrase(d.Phrase, d.Text))
	}
}

// A delegation is a subagent's turn, once it is over: what it did, and what it said.
type delegation struct {
	by *view.Subagent
	*view.Turn
	ended int64
}

func (d delegation) text() string {
	all := []string{d.by.Label, d.Reply.Text()}
	for _, done := range d.Work {
		all = append(all, workOf(done).text())
	}
	return strings.Join(all, "\n")
}

// workOf returns the block for one of a subagent's commands or edits.
func workOf(done *view.Call) block {
	if done.View().Kind == tool.KindEdit {
		return edit{call{Call: done}}
	}
	return call{Call: done}
}

func (d delegation) draw(c canvas) []string {
	const replyRows = 2
	mark, outcome, said := passedMark(), "", strings.TrimSpace(d.Reply.Text())
	switch d.Reason.Kind {
	case event.Completed:
	case event.Aborted, event.Interrupted:
		mark, outcome = theme.Warning.Render("■"), theme.Warning.Render(locale.Say("stopped"))
	default:
		mark, said = failedMark(), locale.Phrase(d.Failure(), "")
	}
	inside := c
	var where string
	if d.by.Branch != "" {
		inside.dir = d.by.Dir
		where = theme.Accent.Render(locale.Say("in the worktree of %s", d.by.Branch))
	}
	lines := c.row(mark, c.named(d.by.Label), theme.Dotted(outcome, where, effort(d.Calls, d.ended-d.Began)))

	inside.width -= len(margin)
	for _, line := range d.work(inside) {
		lines = append(lines, margin+line)
	}
	switch {
	case said == "":
	case c.whole:
		lines = append(lines, c.barred(theme.Plain, said, replyRows)...)
	default:
		lines = append(lines, c.barred(theme.Muted, text.Brief(said, 4*replyRows*c.width), replyRows)...)
	}
	return lines
}

// work draws its edits and commands. Folded, that is its last commands, and its edits if they are
// few; of more, it lists only the files.
func (d delegation) work(c canvas) (lines []string) {
	const mostEdits, mostFiles, mostCommands = 2, 8, 3
	var edits, commands []*view.Call
	for _, done := range d.Work {
		switch {
		case c.whole:
			lines = append(lines, workOf(done).draw(c)...)
		case done.View().Kind == tool.KindExecute:
			commands = append(commands, done)
		default:
			edits = append(edits, done)
		}
	}
	var files []view.FileDiff
	if len(edits) > mostEdits {
		edits, files = nil, d.Files()
	}
	for _, done := range edits {
		lines = append(lines, workOf(done).draw(c)...)
	}
	for _, file := range files[:min(len(files), mostFiles)] {
		lines = append(lines, c.row(doneMark(), fileTitle(file, c.path(file.Path)), diff.Stat(file))...)
	}
	for _, done := range commands[max(len(commands)-mostCommands, 0):] {
		lines = append(lines, call{Call: done}.heading(c, done.Shown())...)
	}
	if more := max(len(files)-mostFiles, 0) + max(len(commands)-mostCommands, 0); more > 0 {
		lines = append(lines, margin+theme.Faint.Render(c.unfoldable(locale.Say("… %d more", more))))
	}
	return lines
}
