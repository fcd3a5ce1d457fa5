package pager_test

import (
	"fmt"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/tui/pager"
)

func hundred(width int) (lines []string) {
	for i := range 100 {
		lines = append(lines, fmt.Sprintf("\x1b[2m界 Row %d.\x1b[m w%d", i+1, width))
	}
	return lines
}

// press takes the names of keys, and reports whether the last one closed the pager.
func press(p *pager.Pager, keys string) (closed bool) {
	named := map[string]tea.KeyPressMsg{
		"up": {Code: tea.KeyUp}, "down": {Code: tea.KeyDown}, "pgup": {Code: tea.KeyPgUp}, "pgdown": {Code: tea.KeyPgDown},
		"home": {Code: tea.KeyHome}, "end": {Code: tea.KeyEnd}, "enter": {Code: tea.KeyEnter}, "esc": {Code: tea.KeyEscape},
		"space": {Code: tea.KeySpace, Text: " "}, "backspace": {Code: tea.KeyBackspace},
		"ctrl+o": {Code: 'o', Mod: tea.ModCtrl}, "ctrl+c": {Code: 'c', Mod: tea.ModCtrl},
	}
	for name := range strings.FieldsSeq(keys) {
		key, ok := named[name]
		if !ok {
			key = tea.KeyPressMsg{Code: []rune(name)[0], Text: name}
		}
		closed = p.Key(key)
	}
	return closed
}

// view has _ at the caret, which in these tests ends the last line.
func view(p *pager.Pager) string {
	content, caret := p.View("")
	if last := content[strings.LastIndexByte(content, '\n')+1:]; caret != nil && caret.X == ansi.StringWidth(last) {
		content += "_"
	}
	return content
}

func TestKeys(t *testing.T) {
	for keys, want := range map[string]string{
		"": "100/100", "j down space": "100/100", "k up": "98/100", "b pgup": "80/100", "g k": "10/100",
		"home pgdown space j": "31/100", "g G": "100/100", "g end": "100/100",
		"/ q x backspace":           "/q_",
		"/ q esc":                   "100/100 · q closes",
		"/ r o w space 5 enter":     "63/100 · match 11 of 11",
		"/ r o w space 5 enter n":   "10/100 · match 1 of 11",
		"g / R o w space 5 enter N": "63/100 · match 11 of 11",
		"/ R O W enter n":           "100/100 · no match for ROW",
	} {
		p := pager.New(hundred, 60, 11)
		closed := press(p, keys)
		if lines := strings.Split(ansi.Strip(view(p)), "\n"); closed || len(lines) != 11 || !strings.HasPrefix(lines[10], want) {
			t.Errorf("%q: closed is %v, want status %q in %q", keys, closed, want, lines)
		}
	}
	for _, keys := range []string{"q", "esc", "ctrl+o", "ctrl+c", "/ a ctrl+o"} {
		if !press(pager.New(hundred, 60, 11), keys) {
			t.Errorf("%q did not close it", keys)
		}
	}
}

func TestHighlightKeepsTheText(t *testing.T) {
	p := pager.New(hundred, 60, 11)
	press(p, "/ r o w space 9 enter")
	if got := view(p); strings.Count(got, "\x1b[7mRow 9") != 8 || strings.Count(got, "\x1b[4;7mRow 9") != 1 || !strings.HasPrefix(ansi.Strip(got), "界 Row 91. w60\n") {
		t.Errorf("got %q", got)
	}
}

func TestSizes(t *testing.T) {
	p := pager.New(hundred, 60, 11)
	press(p, "g space")
	if p.SetSize(30, 5); !strings.HasPrefix(ansi.Strip(view(p)), "界 Row 11. w30\n") {
		t.Errorf("lost its place: %q", view(p))
	}
	for _, p := range []*pager.Pager{p, pager.New(func(int) []string { return nil }, 0, 0)} {
		for _, size := range []int{1, 2, 7, 200} {
			p.SetSize(size, size)
			press(p, "/ 界 enter n k")
			lines := strings.Split(view(p), "\n")
			if len(lines) != size || ansi.StringWidth(lines[0]) > size || ansi.StringWidth(lines[size-1]) > size {
				t.Errorf("at size %d: %q", size, lines)
			}
		}
	}
}
