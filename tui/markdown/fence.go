package markdown

import (
	"regexp"
	"strings"
	"sync"
)

// A fence is the line that opens a code block. The zero value is none.
type fence struct {
	item                 string // the marker of the list item that it begins, if it does
	indent, marker, info string
}

var fenceLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("^(\\s*)(" + itemMarker + ")?(?:(`{3,})([^`]*)|(~{3,})(.*))$")
})

func opening(line string) fence {
	parts := fenceLine().FindStringSubmatch(line)
	if parts == nil {
		return fence{}
	}
	return fence{parts[2], parts[1] + strings.Repeat(" ", len(parts[2])), parts[3] + parts[5], parts[4] + parts[6]}
}

func (f fence) open() bool { return f.marker != "" }

func (f fence) closedBy(line string) bool {
	if depth(line) >= depth(f.indent)+codeIndent {
		return false // as in a docstring
	}
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, f.marker) && strings.Trim(line, f.marker[:1]) == ""
}

// codeIndent is how much further in a line must be to be code.
const codeIndent = 4

func indented(line string) bool { return depth(line) >= codeIndent }

func depth(line string) int {
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	return len(indent) + (codeIndent-1)*strings.Count(indent, "\t")
}

// CodeBlocks returns the source of each fenced block, closed or not. It drops
// the fence's own indentation, and the last line's ending, with which a pasted
// command would run at once.
func CodeBlocks(source string) []string {
	var (
		blocks []string
		in     fence
		code   strings.Builder
	)
	end := func() {
		blocks, in = append(blocks, strings.TrimSuffix(strings.TrimSuffix(code.String(), "\n"), "\r")), fence{}
		code.Reset()
	}
	for line := range strings.Lines(source) {
		switch {
		case !in.open():
			in = opening(strings.TrimRight(line, "\r\n"))
		case in.closedBy(line):
			end()
		default:
			code.WriteString(strings.TrimPrefix(line, in.indent))
		}
	}
	if in.open() {
		end()
	}
	return blocks
}
