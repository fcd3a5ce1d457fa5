package web

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	tables "github.com/yuin/goldmark/extension/ast"
	source "github.com/yuin/goldmark/text"

	"github.com/deepseek/deepseek/core/base/text"
)

// maxOpenBytes bounds, roughly, what is rendered anew for each frame.
const maxOpenBytes = 2 << 10

// split cuts from a streaming piece the part that later text cannot change, if there is one.
// That is all but its last block or, if that block is too long, all of its lines so far.
func (p prose) split() (done, rest prose, ok bool) {
	endsLine := strings.HasSuffix(p.Source, "\n")
	if !endsLine && len(p.Source) < 2*maxOpenBytes {
		return done, rest, false
	}
	last := markdown().Parser().Parse(source.NewReader([]byte(p.Source))).LastChild()
	if last == nil {
		return done, rest, false
	}
	done = p
	if start := strings.LastIndexByte(p.Source[:max(last.Pos(), 0)], '\n') + 1; start > 0 {
		done.Source, rest.Source = p.Source[:start], p.Source[start:]
		return done, rest, true
	}
	if len(p.Source) < maxOpenBytes {
		return done, rest, false
	}
	return done, prose{Source: p.heading(last), Continued: true}, true
}

// heading returns the lines with which the rest of a piece's only block must begin, to be the same kind of block.
func (p prose) heading(block ast.Node) string {
	lines := strings.SplitAfterN(p.Source, "\n", 3)
	heading := ""
	switch {
	case block.Kind() == tables.KindTable:
		heading = lines[0] + lines[1]
	case block.Kind() == ast.KindFencedCodeBlock && !isClosed(block, p.Source):
		heading = lines[0]
	}
	return text.Head(heading, maxOpenBytes/2)
}

// isClosed reports whether anything, which can only be the closing fence, follows a block's code.
func isClosed(code ast.Node, source string) bool {
	lines := code.Lines()
	return lines.Len() > 0 && lines.At(lines.Len()-1).Stop < len(source)
}
