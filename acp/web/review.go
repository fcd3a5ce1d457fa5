package web

import (
	"cmp"
	"slices"

	"github.com/deepseek/deepseek/core/view"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/event"
)

// changes fills the panel with what has changed in the form's scope: "session", "turn" or "commit".
func (v *visit) changes() (outcome, error) {
	shown := struct {
		core.Changes
		Limits  []int // of each file's lines
		Scope   string
		Problem *phrase.Phrase
	}{Scope: cmp.Or(v.FormValue("scope"), "session")}
	points, _, err := v.session.Points()
	switch {
	case shown.Scope == "commit":
		shown.Changes, err = v.session.Changes(v.Context(), core.Uncommitted)
	case len(points) == 0:
	case shown.Scope == "turn":
		shown.Changes, err = v.session.Changes(v.Context(), core.LastTask(points).Turn)
	default:
		shown.Changes, err = v.session.Changes(v.Context(), points[0].Turn)
	}
	if err != nil {
		shown.Problem = phrase.Of(err)
	}
	shown.Limits = share(shown.Files)
	return v.region("changes", shown)
}

// share says how many lines to show of each file, so that a huge one neither stalls the page nor hides the rest.
func share(files []view.FileDiff) (limits []int) {
	const ofOne, ofAll = 2000, 10_000
	left := ofAll
	for _, file := range files {
		limit := min(len(slices.Concat(file.Hunks...)), ofOne, left)
		limits = append(limits, limit)
		left -= limit
	}
	return limits
}

// points offers the turns that the session can go back to.
func (v *visit) points() (outcome, error) {
	points, undoable, err := v.session.Points()
	if err != nil {
		return outcome{}, err
	}
	slices.Reverse(points)
	return v.dialog("points", struct {
		Points   []core.Point
		Undoable int
	}{points, undoable})
}

// promptOf returns what the user began a turn with, if they did.
func (c *conversation) promptOf(turn int) event.Blocks {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id := range c.places {
		if found, ok := c.at(id).Data.(prompt); ok && found.Turn == turn && turn > 0 {
			return found.Content
		}
	}
	return nil
}

// preview says what going back would change, and asks what to take back, or for the prompt's new words.
// The form's turn is by default the last. Zero undoes the last rewind.
func (v *visit) preview() (outcome, error) {
	if err := v.conversation.occupied(); err != nil {
		return outcome{}, err
	}
	turn := v.number("turn")
	if v.FormValue("turn") == "" {
		points, _, _ := v.session.Points()
		if len(points) == 0 {
			return v.points() // It says why there are none, or offers to undo a rewind.
		}
		turn = core.LastTask(points).Turn
	}
	result, err := v.session.Rewind(v.Context(), core.Rewind{Turn: turn})
	if err != nil {
		return outcome{}, err
	}
	return v.dialog("rewind", struct {
		Turn    int
		Prompt  string
		Preview *phrase.Phrase
		Editing bool
	}{turn, v.conversation.promptOf(turn).Text(), result.Phrase, v.FormValue("edit") != ""})
}

// rewind goes back. The turn's prompt returns to the composer or, if the form has new words for it, is sent again.
func (v *visit) rewind() (outcome, error) {
	what := v.FormValue("what")
	to := core.Rewind{Turn: v.number("turn"), Files: what != "conversation", Conversation: what != "files"}
	taken := &event.Message{Content: v.conversation.promptOf(to.Turn)}
	done := v.operate()
	result, err := v.session.Rewind(v.app.ctx, to)
	done()
	if err != nil || result.Switch == "" {
		return outcome{}, err
	}
	next, err := v.app.sessions.succeed(v.conversation, result.Switch)
	if err != nil {
		return outcome{}, err
	}
	words := v.text("text")
	if words == "" {
		return outcome{Go: result.Switch, Draft: draftOf(taken)}, nil
	}
	again := core.Typed(words)
	for _, image := range event.All[event.Image](taken.Content) {
		again.Content = append(again.Content, image)
	}
	if _, err := next.session.Send(v.app.ctx, again); err != nil {
		unsent := draftOf(&event.Message{Content: again.Content})
		return outcome{Go: result.Switch, Draft: unsent, Notice: phrase.Of(err).In(v.language)}, nil
	}
	return outcome{Go: result.Switch}, nil
}
