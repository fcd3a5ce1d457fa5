package theme

import (
	"image/color"
	"strconv"
	"strings"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"github.com/lucasb-eyer/go-colorful"
)

// A Palette is what the styles and shades look like on one terminal.
type Palette struct {
	codes  map[Style]string // the SGR parameters that stand in for a code
	shades [Added + 1]shading
}

// A shading is what a [Shade] looks like, in SGR parameters.
type shading struct {
	tint string
	// ink stands in where no tint will do. The row then has this one colour, in place of its syntax's.
	ink string
}

func (s shading) codes() string {
	if s.tint != "" && s.ink != "" {
		return s.tint + ";" + s.ink
	}
	return s.tint + s.ink
}

// NewPalette returns the palette for a terminal with some colours and a background, which is nil if it is unknown.
// Tints need both 256 colours and the background; without them, it keeps to the terminal's own sixteen.
func NewPalette(profile colorprofile.Profile, background color.Color) *Palette {
	if profile >= colorprofile.ANSI256 && background != nil {
		return tinted(profile, background)
	}
	p := &Palette{codes: map[Style]string{
		Muted: "39", Rule: "2", quoted: "32", number: "36", function: "34", removedWordsCode: "7", addedWordsCode: "7",
	}}
	p.shades[Removed].ink, p.shades[Added].ink = "31", "32"
	p.shades[Selected].ink = "7"
	if profile >= colorprofile.ANSI256 {
		p.codes[Accent] = foreground(profile.Convert(rgb(0x5f87ff))) // It can be read on any background.
	}
	return p
}

// A scheme is the colours for a dark background, or for a light one.
type scheme struct {
	text    int
	colours map[Style]int
	dark    bool
}

func schemeFor(background colorful.Color) scheme {
	if lightness, _, _ := background.Lab(); lightness < 0.5 {
		return scheme{0xffffff, map[Style]int{
			Bad: 0xf97583, Good: 0x6fcf97, Warning: 0xf2c572, Accent: 0x7c9cff, Keyword: 0xc8a2ff, Literal: 0x9cc4ff,
			quoted: 0xa5d6a7, number: 0xf5b584, function: 0x82b8ff,
		}, true}
	}
	return scheme{0x000000, map[Style]int{
		Bad: 0xc9283a, Good: 0x18794e, Warning: 0x946300, Accent: 0x3b57e8, Keyword: 0x7d3ac1, Literal: 0x1d56b3,
		quoted: 0x22713a, number: 0xa8480b, function: 0x1d5fd1,
	}, false}
}

func tinted(profile colorprofile.Profile, background color.Color) *Palette {
	base, _ := colorful.MakeColor(background) // A terminal reports no transparency.
	s := schemeFor(base)
	tint := func(towards int, share float64) color.Color {
		return profile.Convert(base.BlendRgb(rgb(towards), share))
	}
	p := &Palette{codes: map[Style]string{
		Muted:     foreground(tint(s.text, 0.62)),
		faintCode: foreground(tint(s.text, 0.44)),
		Rule:      foreground(tint(s.text, 0.24)),
	}}
	for style, colour := range s.colours {
		p.codes[style] = foreground(profile.Convert(rgb(colour)))
	}
	p.shades[Band].tint = behind(tint(s.text, 0.07))
	p.shades[Code].tint = behind(tint(s.text, 0.04))
	p.shades[Selected].tint = behind(tint(s.colours[Accent], 0.2))

	change := func(shade Shade, words Style, row, word color.Color) {
		p.shades[shade].tint = behind(row)
		p.codes[words] = behind(word) + ";" + foreground(tint(s.text, 0.92))
	}
	const red, green = 0xf85149, 0x2ebd6b
	switch {
	case profile == colorprofile.TrueColor:
		change(Removed, removedWordsCode, tint(red, 0.14), tint(red, 0.38))
		change(Added, addedWordsCode, tint(green, 0.14), tint(green, 0.36))
	case s.dark: // Of 256 colours, even the darkest red and green are too loud for a whole row.
		change(Removed, removedWordsCode, tint(s.text, 0.04), ansi.IndexedColor(52))
		change(Added, addedWordsCode, tint(s.text, 0.04), ansi.IndexedColor(22))
		p.shades[Removed].ink, p.shades[Added].ink = p.codes[Bad], p.codes[Good]
	default: // The nearest to a faint tint would be a grey.
		change(Removed, removedWordsCode, ansi.IndexedColor(224), ansi.IndexedColor(217))
		change(Added, addedWordsCode, ansi.IndexedColor(194), ansi.IndexedColor(157))
	}
	return p
}

