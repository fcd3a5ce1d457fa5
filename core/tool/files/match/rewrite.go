package match

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// rewrite makes to the candidate the changes that turn old into replacement.
// It reports false if the replacement has no one place among the file's lines.
func (c candidate) rewrite(old, replacement block, f fit) (string, bool) {
	if c.atTrueDepth(old, replacement, f) {
		if f.shift%f.width == 0 {
			return "", false // Either the slip was in old alone, or the edit moves the block by a level.
		}
		f = fit{}
	}
	if endsInIndentation(old.after) && replacement.after != old.after && len(replacement.lines) > 0 {
		return "", false // What follows would join the next line, at a depth that is in doubt.
	}

	var out strings.Builder
	origins, verbatim := origins(old, replacement), inNewLiterals(old, replacement)
	for j, l := range replacement.lines {
		indent, ok := f.apply(l.indent)
		if j == 0 && f.loneFirst {
			indent, ok = c.first().indent+strings.TrimPrefix(l.indent, old.first().indent), true
		}
		if verbatim[j] {
			out.WriteString(l.before + l.indent + l.body + l.trail)
			continue
		}
		if !ok {
			return "", false
		}
		fitted := line{before: newlines(l.before), indent: indent, body: l.body, trail: l.trail}
		if i := origins[j]; i >= 0 {
			has, said := c.lines[i], old.lines[i]
			fitted.body = carryOver(has.body, said.body, l.body)
			if l.before == said.before && (i == 0) == (j == 0) {
				fitted.before = has.before
			}
			if l.indent == said.indent && f.width > 0 && (i > 0 || !f.loneFirst) {
				fitted.indent = has.indent
			}
			if l.trail == said.trail {
				fitted.trail = has.trail
			}
		}
		out.WriteString(fitted.before + fitted.indent + fitted.body + fitted.trail)
	}
	if replacement.after == old.after && len(replacement.lines) > 0 {
		return out.String() + c.after, true
	}
	return out.String() + newlines(replacement.after), true
}

// inNewLiterals marks the lines that go on a string which the replacement brings in, where their indentation
// is data: in a raw string, or in a triple-quoted one that does not keep to the depth of the code.
func inNewLiterals(old, replacement block) map[int]bool {
	inside := map[int]bool{}
	for _, delimiter := range []string{"`", `"""`, "'''"} {
		if slices.ContainsFunc(old.bodies(), func(body string) bool { return strings.Contains(body, delimiter) }) {
			continue // An opening one could not be told from a closing one.
		}
		opened := -1
		for j, l := range replacement.lines {
			switch {
			case strings.Count(l.body, delimiter)%2 == 0 || strings.Contains(l.body, "```"):
			case opened < 0:
				opened = j
			default:
				depth := replacement.lines[opened].indent
				outdented := func(l line) bool { return !strings.HasPrefix(l.indent, depth) }
				isData := delimiter == "`" || slices.ContainsFunc(replacement.lines[opened:j+1], outdented)
				for ; isData && opened < j; opened++ {
					inside[opened+1] = true
				}
				opened = -1
			}
		}
	}
	return inside
}

// atTrueDepth reports whether the replacement starts as deep as the file's line, although old does not.
func (c candidate) atTrueDepth(old, replacement block, f fit) bool {
	if f.shift == 0 || f.loneFirst || len(replacement.lines) == 0 {
		return false
	}
	onlyMoves := slices.Equal(old.bodies(), replacement.bodies()) && f.shift%f.width == 0
	indent := replacement.first().indent
	return indent == c.first().indent && indent != old.first().indent && !onlyMoves
}

func endsInIndentation(space string) bool { return space != "" && !strings.HasSuffix(space, "\n") }

// newlines returns blank lines without the spaces on them.
func newlines(blank string) string { return strings.Repeat("\n", strings.Count(blank, "\n")) }

// origins gives, for each line of the replacement, the line of old that it keeps or revises, or -1.
func origins(old, replacement block) []int {
	var origins []int
	next := 0
	keepUpTo := func(end int) {
		for ; next < end; next++ {
			origins = append(origins, next)
		}
	}
	for _, diff := range lcs.DiffLines(old.bodies(), replacement.bodies()) {
		keepUpTo(diff.Start)
		keepUpTo(min(diff.End, diff.Start+diff.ReplEnd-diff.ReplStart))
		for len(origins) < diff.ReplEnd {
			origins = append(origins, -1)
		}
		next = diff.End
	}
	keepUpTo(len(old.lines))
	return origins
}

// carryOver returns a revised line with the file's own spelling of whatever the revision leaves at its two ends.
func carryOver(file, old, revised string) string {
	if revised == old {
		return file
	}
	has, said, wanted := pieces(file), pieces(old), pieces(revised)
	if file == old || len(has) != len(said) {
		return revised
	}
	head, tail := 0, 0
	shorter := min(len(said), len(wanted))
	for head < shorter && said[head] == wanted[head] {
		head++
	}
	for head+tail < shorter && said[len(said)-1-tail] == wanted[len(wanted)-1-tail] {
		tail++
	}
	changed := slices.Concat(said[head:len(said)-tail], wanted[head:len(wanted)-tail])
	merged := slices.Concat(has[:head], wanted[head:len(wanted)-tail], has[len(has)-tail:])
	for _, quote := range []string{`"`, `'`} {
		if !slices.Contains(changed, quote) {
			continue
		}
		for i, piece := range wanted {
			if piece == quote { // Its partner may be new, and a curly quote would not close that.
				merged[i] = piece
			}
		}
	}
	line := strings.Join(merged, "")
	if fold(line).text != fold(revised).text { // Two words have run together.
		return revised
	}
	return line
}

// pieces splits a line into its symbols and the gaps between them, which may be empty.
func pieces(line string) (pieces []string) {
	end := 0
	for s := range symbols(line) {
		pieces = append(pieces, line[end:s.start], line[s.start:s.end])
		end = s.end
	}
	return pieces
}
