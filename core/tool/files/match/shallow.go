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
	if !ok || !found.wasShallow(old, replacement) {
		return exact, true
	}
	fit, _ := found.fitting(old, replacement, false) // One line always has a fit.
	fitted, ok := found.rewrite(old, replacement, fit)
	return Place{Start: found.start, End: found.end, New: fitted, Slips: []Slip{Indentation}}, ok
}

// wasShallow reports whether the replacement was written at the old line's depth, and not at the file's.
func (c candidate) wasShallow(old, replacement block) bool {
	said := old.first()
	if len(replacement.lines) == 0 {
		return old.after != "" // Its indentation would be left in front of the next line.
	}
	later := replacement.lines[1:]
	if len(said.indent) < 2 && said.indent != "\t" {
		// A copy may well start at the first word. But the line itself is not meant to move to the margin.
		return slices.ContainsFunc(later, func(l line) bool { return l.body == said.body && l.indent == said.indent })
	}
	body := replacement.first().body
	opensBlock := strings.ContainsAny(body[len(body)-1:], ":{([")
	return slices.ContainsFunc(later, func(l line) bool {
		return !strings.HasPrefix(l.indent, c.first().indent) || opensBlock && l.indent == c.first().indent
	})
}
