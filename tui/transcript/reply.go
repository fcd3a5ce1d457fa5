package transcript

import (
	"cmp"
	"strings"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/markdown"
	"github.com/deepseek/deepseek/tui/theme"
)

// reply is the one that is streaming.
type reply struct {
	markdown      markdown.Stream
	said, thought strings.Builder
	printed       bool   // some of it is in the scrollback
	thoughtSince  int64  // zero unless it is thinking now
	drafting      string // the tool whose arguments are arriving
	drafted       int
}

func (t *Transcript) stream(at int64, chunk event.Chunk) {
	r := &t.reply
	switch c := chunk.(type) {
	case event.ReasoningDelta:
		r.thought.WriteString(c.Text)
		r.thoughtSince = cmp.Or(r.thoughtSince, at)
	case event.TextDelta:
		t.endThought(at)
		r.said.WriteString(c.Text)
		lines := r.markdown.Write(c.Text, t.Width)
		r.printed = r.printed || len(lines) > 0
		t.add(prose, lines...)
	case event.CallDelta:
		t.endThought(at)
		r.drafting, r.drafted = cmp.Or(c.Name, r.drafting), r.drafted+len(c.Arguments)
	default:
		return
	}
	t.retry = retry{}
}

// progress shows the parts of a reply that are not its text.
func (t *Transcript) progress() (lines []string) {
	const thoughtLines, thoughtBytes, noticeableDraft = 3, 1 << 10, 1 << 10
	r, width := &t.reply, t.Width
	if thought := strings.TrimSpace(text.Tail(r.thought.String(), thoughtBytes)); r.thoughtSince != 0 && thought != "" {
		lines = theme.Last(theme.Hang("  ", theme.Faint.Render(thought), width), thoughtLines)
	}
	if r.drafted >= noticeableDraft {
		lines = append(lines, theme.Clip(theme.Faint.Render("* "+locale.Text(t.describe(r.drafting, "").Verb)+" · "+text.Size(r.drafted)), width))
	}
	return lines
}

// think shows reasoning whole.
func (t *Transcript) think(thought string) {
	if thought = strings.TrimSpace(thought); thought != "" {
		t.add(work, theme.Hang(theme.Faint.Render("~ "), theme.Faint.Render(thought), t.Width)...)
	}
}

func (t *Transcript) endThought(at int64) {
	if r := &t.reply; r.thoughtSince != 0 {
		t.lookups.thought += max(at-r.thoughtSince, 1)
		r.thoughtSince = 0
		if len(t.lookups.views) == 0 {
			t.endLookups()
		}
	}
}

// commitReply shows whatever of a reply its chunks have not.
func (t *Transcript) commitReply(at int64, content event.Blocks) {
	if t.detailed {
		t.think(content.Reasoning())
	}
	if t.reply.said.Len() == 0 {
		t.add(prose, t.reply.markdown.Write(content.Text(), t.Width)...)
	}
	t.endReply(at)
}

func (t *Transcript) endReply(at int64) {
	t.endThought(at)
	t.add(prose, t.reply.markdown.Close(t.Width)...)
	t.reply, t.retry = reply{}, retry{}
	if t.last == prose {
		t.last = nothing // The next reply is not more of this one.
	}
}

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
		t.retry.reason = text.Brief(d.Failure.Message, maxReason)
	}
	if t.detailed {
		t.warn(theme.Warning, locale.Say("Tried again: %s", t.retry.reason))
	} else if t.reply.printed {
		t.warn(theme.Warning, locale.Say("The reply broke off, and starts again"))
	}
	t.reply = reply{}
}

func (r retry) lines(now int64, width int) []string {
	if r.attempt == 0 {
		return nil
	}
	status := locale.Say("Trying again now (retry %d)", r.attempt)
	if left := r.due - now; left > 0 {
		status = locale.Say("Trying again in %s (retry %d)", seconds(left), r.attempt)
	}
	return theme.Hang(theme.Warning.Render("! "), theme.Warning.Render(strings.TrimSpace(r.reason+"\n"+status)), width)
}
