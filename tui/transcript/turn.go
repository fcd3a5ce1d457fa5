package transcript

import (
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
	"github.com/deepseek/deepseek/tui/diff"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// beginTurn says why a turn begins, unless the user's message is about to.
func (t *Transcript) beginTurn(turn *view.Turn) {
	t.plan = nil // An earlier turn's may be for other work.
	if why := turn.Why(); why != nil {
		t.add(apart, prompting(locale.Phrase(why, "")))
	}
}

func (t *Transcript) endTurn(at int64, turn *view.Turn) {
	t.endReply(t.reply.said.String())
	t.plan = nil
	t.calls = slices.DeleteFunc(t.calls, func(call *view.Call) bool { return !call.ByUser })
	end := ending{turn, theme.Muted, locale.Phrase(turn.Outcome(at), "")}
	if why := turn.Failure(); why != nil {
		t.add(apart, remark{theme.Bad, "! ", locale.Phrase(why, "")})
	} else if turn.Reason.Kind != event.Completed {
		end.style = theme.Warning
	}
	t.add(apart, end)
}

// An ending is a turn's last line.
type ending struct {
	*view.Turn
	style   theme.Style
	outcome string
}

func (e ending) text() string { return e.outcome }

func (e ending) draw(c canvas) []string {
	const mostNamed = 3
	fields := []string{e.style.Render(e.outcome)}
	files := e.Files()
	if len(files) > mostNamed {
		fields = append(fields, counted(locale.Say("%d files", len(files)), files...))
	} else {
		for _, file := range files {
			fields = append(fields, counted(c.path(file.Path), file))
		}
	}
	fields = append(fields, theme.Muted.Render(e.Spent.Cost()))
	return theme.Wrap(theme.Dotted(fields...), c.width)
}

func counted(name string, files ...view.FileDiff) string {
	return strings.TrimSpace(theme.Muted.Render(name) + " " + diff.Stat(files...))
}
