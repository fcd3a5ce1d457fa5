package theme

import (
	"image/color"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/lucasb-eyer/go-colorful"
)

// shown returns an emulator of twenty columns that has printed a line.
func shown(p *Palette, line string) *vt.Emulator {
	e := vt.NewEmulator(20, 4)
	_, _ = e.WriteString(p.Print(line, 20) + "\r\nnext")
	return e
}

func TestARowIsShadedWithoutAddingToItsText(t *testing.T) {
	p := NewPalette(colorprofile.TrueColor, color.Black)
	for _, code := range []string{"short", strings.Repeat("x", 20), strings.Repeat("y", 25)} {
		line := Code.Row(Keyword.Render(code[:2]) + code[2:])
		if got := ansi.Strip(p.Print(line, 20)); got != code {
			t.Errorf("%q is printed as %q", code, got)
		}
		e, rows := shown(p, line), (len(code)+19)/20
		if got := strings.Join(strings.Fields(e.String()), ""); got != code+"next" {
			t.Errorf("%q shows as %q", code, got)
		}
		for cell := range 20 * (rows + 1) {
			if shaded := e.CellAt(cell%20, cell/20).Style.Bg != nil; shaded != (cell/20 < rows) {
				t.Fatalf("under %q, cell %d is shaded: %v", code, cell, shaded)
			}
		}
	}
}

func TestWithoutTintsOnlyTheTerminalsOwnColoursAreUsed(t *testing.T) {
	line := Added.Row(Keyword.Render("if") + (quoted | AddedWords).Render("x") + Muted.Render("y"))
	painted := NewPalette(colorprofile.ANSI, color.White).Print(Band.Row(Accent.Render(">"))+line, 20)
	if regexp.MustCompile(`[\[;](38|4\d|9\d|10\d)[;m]|K`).MatchString(painted) {
		t.Errorf("%q has a background, or a colour that may not be there", painted)
	}
	e := shown(NewPalette(colorprofile.ANSI, nil), line)
	for x := range 4 {
		if got := e.CellAt(x, 0).Style.Fg; got != ansi.Green {
			t.Errorf("column %d of an added line is %v", x, got)
		}
	}
}

// contrast is the ratio that the Web Content Accessibility Guidelines define.
func contrast(a, b color.Color) float64 {
	luminance := func(c color.Color) float64 {
		known, _ := colorful.MakeColor(c)
		_, y, _ := known.Xyz()
		return y + 0.05
	}
	return max(luminance(a), luminance(b)) / min(luminance(a), luminance(b))
}

func TestTextCanBeReadOnEveryShade(t *testing.T) {
	for _, background := range []int{0x000000, 0x1e1e1e, 0x282c34, 0x002b36, 0xffffff, 0xfdf6e3} {
		p := NewPalette(colorprofile.TrueColor, rgb(background))
		for shade := Band; shade <= Added; shade++ {
			for _, style := range []Style{Bad, Good, Warning, Accent, Keyword, Literal, Muted, quoted, number, function} {
				drawn := shown(p, shade.Row(style.Render("x"))).CellAt(0, 0).Style
				if ratio := contrast(drawn.Fg, drawn.Bg); ratio < 3.5 {
					t.Errorf("on %06x, style %d on shade %d has a contrast of %.1f", background, style, shade, ratio)
				}
			}
		}
	}
}
