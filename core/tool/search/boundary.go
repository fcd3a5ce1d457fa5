package search

import (
	"context"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

func hasWordBoundary(re *syntax.Regexp) bool {
	return re.Op == syntax.OpWordBoundary || re.Op == syntax.OpNoWordBoundary || slices.ContainsFunc(re.Sub, hasWordBoundary)
}

// asASCII returns a character that stands to word boundaries in ASCII as r does in Unicode.
func asASCII(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
		return r
	case unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc, unicode.Other_Alphabetic, unicode.Join_Control):
		return 'a'
	default:
		return ' '
	}
}

// matchUnicode returns where a program's first match in line ends, taking word
// boundaries from Unicode, which package regexp cannot. It follows every path
// at once, so its time too is linear. It gives up when ctx ends.
func matchUnicode(ctx context.Context, program *syntax.Prog, line []byte) (end int, ok bool) {
	reached := make([]int, len(program.Inst)) // the last position, from 1, at which each was
	var pending, next []uint32
	for position, previous := 1, rune(-1); ; position++ {
		r, size := utf8.DecodeRune(line)
		if size == 0 {
			r = -1
		}
		current := asASCII(r)
		holding := syntax.EmptyOpContext(previous, current)
		for pending = append(pending, uint32(program.Start)); len(pending) > 0; {
			at := pending[len(pending)-1]
			if pending = pending[:len(pending)-1]; reached[at] == position {
				continue
			}
			reached[at] = position
			switch inst := &program.Inst[at]; inst.Op {
			case syntax.InstMatch:
				return end, true
			case syntax.InstFail:
			case syntax.InstAlt, syntax.InstAltMatch:
				pending = append(pending, inst.Out, inst.Arg)
			case syntax.InstCapture, syntax.InstNop:
				pending = append(pending, inst.Out)
			case syntax.InstEmptyWidth:
				if syntax.EmptyOp(inst.Arg)&^holding == 0 {
					pending = append(pending, inst.Out)
				}
			default:
				if inst.MatchRune(r) {
					next = append(next, inst.Out)
				}
			}
		}
		if size == 0 || position%1024 == 0 && ctx.Err() != nil {
			return 0, false
		}
		end += size
		pending, next, previous, line = next, pending, current, line[size:]
	}
}
