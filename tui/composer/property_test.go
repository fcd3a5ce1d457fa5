package composer_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/tui/composer"
)

func TestAnyEditing(t *testing.T) {
	pastes := []string{"word ", "42", "汉字，", "👨‍👩‍👧", "🇨", "\u0301", "\u200d", "\u0600", "\t", "\r\n", "\x1b[2J", "\xff", "   ", strings.Repeat("x\n", 11)}
	presses := strings.Fields("<left> <right> <up> <down> <bs> <c-d> <c-a> <c-e> <c-k> <c-u> <c-w> <c-y> <c-t> <a-b> <a-f> <a-d> <c-j> <c-_> " +
		"<esc> h j k l w b e 0 $ gg G x D C dd cc d c 2 i a o O p u")
	for seed := range uint64(200) {
		run(t, fmt.Sprint(seed), composer.Options{}, func(t *testing.T, u *user) {
			random := rand.New(rand.NewPCG(seed, 0))
			const steps = 100
			for range steps {
				u.SetVim(seed%2 == 0)
				if random.IntN(2) == 0 {
					u.pastes(pastes[random.IntN(len(pastes))])
				} else {
					u.types(presses[random.IntN(len(presses))])
				}
				checkView(t, u, 8+random.IntN(20), 1+random.IntN(8))
				checkCaret(t, u)
			}
			u.types(strings.Repeat("<c-_>", 2*steps))
			equal(t, u.Text(), "")
		})
	}
}

func checkView(t *testing.T, u *user, width, rows int) {
	u.SetSize(width, rows)
	lines, cursor := u.View()
	if len(lines) > rows || cursor.Y >= len(lines) || cursor.X >= width {
		t.Fatalf("%q with the caret at %v does not fit %d by %d", lines, cursor.Position, width, rows)
	}
	for _, line := range lines {
		if ansi.StringWidth(line) > width || !utf8.ValidString(line) || strings.Contains(line, "\x1b[2J") {
			t.Fatalf("%q is unsafe, or wider than %d", line, width)
		}
	}
}

// checkCaret finds the caret by inserting a mark, which it then undoes.
func checkCaret(t *testing.T, u *user) {
	text, screen := u.Text(), u.screen()
	u.pastes("\x00")
	caret := strings.IndexByte(u.Text(), 0)
	u.types("<c-_>")
	equal(t, u.Text(), text)
	if strings.Contains(text, "x\nx\n") {
		return // The edge of a fold is a boundary that the unfolded text may lack.
	}
	at := 0
	for at < caret {
		cluster, _ := ansi.FirstGraphemeCluster(text[at:], ansi.GraphemeWidth)
		at += len(cluster)
	}
	if at != caret {
		t.Fatalf("the caret is at byte %d of %q, shown as %q", caret, text, screen)
	}
}
