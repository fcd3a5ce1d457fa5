// Package markdown renders a reply as it streams. Each block is rendered for
// good once it is complete, so a delta costs the same however long the reply.
package markdown

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/tui/theme"
)

const (
	// A block is cut off after this many lines, to keep the open part small.
	maxCodeLines, maxProseLines = 24, 200
	// maxOpenBytes bounds what is rendered anew for each frame.
	maxOpenBytes = 4 << 10
)

// A Stream is one reply. The zero value is ready to use.
type Stream struct {
	partial strings.Builder // the line that is still arriving
	block   []string        // whole lines that are not yet rendered

	fence fence // of the code block we are in, if we are
	code  highlighter

	inList bool // so an indented block continues an item, and is not code
	ones   int  // the items in a row that were numbered 1

	begun bool // something has been rendered
	gap   bool // a blank line is due before what comes next
}

const itemMarker = `(?:[-*+]|\d+[.)]) `

var itemLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^" + itemMarker) })

// Write adds a delta, and returns the lines that it completes.
func (s *Stream) Write(delta string, width int) (done []string) {
	for {
		line, rest, whole := strings.Cut(delta, "\n")
		s.partial.WriteString(line)
		if !whole {
			return done
		}
		done = append(done, s.addLine(strings.TrimSuffix(s.partial.String(), "\r"), width)...)
		s.partial.Reset()
		delta = rest
	}
}

// Close returns the remaining lines, and readies the stream for another reply.
func (s *Stream) Close(width int) (done []string) {
	if s.partial.Len() > 0 {
		done = s.Write("\n", width)
	}
	done = append(done, s.commit(width)...)
	*s = Stream{}
	return done
}

// Render returns the lines of a whole document.
func Render(source string, width int) []string {
	var s Stream
	return append(s.Write(source, width), s.Close(width)...)
}

// Open returns how the incomplete part looks for now.
func (s *Stream) Open(width int) []string {
	open := text.Tail(s.partial.String(), maxOpenBytes)
	first, size := len(s.block), len(open)
	for ; first > 0 && size <= maxOpenBytes; first-- {
		size += len(s.block[first-1]) + 1
	}
	if first < len(s.block) {
		shown := slices.Concat([]string{text.Tail(s.block[first], maxOpenBytes)}, s.block[first+1:], []string{open})
		open = strings.Join(shown, "\n")
	}
	var lines []string
	open = strings.TrimRight(open, "\n")
	switch {
	case strings.TrimSpace(open) == "":
		return nil
	case s.fence.open():
		lines = s.code.open(text.Tail(open, maxOpenBytes), width)
	case size >= maxOpenBytes || !s.inList && indented(open) || fenceLine().MatchString(open):
		lines = theme.Wrap(theme.Plain.Render(text.Tail(open, maxOpenBytes)), width)
	default:
		lines = renderBlock(strings.Split(open, "\n"), width)
	}
	if s.begun && s.gap {
		return append([]string{""}, lines...)
	}
	return lines
}

func (s *Stream) addLine(line string, width int) (done []string) {
	if s.fence.open() {
		closing := s.fence.closedBy(line)
		if !closing {
			s.block = append(s.block, strings.TrimPrefix(line, s.fence.indent))
		}
		lone := len(s.block) == 1 && s.code.previous == nil
		if closing || len(s.block) == maxCodeLines {
			done = s.commit(width)
		}
		if closing && lone && s.inItem(s.fence) { // A selection of one line takes in no margin, so that can line up.
			for i := range done {
				done[i] = strings.Repeat(" ", min(depth(s.fence.indent), width/4)) + done[i]
			}
		}
		if closing {
			s.gap = !s.inItem(s.fence)
			s.fence = fence{}
		}
		return done
	}

	switch next := opening(line); {
	case next.open() || strings.TrimSpace(line) == "":
		done = s.commit(width)
		if next.item != "" {
			done = append(done, s.addLine(next.item+joiner, width)...)
			done = append(done, s.commit(width)...)
		}
		if next.open() && next.indent == "" {
			s.ones = 0
		}
		s.gap = !s.inItem(next)
		s.fence, s.code = next, newHighlighter(next.info)
		return done
	case itemLine().MatchString(line):
		done = s.commit(width)
	case len(s.block) == maxProseLines:
		var header []string
		if i := tableStart(s.block); i >= 0 {
			header = s.block[i : i+2 : i+2] // The rest of a table needs it too.
		}
		done = s.commit(width)
		s.block = header
	}
	if !indented(line) && itemLine().MatchString(strings.TrimSpace(line)) {
		s.inList = true
	} else if len(s.block) == 0 && !unicode.IsSpace(rune(line[0])) {
		s.inList, s.ones = false, 0
	}
	s.block = append(s.block, s.counted(line))
	return done
}

// inItem reports whether a fence opens a block within a list's item. No blank line parts that from the list.
func (s *Stream) inItem(f fence) bool { return s.inList && f.indent != "" }

// counted numbers the items of a list that gives each as "1.". Any other number stays as it was written.
func (s *Stream) counted(line string) string {
	if rest, one := strings.CutPrefix(line, "1. "); one {
		s.ones++
		return fmt.Sprint(s.ones, ". ", rest)
	}
	if line[0] == '#' || itemLine().MatchString(line) {
		s.ones = 0
	}
	return line
}

// render renders a block that is not fenced.
func (s *Stream) render(block []string, width int) []string {
	if !s.inList && !slices.ContainsFunc(block, func(line string) bool { return !indented(line) }) {
		return new(highlighter).lines(block)
	}
	return renderBlock(block, width)
}

func (s *Stream) commit(width int) (done []string) {
	if len(s.block) == 0 {
		return nil
	}
	if s.begun && s.gap {
		done = []string{""}
	}
	if s.fence.open() {
		done = append(done, s.code.lines(s.block)...)
	} else {
		done = append(done, s.render(s.block, width)...)
	}
	s.block, s.begun, s.gap = nil, true, false
	return done
}
