package markdown

import (
	"regexp"
	"strings"
	"sync"
)

// A fence is the line that opens a code block. The zero value is none.
type fence struct{ indent, marker, info string }

var fenceLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^(\\s*)(?:(`{3,})([^`]*)|(~{3,})(.*))$") })

func opening(line string) fence {
	parts := fenceLine().FindStringSubmatch(line)
	if parts == nil {
		return fence{}
	}
	return fence{parts[1], parts[2] + parts[4], parts[3] + parts[5]}
}

func (f fence) open() bool { return f.marker != "" }

func (f fence) closedBy(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, f.marker) && strings.Trim(line, f.marker[:1]) == ""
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
