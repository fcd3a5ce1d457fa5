package transcript

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// A block is one finished thing in a transcript. It keeps what happened, and
// not its lines, so it costs nothing until it is drawn, at any width.
type block interface {
	draw(canvas) []string
	// text is the words that it may show, for a search.
	text() string
}

// A spacing says what blank lines a block has around it.
type spacing int

const (
	apart spacing = iota
	// Tight blocks have no blank line between them. The pieces of a reply have none either.
	tight
	streamed
	// An aside is shown only when nothing is folded.
	aside
)

// gapAfter reports whether a blank line comes between a block and the one before it.
func (s spacing) gapAfter(last spacing) bool { return s != last || s == apart || s == aside }

// A canvas is where a block is drawn.
type canvas struct {
	width int
	dir   string // from which paths are named
	whole bool   // nothing is folded
	paged bool   // it is in the pager, which has a key of its own to unfold
}

// The work is set in from the conversation, and its details further.
const (
	margin       = "  "
	detailMargin = "    "
)

// The marks of work, which differ in shape as well as in colour.
func doneMark() string    { return theme.Accent.Render("●") }
func passedMark() string  { return theme.Good.Render("✓") }
func failedMark() string  { return theme.Bad.Render("✗") }
func ongoingMark() string { return theme.Accent.Render("○") }

// row draws a piece of work: its mark, its title, and then its verdict, which is kept in one piece if it can be.
func (c canvas) row(mark, title, verdict string) []string {
	const gap = "  "
	lines := theme.Hang(margin+mark+" ", title, c.width)
	last := &lines[len(lines)-1]
	switch {
	case verdict == "":
	case ansi.StringWidth(*last+gap+verdict) <= c.width:
		*last += gap + verdict
	default:
		lines = append(lines, theme.Hang(detailMargin, verdict, c.width)...)
	}
	return lines
}

// barred draws a detail of the work above it. Folded, a line wraps to so many rows at most.
func (c canvas) barred(style theme.Style, line string, rows int) []string {
	if !c.whole {
		line = text.Head(line, 4*(rows+1)*c.width) // No character has more than four bytes.
	}
	room := c.width - len(detailMargin) - 2
	lines := theme.Wrap(style.Render(line), room)
	if !c.whole && len(lines) > rows {
		lines = append(lines[:rows-1], theme.Clip(strings.Join(lines[rows-1:rows+1], " "), room))
	}
	for i, wrapped := range lines {
		lines[i] = strings.TrimRight(detailMargin+theme.Rule.Render("│")+" "+wrapped, " ")
	}
	return lines
}

// folded says how many lines are left out.
func (c canvas) folded(n int) string {
	return c.unfoldable(plural(n, locale.Say("… 1 line"), locale.Say("… %d lines", n)))
}

// unfoldable adds the key that shows what is left out.
func (c canvas) unfoldable(what string) string {
	if c.paged {
		return what
	}
	return locale.Say("%s ({ctrl+o})", what)
}

// ends styles content, keeping only its ends if it would fill more than about limit lines.
// It never styles more than that.
func (c canvas) ends(style func(string) string, content string, limit int) string {
	const lineBytes = 100
	if c.whole || len(content) <= limit*lineBytes && strings.Count(content, "\n") < limit {
		return style(content)
	}
	kept := max(limit/5, 1)
	first := strings.Split(text.Head(content, kept*lineBytes), "\n")
	head := strings.Join(first[:min(kept, len(first))], "\n")
	tail := strings.Join(theme.Last(strings.Split(text.Tail(content, kept*lineBytes), "\n"), kept), "\n")
	middle := content[len(head) : len(content)-len(tail)]
	mark := c.unfoldable("… " + text.Size(len(middle)))
	if n := strings.Count(middle, "\n") - 1; n > 0 {
		mark = c.folded(n)
	}
	return style(head) + "\n" + theme.Faint.Render(mark) + "\n" + style(tail)
}

func (c canvas) path(path string) string { return theme.Path(fspath.Relative(c.dir, path)) }

func plural(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}