func rgb(hex int) colorful.Color {
	return colorful.Color{R: float64(hex>>16) / 255, G: float64(hex>>8&0xff) / 255, B: float64(hex&0xff) / 255}
}

func foreground(c color.Color) string { return ansi.Style{}.ForegroundColor(c)[0] }
func behind(c color.Color) string     { return ansi.Style{}.BackgroundColor(c)[0] }

// Print paints a line for the scrollback of a window with some width. It shades
// the row by erasing to its end, so that a selection holds nothing but the text.
func (p *Palette) Print(line string, width int) string {
	painted, shaded := p.paint(line, ansi.EraseLineRight)
	if shaded && len(line) > width {
		// The last row of a line that wraps has yet to be shaded. Erasing at the edge would take a character.
		if columns := ansi.StringWidth(line); columns > width && columns%width != 0 && !strings.Contains(line, "\t") {
			painted += ansi.EraseLineRight
		}
	}
	if Shaded(line) {
		painted += ansi.ResetStyle
	}
	return painted
}

// Frame paints what Bubble Tea redraws. That knows only cells, so shaded rows are filled out.
func (p *Palette) Frame(content string, width int) string {
	lines := strings.Split(content, "\n")
	for i, line := range lines {
		painted, shaded := p.paint(line, "")
		if shaded {
			painted += strings.Repeat(" ", max(width-ansi.StringWidth(line), 0))
		}
		if Shaded(line) {
			painted += ansi.ResetStyle
		}
		lines[i] = painted
	}
	return strings.Join(lines, "\n")
}

// paint replaces a line's codes, and writes fill where a tint begins. It reports whether the line ends in one.
func (p *Palette) paint(line, fill string) (painted string, tinted bool) {
	if !strings.Contains(line, "\x1b[") {
		return line, false
	}
	var out strings.Builder
	out.Grow(2 * len(line))
	var shade shading
	for {
		before, rest, found := strings.Cut(line, "\x1b[")
		out.WriteString(before)
		end := strings.IndexAny(rest, "mK") // The sanitiser lets no other sequence through.
		if !found || end < 0 {
			return out.String(), shade.tint != ""
		}
		line = rest[end+1:]
		if rest[end] == 'm' {
			p.restyle(&out, rest[:end], shade)
			continue
		}
		shade = p.shading(rest[:end])
		if codes := shade.codes(); codes != "" {
			out.WriteString("\x1b[" + codes + "m")
		}
		if shade.tint != "" {
			out.WriteString(fill)
		}
	}
}

// shading returns the look of the shade that a mark's parameters name.
func (p *Palette) shading(parameters string) shading {
	if n, err := strconv.ParseUint(strings.TrimPrefix(parameters, "0;"), 10, 8); err == nil && Shade(n) <= Added {
		return p.shades[n]
	}
	return shading{}
}

// restyle writes the sequence that stands in for some SGR codes, on a shade.
func (p *Palette) restyle(out *strings.Builder, codes string, shade shading) {
	separator := "\x1b["
	for code := range strings.SplitSeq(codes, ";") {
		n, _ := strconv.ParseUint(code, 10, 8) // An empty code resets, as 0 does.
		switch style := Style(n); {
		case style == Plain && shade != shading{}:
			code = "0;" + shade.codes()
		case shade.ink != "" && Bad <= style && style <= function:
			code = shade.ink
		case p.codes[style] != "":
			code = p.codes[style]
		}
		out.WriteString(separator)
		out.WriteString(code)
		separator = ";"
	}
	out.WriteByte('m')
}
