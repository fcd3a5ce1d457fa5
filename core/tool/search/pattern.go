package search

import (
	"bytes"
	"cmp"
	"context"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A pattern is a regular expression read as ripgrep would.
type pattern struct {
	regexp  *regexp.Regexp
	program *syntax.Prog // the same
	bounded bool         // it has word boundaries
	spans   bool         // it is matched against many lines at once
	// beyondASCII is whether it spells out characters that other encodings store otherwise.
	beyondASCII bool
	// A matching line holds one of each set of needles. Looking for them is
	// many times faster than running the expression.
	needles []needleSet
	folded  bool // they are in lower case, and text must be too
}

type needleSet [][]byte

func compilePattern(source string) (*pattern, error) {
	beyondASCII := regexp.MustCompile(`[[:^ascii:]]|\\[pPu]|\\x[{89a-fA-F]`).MatchString(source)
	source = fromRipgrep(source)
	tree, err := syntax.Parse(source, syntax.Perl&^syntax.OneLine)
	if err != nil {
		return nil, err
	}
	p := &pattern{bounded: hasWordBoundary(tree), spans: spansLines(tree), beyondASCII: beyondASCII}
	trimmed := !p.spans && trimOptional(tree)
	if trimmed || beyondASCII {
		admitOtherForms(tree)
		source = tree.String()
	}
	if p.needles = p.required(tree); p.folded {
		for _, needle := range slices.Concat(p.needles...) {
			lowerASCII(needle)
		}
	}
	if p.regexp, err = regexp.Compile("(?m)" + source); err == nil {
		p.program, err = syntax.Compile(tree.Simplify())
	}
	return p, err
}

// trimOptional drops the ends of an expression that may match nothing, and
// reports whether it had any. They cannot change which lines match, yet in
// .{0,200}word.{0,200} they are nearly all of the work.
func trimOptional(re *syntax.Regexp) (trimmed bool) {
	optional := func(sub *syntax.Regexp) bool {
		return sub.Op == syntax.OpStar || sub.Op == syntax.OpQuest || sub.Op == syntax.OpRepeat && sub.Min == 0
	}
	for ; re.Op == syntax.OpConcat && len(re.Sub) > 1; trimmed = true {
		switch last := len(re.Sub) - 1; {
		case optional(re.Sub[0]):
			re.Sub = re.Sub[1:]
		case optional(re.Sub[last]):
			re.Sub = re.Sub[:last]
		default:
			return trimmed
		}
	}
	return trimmed
}

// admitOtherForms lets each literal match whether its accents are composed or not.
func admitOtherForms(re *syntax.Regexp) {
	for _, sub := range re.Sub {
		admitOtherForms(sub)
	}
	written := string(re.Rune)
	if re.Op != syntax.OpLiteral || len(written) == len(re.Rune) {
		return
	}
	var forms []*syntax.Regexp
	for i, form := range []string{written, norm.NFC.String(written), norm.NFD.String(written)} {
		if runes := []rune(form); i == 0 || form != written && len(runes) < len(form) {
			forms = append(forms, &syntax.Regexp{Op: syntax.OpLiteral, Flags: re.Flags, Rune: runes})
		}
	}
	if len(forms) > 1 {
		*re = syntax.Regexp{Op: syntax.OpAlternate, Sub: forms}
	}
}

// find reports whether the pattern is found in a line before ctx ends. If the
// line is longer than shown bytes, at is a place in the first match.
func (p *pattern) find(ctx context.Context, line []byte, shown int) (at int, ok bool) {
	const long = 1 << 20 // Package regexp cannot be stopped, and may take seconds for so many bytes.
	if len(line) > long || p.bounded && slices.ContainsFunc(line, func(b byte) bool { return b >= utf8.RuneSelf }) {
		return matchUnicode(ctx, p.program, line)
	}
	if len(line) <= shown {
		return 0, p.regexp.Match(line)
	}
	if match := p.regexp.FindIndex(line); match != nil {
		return match[0], true
	}
	return 0, false
}

// fromRipgrep rewrites the escapes that mean more to ripgrep, whose classes cover Unicode.
func fromRipgrep(source string) string {
	const word, space = `\pL\pM\p{Nd}\p{Nl}\p{Pc}`, `\t-\r\x85\pZ`
	inside := map[string]string{`\d`: `\p{Nd}`, `\D`: `\P{Nd}`, `\w`: word, `\s`: space}
	outside := map[string]string{
		`\d`: `\p{Nd}`, `\D`: `\P{Nd}`, `\<`: `\b`, `\>`: `\b`,
		`\w`: "[" + word + "]", `\W`: "[^" + word + "]", `\s`: "[" + space + "]", `\S`: "[^" + space + "]",
	}
	var out strings.Builder
	for inClass := false; source != ""; {
		token := nextToken(source, inClass)
		source = source[len(token):]
		switch {
		case token == `\u` && strings.HasPrefix(source, "{"):
			token = `\x`
		case token == `\u` && len(source) >= 4:
			token, source = `\x{`+source[:4]+"}", source[4:]
		case token == "]" || !inClass && token[0] == '[':
			inClass = token != "]"
		case inClass:
			token = cmp.Or(inside[token], token)
		default:
			token = cmp.Or(outside[token], token)
		}
		out.WriteString(token)
	}
	return out.String()
}

// nextToken returns a quotation, an escape, the opening of a class, a named class or a byte.
func nextToken(s string, inClass bool) string {
	switch {
	case strings.HasPrefix(s, `\Q`):
		_, rest, _ := strings.Cut(s, `\E`)
		return s[:len(s)-len(rest)]
	case s[0] == '\\' && len(s) > 1:
		return s[:2]
	case inClass && strings.HasPrefix(s, "[:") && strings.Contains(s, ":]"):
		return s[:strings.Index(s, ":]")+2]
	case !inClass && s[0] == '[': // A bracket that comes first is a member.
		rest := strings.TrimPrefix(strings.TrimPrefix(s[1:], "^"), "]")
		return s[:len(s)-len(rest)]
	}
	return s[:1]
}

// spansLines reports whether an expression asks for a newline, or for any character at all as [\s\S] does.
func spansLines(re *syntax.Regexp) bool {
	newline := re.Op == syntax.OpLiteral && slices.Contains(re.Rune, '\n')
	fullClass := re.Op == syntax.OpCharClass && slices.Equal(re.Rune, []rune{0, unicode.MaxRune})
	return newline || fullClass || re.Op == syntax.OpAnyChar || slices.ContainsFunc(re.Sub, spansLines)
}

// required returns sets of which any match of re holds one each.
func (p *pattern) required(re *syntax.Regexp) (sets []needleSet) {
	const maxSets, maxNeedles = 4, 16
	switch re.Op {
	case syntax.OpLiteral:
		return p.literal(re)
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat:
		for _, sub := range re.Sub {
			sets = append(sets, p.required(sub)...)
		}
		slices.SortStableFunc(sets, func(a, b needleSet) int { return len(b[0]) - len(a[0]) })
		return sets[:min(len(sets), maxSets)]
	case syntax.OpAlternate:
		var either needleSet
		for _, sub := range re.Sub {
			branch := p.required(sub)
			if len(branch) == 0 || len(either) > maxNeedles {
				return nil
			}
			either = append(either, branch[0]...)
		}
		return []needleSet{either}
	default:
		return nil
	}
}

// literal returns the longest part of a literal that can be found by its bytes.
func (p *pattern) literal(re *syntax.Regexp) []needleSet {
	fold := re.Flags&syntax.FoldCase != 0
	p.folded = p.folded || fold
	// K and S also fold to the Kelvin sign and the long s.
	parts := strings.FieldsFunc(string(re.Rune), func(r rune) bool {
		return r == utf8.RuneError || fold && (r >= utf8.RuneSelf || strings.ContainsRune("KkSs", r))
	})
	if len(parts) == 0 {
		return nil
	}
	return []needleSet{{[]byte(slices.MaxFunc(parts, func(a, b string) int { return len(a) - len(b) }))}}
}

func lowerASCII(b []byte) {
	for i, c := range b {
		if c-'A' < 26 {
			b[i] = c + ('a' - 'A')
		}
	}
}

// candidates returns a function that gives the offset of a place, from the
// given one on, whose line may match; or the end. The offsets must not go back.
func (p *pattern) candidates(lines []byte, scratch *[]byte) func(from int) int {
	if p.folded {
		*scratch = append((*scratch)[:0], lines...)
		lines = *scratch
		lowerASCII(lines)
	}
	var next []int // where each needle was last found
	return func(from int) int {
		latest, n := from, 0
		for _, set := range p.needles {
			earliest := len(lines)
			for _, needle := range set {
				if n == len(next) {
					next = append(next, -1)
				}
				if next[n] < from {
					if next[n] = from + bytes.Index(lines[from:], needle); next[n] < from {
						next[n] = len(lines)
					}
				}
				earliest, n = min(earliest, next[n]), n+1
			}
			latest = max(latest, earliest)
		}
		return latest
	}
}
