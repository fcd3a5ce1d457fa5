package match

import (
	"cmp"
	"slices"
	"strings"
)

// A fit turns indentation as the model wrote it into the file's. The zero fit changes nothing.
type fit struct {
	unit  string // one level, in the file
	width int    // one level, in the model's columns
	shift int    // how many of those columns the model was short by
	// loneFirst is set if the old text starts at its first word, not at the start of its line.
	loneFirst bool
	known     map[string]string // the indentation that the old text shows, as the file has it
}

// fitting finds the fit that explains the indentation of every old line. There is none if
// the lines stand differently to one another, since in many languages that changes their meaning.
// mayBeLone allows that the old text starts at its first word.
func (c candidate) fitting(old, replacement block, mayBeLone bool) (best fit, ok bool) {
	if c.sameDepth(old, mayBeLone) {
		return fit{loneFirst: mayBeLone}, true
	}
	unit := c.unit()
	var lowest []int
	for _, lone := range []bool{false, true} {
		if lone && !mayBeLone || !lone && c.cutStart {
			continue
		}
		for _, width := range []int{usualWidth, 2, 8, 3} {
			f := fit{unit: unit, width: width, loneFirst: lone}
			if !f.learn(c.block, old) {
				continue
			}
			if cost := f.cost(old, replacement); cost != nil && (!ok || slices.Compare(cost, lowest) < 0) {
				best, lowest, ok = f, cost, true
			}
		}
	}
	return best, ok
}

func (c candidate) sameDepth(old block, skipFirst bool) bool {
	for i, l := range c.lines {
		if l.indent != old.lines[i].indent && (i > 0 || !skipFirst) {
			return false
		}
	}
	return true
}

// usualWidth is the commonest number of spaces to a level, and the most that a file is taken to use.
const usualWidth = 4

// unit returns one level of the file's indentation. The candidate's own lines have the first say.
func (c candidate) unit() string {
	nearby := parse(c.nearby).lines
	if cmp.Or(tabsOverSpaces(c.lines), tabsOverSpaces(nearby)) > 0 {
		return "\t"
	}
	return strings.Repeat(" ", cmp.Or(step(nearby, usualWidth), usualWidth))
}

// tabsOverSpaces returns by how many the lines that start with a tab outnumber those that start with spaces.
func tabsOverSpaces(lines []line) (excess int) {
	for _, l := range lines {
		if strings.HasPrefix(l.indent, "\t") {
			excess++
		} else if strings.HasPrefix(l.indent, "  ") {
			excess--
		}
	}
	return excess
}

// step returns the commonest number of spaces, from 2 up to widest, by which neighbouring lines differ; or 0.
func step(lines []line, widest int) int {
	counts := make([]int, widest+1)
	for i := 1; i < len(lines); i++ {
		deeper := strings.Count(lines[i].indent, " ") - strings.Count(lines[i-1].indent, " ")
		if apart := max(deeper, -deeper); 2 <= apart && apart <= widest {
			counts[apart]++
		}
	}
	return slices.Index(counts, slices.Max(counts))
}

// learn sets the shift, and reports whether it is the same for every line.
func (f *fit) learn(file, old block) bool {
	f.known = map[string]string{}
	for i, l := range f.telling(old) {
		has := f.telling(file)[i].indent
		shift := f.fileColumn(has) - f.column(l.indent)
		if i > 0 && shift != f.shift {
			return false
		}
		if f.loneFirst && l.indent == "" && shift != 0 { // Nothing shows that the first line lost more than this one.
			return false
		}
		f.shift = shift
		f.known[l.indent] = has
	}
	return true
}

// telling returns the lines whose indentation says something.
func (f fit) telling(b block) []line {
	if f.loneFirst && len(b.lines) > 0 {
		return b.lines[1:]
	}
	return b.lines
}

// column measures the model's indentation.
func (f fit) column(indent string) int {
	tabs := strings.Count(indent, "\t")
	return tabs*f.width + len([]rune(indent)) - tabs
}

// fileColumn measures the file's indentation as the model would have written it.
func (f fit) fileColumn(indent string) int {
	return f.column(strings.ReplaceAll(indent, f.unit, "\t"))
}

// cost ranks fits that explain the old text equally well; the lowest is the plainest. It is nil for
// a fit that assumes both an unusual unit and a shift, as those could explain almost anything.
func (f fit) cost(old, replacement block) []int {
	natural, widest := len(f.unit), usualWidth // Among spaces, a wider step is a continuation line.
	if f.unit == "\t" {
		natural, widest = usualWidth, 8
	}
	modelStep := cmp.Or(step(f.telling(old), widest), step(f.telling(replacement), widest))
	rank := slices.Index([]bool{f.width == modelStep, f.width == natural, f.shift == 0}, true)
	if rank < 0 {
		return nil
	}
	ragged := 0
	for _, l := range f.telling(replacement) {
		if _, known := f.known[l.indent]; !known && (f.column(l.indent)+f.shift)%f.width != 0 {
			ragged++
		}
	}
	return []int{ragged, rank}
}

// apply returns the file's form of an indentation, and false if it would be left of the margin.
func (f fit) apply(indent string) (string, bool) {
	if f.width == 0 {
		return indent, true
	}
	if known, ok := f.known[indent]; ok {
		return known, true
	}
	column := f.column(indent) + f.shift
	if column < 0 {
		return "", false
	}
	return strings.Repeat(f.unit, column/f.width) + strings.Repeat(" ", column%f.width), true
}
