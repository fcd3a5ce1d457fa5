package editor

import (
	"strings"

	tea "charm.land/bubbletea/v2"
)

// Vim gives an editor a normal mode. The zero Vim is in insert mode.
type Vim struct {
	Normal bool

	count, outer int    // typed after and before the operator; 0 if none was
	operator     string // "d" or "c", awaiting its motion
	g            bool
}

// WantsEscape reports whether Esc has a mode or a command to leave.
func (v *Vim) WantsEscape() bool { return *v != Vim{Normal: true} }

// Key reports whether the key was Vim's. If not, it has its usual meaning.
func (v *Vim) Key(e *Editor, key tea.KeyPressMsg) bool {
	const maxCount = 999
	switch typed := Typed(key); {
	case key.Code == tea.KeyEscape:
		if !v.Normal {
			e.move(max(e.previous(e.caret), e.lineStart(e.caret)))
		}
		*v = Vim{Normal: true}
	case !v.Normal || typed == "":
		return false
	case len(typed) == 1 && (typed >= "1" && typed <= "9" || typed == "0" && v.count > 0):
		v.count = min(v.count*10+int(typed[0]-'0'), maxCount)
	case typed == "g" && !v.g:
		v.g = true
	case (typed == "d" || typed == "c") && v.operator == "":
		v.operator, v.outer, v.count = typed, v.count, 0
	default:
		operator, count, counted := v.operator, max(v.count, 1)*max(v.outer, 1), v.count+v.outer > 0
		if typed == "G" && counted {
			typed = "g" // Both go to the line of that number.
		}
		*v = Vim{Normal: !e.command(operator, typed, min(count, maxCount))}
		if v.Normal && e.caret == e.lineEnd(e.caret) {
			e.move(max(e.previous(e.caret), e.lineStart(e.caret)))
		}
	}
	return true
}

// command carries out a whole command, and reports whether it leads to insert mode.
func (e *Editor) command(operator, name string, count int) (insert bool) {
	if operator != "" {
		return e.operate(operator, name, count)
	}
	start, end := e.lineStart(e.caret), e.lineEnd(e.caret)
	switch name {
	case "x":
		return e.operate("d", "l", count)
	case "D", "C":
		return e.operate(strings.ToLower(name), "$", count)
	case "a":
		e.move(min(e.next(e.caret), end))
	case "I":
		e.move(e.indented(start))
	case "A":
		e.move(end)
	case "o":
		e.Replace(end, end, "\n")
	case "O":
		e.Replace(start, start, "\n")
		e.move(start)
	case "p":
		e.put(count)
	case "u":
		for range count {
			e.undo()
		}
	default:
		if to, known := e.motion(name, count); known && name == "e" {
			e.move(e.previous(to))
		} else if known {
			e.move(to)
		}
	}
	return strings.Contains("iaIAoO", name)
}

func (e *Editor) operate(operator, name string, count int) (insert bool) {
	if name == operator {
		name, count = "j", count-1
	}
	to, known := e.motion(name, count)
	switch {
	case !known:
		return false
	case strings.Contains("jkgG", name):
		e.killLines(e.lineStart(min(e.caret, to)), e.lineEnd(max(e.caret, to)), operator == "c")
	case name == "w" && operator == "c" && e.class(e.caret) != space:
		e.kill(e.back(to, space, true))
	case name == "w" && count == 1:
		e.kill(min(to, e.lineEnd(e.caret)))
	default:
		e.kill(to)
	}
	return operator == "c"
}

// killLines cuts whole lines, which put knows by their last newline.
func (e *Editor) killLines(start, end int, leaveOne bool) {
	e.killed = e.text[start:end] + "\n"
	if !leaveOne && end < len(e.text) {
		end++
	} else if !leaveOne {
		start = max(start-1, 0)
	}
	e.Replace(start, end, "")
	e.move(e.lineStart(e.caret))
}

func (e *Editor) put(count int) {
	value, end := strings.Repeat(e.killed, count), e.lineEnd(e.caret)
	if lines, whole := strings.CutSuffix(value, "\n"); whole {
		e.Replace(end, end, "\n"+lines)
		e.move(end + 1)
	} else if at := min(e.next(e.caret), end); value != "" {
		e.Replace(at, at, value)
		e.move(e.previous(e.caret))
	}
}

// motion returns where a motion leads; for "e", that is just past the word.
func (e *Editor) motion(name string, count int) (to int, known bool) {
	to = e.caret
	start, end := e.lineStart(to), e.lineEnd(to)
	step := func(i int) int { return i }
	switch name {
	case "0":
		to = start
	case "^":
		to = e.indented(start)
	case "$":
		to = end
	case "G":
		to = e.lineStart(len(e.text))
	case "g":
		to = e.linesAway(0, count-1)
	case "j":
		to = e.linesAway(to, count)
	case "k":
		to = e.linesAway(to, -count)
	case "h":
		step = func(i int) int { return max(e.previous(i), start) }
	case "l":
		step = func(i int) int { return min(e.next(i), end) }
	case "w":
		step = func(i int) int { return e.forward(e.forward(i, e.class(i), true), space, true) }
	case "e":
		to = e.next(to)
		step = func(i int) int { i = e.forward(i, space, true); return e.forward(i, e.class(i), true) }
	case "b":
		step = func(i int) int { i = e.back(i, space, true); return e.back(i, e.class(e.previous(i)), true) }
	default:
		return to, false
	}
	for range count {
		to = step(to)
	}
	return to, true
}

func (e *Editor) indented(start int) int { return min(e.forward(start, space, true), e.lineEnd(start)) }

// linesAway returns the place n lines below i, or above it, as many clusters along its line.
func (e *Editor) linesAway(i, n int) int {
	from := e.lineStart(i)
	to := from
	for ; n < 0 && to > 0; n++ {
		to = e.lineStart(to - 1)
	}
	for ; n > 0 && e.lineEnd(to) < len(e.text); n-- {
		to = e.lineEnd(to) + 1
	}
	for end := e.lineEnd(to); from < i && to < end; {
		from, to = e.next(from), e.next(to)
	}
	return to
}
