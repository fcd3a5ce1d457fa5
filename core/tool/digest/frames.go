package digest

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// lastingFrames returns what is worth keeping of a line that CRs divide. They
// may part the frames of a progress display, of which only the last matters, or
// the lines of an old Mac's file, which all do. What is kept is parted by LF.
func lastingFrames(line []byte, ended bool) []byte {
	frames := bytes.Split(line, []byte{'\r'})
	if !isProgress(frames, ended) {
		return bytes.Join(frames, newline)
	}
	var kept [][]byte
	last := len(frames) - 1
	for i, frame := range frames[:last] {
		redrawn := isBlank(frame) || alike(frame, frames[i+1]) || i > 0 && alike(frames[i-1], frame) || hasGauge(frame)
		if !redrawn || findClue(frame) >= 0 && judge(frame) == failure { // a message among the frames
			kept = append(kept, frame)
		}
	}
	return bytes.Join(append(kept, frames[last]), newline)
}

// isProgress wants two of three signs: most frames start alike; most have a
// gauge; and the line starts or ends as such a display's does.
func isProgress(frames [][]byte, ended bool) bool {
	var drawn, similar, gauges int
	var previous []byte
	var endsAlike bool
	for _, frame := range frames {
		if isBlank(frame) {
			continue
		}
		endsAlike = drawn > 0 && alike(previous, frame)
		if endsAlike {
			similar++
		}
		if hasGauge(frame) {
			gauges++
		}
		previous = frame
		drawn++
	}
	mostAlike := similar > 0 && 2*similar >= drawn-1
	mostGauges := 2*gauges >= drawn
	if len(frames[0]) == 0 {
		return drawn < 2 || mostAlike || mostGauges
	}
	return mostAlike && mostGauges || ended && (mostGauges || mostAlike && endsAlike)
}

func isBlank(p []byte) bool { return len(bytes.TrimSpace(p)) == 0 }

func alike(a, b []byte) bool {
	return !isBlank(a) && !isBlank(b) && bytes.Equal(firstWord(a), firstWord(b))
}

// firstWord passes over units, such as the k of 12k.
func firstWord(frame []byte) []byte {
	for word := range bytes.FieldsFuncSeq(frame, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(word) > len("kB") {
			return word
		}
	}
	return nil
}

// hasGauge reports whether a frame has a percentage, a count such as 3/10, a bar or a spinner.
func hasGauge(frame []byte) bool {
	for field := range bytes.FieldsFuncSeq(frame, func(r rune) bool { return r == ' ' || r == '(' || r == '[' }) {
		rest := bytes.TrimLeftFunc(field, func(r rune) bool { return '0' <= r && r <= '9' || r == '.' })
		number := len(rest) < len(field)
		first, _ := utf8.DecodeRune(field)
		switch {
		case number && bytes.HasPrefix(rest, []byte("%")) && !bytes.ContainsAny(rest, ";\t"),
			number && bytes.HasPrefix(rest, []byte("/")) && bytes.Count(rest, []byte("/")) == 1,
			bytes.Contains(field, []byte("==>")), bytes.HasSuffix(field, []byte("B/s")),
			'▀' <= first && first <= '◿', '⠀' <= first && first <= '⣿', first == '━':
			return true
		}
	}
	return false
}
