package coretest

import (
	"strings"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
)

// Updates returns what a front-end has been shown since the session was opened.
func (r *Rig) Updates() []view.Update {
	r.Helper()
	r.Session()
	r.updates = append(r.updates, r.subscription.Take()...)
	return r.updates
}

// Seen returns the data of type T in the session's own updates, and not in its subagents'.
func Seen[T event.Data](r *Rig) (found []T) {
	r.Helper()
	for _, update := range r.Updates() {
		data, ok := update.Data.(T)
		if ok && update.From == nil && update.Replaces == nil {
			found = append(found, data)
		}
	}
	return found
}

// Results returns the text that each of the session's calls has ended with.
func (r *Rig) Results() (results []string) {
	r.Helper()
	for _, end := range Seen[event.ToolFinished](r) {
		results = append(results, end.Result().Content.Text())
	}
	return results
}

// Notices returns what the user has been told outside the conversation, a line for each.
func (r *Rig) Notices() string {
	r.Helper()
	var lines strings.Builder
	for _, update := range r.Updates() {
		if notice, ok := update.Data.(event.Notice); ok {
			lines.WriteString(notice.Text + "\n")
		}
	}
	return lines.String()
}
