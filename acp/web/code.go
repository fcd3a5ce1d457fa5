package web

import (
	"fmt"
	"html/template"
	"strings"

	"github.com/deepseek/deepseek/core/base/syntax"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/view"
)

// highlight returns code as HTML, without its last line's ending: with that, a pasted command would run at once.
func highlight(language, code string) template.HTML {
	return markUpAll(syntax.Named(language).Lex, strings.TrimSuffix(code, "\n"))
}

func highlightCommand(script string) template.HTML { return markUpAll(syntax.Command, script) }

func markUpAll(lex func([]string) []syntax.Line, code string) template.HTML {
	lines := strings.Split(text.Printable(code), "\n")
	for i, line := range lex(lines) {
		lines[i] = markUp(line)
	}
	return template.HTML(strings.Join(lines, "\n"))
}

func markUp(line syntax.Line) string {
	var out strings.Builder
	for _, token := range line {
		words := template.HTMLEscapeString(text.Printable(token.Text))
		if token.Kind != syntax.Plain {
			words = fmt.Sprintf(`<span class="%s">%s</span>`, token.Kind, words)
		}
		if token.Marked {
			words = "<mark>" + words + "</mark>"
		}
		out.WriteString(words)
	}
	return out.String()
}

// A diff is a file's changed lines, ready to be shown.
type diff struct {
	Hunks  [][]diffLine
	Hidden int  // how many lines were left out
	Opaque bool // they cannot be compared
}

type diffLine struct {
	view.DiffLine
	Code template.HTML
}

// diffOf colours at most so many of a file's lines. A negative limit is none.
func diffOf(limit int, file view.FileDiff) diff {
	d := diff{Opaque: file.Opaque}
	for _, hunk := range file.Hunks {
		if limit >= 0 {
			shown := min(len(hunk), limit)
			d.Hidden += len(hunk) - shown
			limit -= shown
			hunk = hunk[:shown]
		}
		if len(hunk) > 0 {
			d.Hunks = append(d.Hunks, colour(syntax.Of(file.Path), hunk))
		}
	}
	return d
}

func colour(language syntax.Language, hunk view.Hunk) (lines []diffLine) {
	var source []string
	for _, line := range hunk {
		source = append(source, line.Text)
	}
	for i, tokens := range language.Lex(source) {
		changed := hunk[i].Words
		lines = append(lines, diffLine{hunk[i], template.HTML(markUp(tokens.Mark(changed.Start, changed.End)))})
	}
	return lines
}
