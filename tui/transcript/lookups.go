package transcript

import (
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// lookups are consecutive reads and searches, which share a row. A model
// thinks before most of them, so thinking is added up and does not part them.
type lookups struct {
	views   []tool.View
	thought int64 // in milliseconds
}

func (t *Transcript) addLookup(view tool.View) {
	const maxMerged, maxSubject = 12, 300 // The open row is redrawn, so it must stay small.
	view.Subject = text.Brief(view.Subject, maxSubject)
	if slices.ContainsFunc(t.lookups.views, func(v tool.View) bool { return v.Title() == view.Title() }) {
		return
	}
	if len(t.lookups.views) == maxMerged {
		t.endLookups()
	}
	t.lookups.views = append(t.lookups.views, view)
}

func (t *Transcript) endLookups() {
	lines := t.lookups.lines(t.Width)
	t.lookups = lookups{}
	t.add(work, lines...)
}

func (l lookups) lines(width int) (lines []string) {
	var parts []string
	for i, view := range l.views {
		if i > 0 && view.Verb == l.views[i-1].Verb {
			parts[len(parts)-1] += ", " + view.Subject
		} else {
			parts = append(parts, title(view))
		}
	}
	if len(parts) > 0 {
		lines = theme.Hang(theme.Good.Render("✓ "), theme.Plain.Render(strings.Join(parts, " · ")), width)
	}
	if l.thought > 0 {
		lines = append(lines, theme.Faint.Render("~ "+locale.Say("Thought %s", seconds(l.thought))))
	}
	return lines
}
