package match

import (
	"slices"
	"strings"
)

// Deepen looks again at an exact match of one line that starts inside the line's indentation.
// That is how a line that was copied too shallow matches, and lines that the edit adds or removes
// would then stand at the wrong depth. It returns the place that was meant, and false if that is in doubt.
func (t *Text) Deepen(exact Place) (Place, bool) {
	missed := len(t.content[:exact.Start]) - len(strings.TrimRight(t.content[:exact.Start], " \t"))
	e := edit{old: t.content[exact.Start:exact.End], new: exact.New}
	if missed == 0 || !t.beginsLine(exact.Start) || strings.Count(e.old, "\n") == strings.Count(e.new, "\n") {
		return exact, true
	}
	old, replacement := parse(e.old), parse(e.new)
	if len(old.lines) != 1 || old.first().before != "" || endsInIndentation(old.after) {
		return exact, true
	}
	start := exact.Start + len(old.first().indent)
	found, ok := t.around(start, start+len(old.first().body), e, old)
	if !ok || !found.wasShallow(old, replacement, t.indentedAfter(found.start)) {
		return exact, true
	}
	fit, _ := found.fitting(old, replacement, false) // One line always has a fit.
	fitted, ok := found.rewrite(old, replacement, fit)
	return Place{Start: found.start, End: found.end, New: fitted, Slips: []Slip{Indentation}}, ok
}

// indentedAfter reports whether the next line after an offset that is not blank is indented.
func (t *Text) indentedAfter(at int) bool {
	_, rest, _ := strings.Cut(t.content[at:], "\n")
	rest = strings.TrimLeft(rest, "\n")
	return strings.HasPrefix(rest, "\t") || strings.HasPrefix(rest, " ")
}

func (l line) opensBlock() bool { return strings.ContainsAny(l.body[len(l.body)-1:], ":{([") }

// wasShallow reports whether the replacement was written at the old line's depth, and not at the file's.
func (c candidate) wasShallow(old, replacement block, midBlock bool) bool {
	said := old.first()
	if len(replacement.lines) == 0 {
		return old.after != "" // Its indentation would be left in front of the next line.
	}
	later := replacement.lines[1:]
	if len(said.indent) < 2 && said.indent != "\t" {
		// A copy may well start at the first word. But the line itself is not meant to move to the
		// margin, and nor is a last line that would stand there in the midst of the block.
		moves := slices.ContainsFunc(later, func(l line) bool { return l.body == said.body && l.indent == said.indent })
		last := replacement.last()
		stranded := len(later) > 0 && last.indent == said.indent && !last.opensBlock() && !strings.HasPrefix(last.body, "#")
		return moves || stranded && midBlock
	}
	opensBlock := replacement.first().opensBlock()
	return slices.ContainsFunc(later, func(l line) bool {
		return !strings.HasPrefix(l.indent, c.first().indent) || opensBlock && l.indent == c.first().indent
	})
}
