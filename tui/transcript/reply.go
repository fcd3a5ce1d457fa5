package transcript

import (
	"cmp"
	"strings"

	"github.com/deepseek/deepseek/core/view"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/markdown"
	"github.com/deepseek/deepseek/tui/theme"
)

// reply is the one that is streaming.
type reply struct {
	said, thought strings.Builder
	thinking      bool
	draft         draft

	markdown markdown.Stream
	rendered int      // how much of what is said the stream has been given
	lines    []string // that it has finished
}

// A draft is the call whose arguments are arriving.
type draft struct {
	index       int
	name, start string
	size        int
}

func (d *draft) add(delta event.CallDelta) {
	const kept = 1 << 10 // Enough to hold a path.
	if delta.Index != d.index {
		*d = draft{index: delta.Index}
	}
	d.name = cmp.Or(delta.Name, d.name)
	d.size += len(delta.Arguments)
	if len(d.start) < kept {
		d.start += text.Head(delta.Arguments, kept)
	}
}

func (t *Transcript) stream(chunk event.Chunk) {
	r := &t.reply
	switch c := chunk.(type) {
	case event.ReasoningDelta:
		r.thought.WriteString(c.Text)
		r.thinking = true
	case event.TextDelta:
		r.thinking = false
		t.say(c.Text)
	case event.CallDelta:
		r.thinking = false
		r.draft.add(c)
	default:
		return
	}
	t.retry = retry{}
}

// say adds to the reply's text.
func (t *Transcript) say(more string) {
	t.reply.said.WriteString(more)
	if strings.TrimSpace(more) != "" {
		t.endExploration()
	}
	if !t.unprinted {
		t.render()
	}
}

// render prints as much of the reply as is complete.
func (t *Transcript) render() {
	r := &t.reply
	lines := r.markdown.Write(r.said.String()[r.rendered:], t.Width)
	r.rendered = r.said.Len()
	r.lines = append(r.lines, lines...)
	t.print(streamed, lines)
}

// progress shows the parts of a reply that are not its text.
func (t *Transcript) progress(c canvas) (lines []string) {
	const thoughtLines, thoughtBytes, noticeableDraft = 3, 1 << 10, 1 << 10
	r := &t.reply
	if latest := strings.TrimSpace(text.Tail(r.thought.String(), thoughtBytes)); r.thinking && latest != "" {
		lines = theme.Last(theme.Hang(margin, (theme.Faint|theme.Italic).Render(latest), c.width), thoughtLines)
	}
	if r.draft.size >= noticeableDraft {
		sofar := t.describe.Draft(r.draft.name, r.draft.start)
		title := theme.Strong.Render(locale.Text(sofar.Verb))
		if subject := text.Brief(sofar.Subject, c.width); subject != "" && subject != "." { // That stands for no path.
			title += " " + theme.Plain.Render(subject)
		}
		lines = append(lines, c.row(ongoingMark(), title, theme.Muted.Render(text.Size(r.draft.size)))...)
	}
	return lines
}

// commitReply shows whatever of a reply its chunks have not.
func (t *Transcript) commitReply(content event.Blocks) {
	if reasoning := strings.TrimSpace(content.Reasoning()); reasoning != "" {
		t.add(aside, thought(reasoning))
	}
	source := content.Text()
	if t.reply.said.Len() == 0 {
		t.say(source)
	}
	if strings.TrimSpace(source) != "" {
		t.lastReply = source
	}
	t.endReply(source)
}

func (t *Transcript) endReply(source string) {
	if !t.unprinted {
		t.print(streamed, t.reply.markdown.Close(t.Width))
	}
	if strings.TrimSpace(source) != "" {
		t.blocks = append(t.blocks, entry{document(source), apart})
		t.last = apart // The next reply is not more of this one.
	}
	t.reply, t.retry = reply{}, retry{}
}

// LastReply returns the Markdown source of the latest whole reply that has any text.
func (t *Transcript) LastReply() string { return t.lastReply }

// A retry is the wait for a failed request to be sent again, and answered.
type retry struct {
	reason  string
	attempt int // zero if there is none
	due     int64
}

// beginRetry drops the failed attempt. What is already printed of it can only be explained.
func (t *Transcript) beginRetry(at int64, d event.Retry) {
	const maxReason = 300
	t.retry = retry{attempt: max(d.Retry, 1), due: at + int64(d.DelayMs)}
	if d.Failure != nil {
		t.retry.reason = text.Brief(d.Failure.Cause(), maxReason) // The next step is being taken.
	}
	t.add(aside, remark{theme.Warning, "! ", locale.Say("Tried again: %s", t.retry.reason)})
	if len(t.reply.lines) > 0 {
		t.warn(theme.Warning, locale.Say("The reply broke off, and starts again"))
	}
	t.reply = reply{}
}

func (r retry) draw(c canvas, now int64) []string {
	if r.attempt == 0 {
		return nil
	}
	status := locale.Say("Trying again now (retry %d)", r.attempt)
	if left := r.due - now; left > 0 {
		status = locale.Say("Trying again in %s (retry %d)", view.Seconds(left), r.attempt)
	}
	return remark{theme.Warning, "! ", strings.TrimSpace(r.reason + "\n" + status)}.draw(c)
}
