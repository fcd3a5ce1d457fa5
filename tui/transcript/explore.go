package transcript

import (
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// An exploration is consecutive reads and searches, which share a row.
type exploration []call

func (t *Transcript) explore(c call) {
	const mostMerged = 12 // The open row is redrawn, so it must stay small.
	if len(t.exploring) == mostMerged {
		t.endExploration()
	}
	t.exploring = append(t.exploring, c)
}

func (t *Transcript) endExploration() {
	if ended := t.exploring; ended != nil {
		t.exploring = nil
		t.add(tight, ended)
	}
}

func (e exploration) text() string {
	var all strings.Builder
	for _, c := range e {
		all.WriteString(c.text() + "\n")
	}
	return all.String()
}

func (e exploration) draw(on canvas) (lines []string) {
	const longestSubject = 300
	var read, searched []string
	for _, c := range e {
		subject := theme.Plain.Render(text.Brief(c.View().Subject, longestSubject))
		switch {
		case on.whole:
			lines = append(lines, c.draw(on)...)
		case c.View().Kind == tool.KindSearch:
			searched = append(searched, subject+" "+theme.Muted.Render("("+results(c.Shown().Found)+")"))
		case !slices.Contains(read, subject):
			read = append(read, subject)
		}
	}
	if on.whole || len(e) == 0 {
		return lines
	}
	what := theme.Dotted(strings.Join(read, ", "), theme.Dotted(searched...))
	return on.row(doneMark(), theme.Strong.Render(locale.Say("Explored"))+" "+what, "")
}

func results(found tool.Found) string {
	if found.Files {
		return plural(found.Count, locale.Say("1 file"), locale.Say("%d files", found.Count))
	}
	return plural(found.Count, locale.Say("1 match"), locale.Say("%d matches", found.Count))
}
