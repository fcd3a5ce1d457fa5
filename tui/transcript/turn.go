package transcript

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/view"
	"github.com/deepseek/deepseek/tui/diff"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// beginTurn says why a turn begins, unless the user's message is about to.
func (t *Transcript) beginTurn(turn *view.Turn) {
	t.plan = nil // An earlier turn's may be for other work.
	switch turn.Cause.Kind {
	case "", event.FromUser:
	case event.FromGoal:
		t.add(apart, prompting(locale.Say("Round %d of the goal", turn.Cause.Round)))
	default:
		t.add(apart, prompting(locale.Say("News from the background")))
	}
}

func (t *Transcript) endTurn(at int64, turn *view.Turn) {
	t.endReply(t.reply.said.String())
	t.plan = nil
	t.calls = slices.DeleteFunc(t.calls, func(call *view.Call) bool { return !call.ByUser })
	took := seconds(at - turn.Began)
	end := ending{turn, theme.Muted, locale.Say("Done in %s", took)}
	switch turn.Reason.Kind {
	case event.Completed:
	case event.Aborted:
		end.style, end.outcome = theme.Warning, locale.Say("Stopped after %s", took)
	case event.Interrupted: // It is dated by the recovery, so its length is unknown.
		end.style, end.outcome = theme.Warning, locale.Say("Stopped")
	default:
		t.add(apart, remark{theme.Bad, "! ", explain(turn.Reason)})
		end.outcome = locale.Say("Failed after %s", took)
	}
	t.add(apart, end)
}

// explain says why a turn failed. Where the next step in a chat is not that of a script, it gives its own.
func explain(reason event.Reason) string {
	failure, _ := errors.AsType[*event.Failure](reason.Err())
	var next string
	switch failure.Code {
	case llm.CodeAuth, llm.CodeInvalidKey:
		next = locale.Say("Check that the key is for this endpoint; /credentials replaces it.")
	case llm.CodeQuota:
		next = locale.Say("Top up the account, then send a message to go on.")
	case llm.CodeRateLimit:
		next = locale.Say("Wait a little, or run fewer agents at once; then send a message to go on.")
	case llm.CodeTransport:
		next = locale.Say("Check the network, then send a message to go on.")
	case llm.CodeUnreachable:
		next = locale.Say("Check the base URL, the network and any proxy.")
	case llm.CodeServer, llm.CodeTimeout:
		next = locale.Say("The server may be overloaded; send a message to try again.")
	case llm.CodeOverflow:
		next = locale.Say("Send less, or use /compact or /new.")
	case llm.CodeEmpty:
		next = locale.Say("Try again, or reword the task.")
	case "MAX_TOKENS":
		next = locale.Say("Send a message to go on, or raise maxTokens.")
	default:
		return cmp.Or(failure.Message, failure.Code) // The code is for programs.
	}
	return failure.Cause() + "\n" + next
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
