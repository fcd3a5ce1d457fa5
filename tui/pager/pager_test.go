package pager_test

import (
	"fmt"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/tui/pager"
)

// rows is a document whose blocks have one line, and a second when they are whole. Every tenth heads a part.
type rows struct{ n, drawn int }

func (r *rows) Len() int             { return r.n }
func (r *rows) Heads(block int) bool { return block%10 == 0 }

func (r *rows) Text(block int) string { return fmt.Sprintf("界 Row %d. fold%d", block+1, block+1) }

func (r *rows) Draw(block, width int, whole bool) []string {
	r.drawn++
	lines := []string{fmt.Sprintf("\x1b[2m界 Row %d.\x1b[m w%d", block+1, width)}
	if whole {
		lines = append(lines, fmt.Sprint("fold", block+1))
	}
	return lines
}

// open returns a pager that shows ten lines of a document.
func open(document *rows) *pager.Pager { return pager.New(60, 12, pager.Tab{Document: document}) }

// top returns the first line of the document that is on the screen.
func top(p *pager.Pager) string { return strings.Split(ansi.Strip(view(p)), "\n")[1] }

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
		"": "Row 91.", "j down space": "Row 91.", "k up": "Row 89.", "b pgup": "Row 71.", "g k": "Row 1.",
		"home pgdown space j": "Row 22.", "g G": "Row 91.", "g end": "Row 91.",
		"[": "Row 81.", "k [ [": "Row 71.", "g ] ]": "Row 21.", "g [": "Row 1.", "]": "Row 91.",
		"enter": "Row 96.", "b enter j": "fold81", "b enter j enter": "Row 81.",
		"/ r o w space 5 enter":     "fold56", // Row 59 is in the middle.
		"/ r o w space 5 enter n":   "fold2",
		"g / R o w space 5 enter N": "fold56",
		"g / f o l d 4 2 enter":     "Row 40.",
		"/ R O W enter n":           "Row 91.",
	} {
		p := open(&rows{n: 100})
		if closed := press(p, keys); closed || !strings.Contains(top(p), want) {
			t.Errorf("%q: closed is %v, and the top is %q, not %q", keys, closed, top(p), want)
		}
	}
	for keys, want := range map[string]string{
		"/ q x backspace": "\n /q_", "/ q esc": "\n q closes", "/ R O W enter": "\n no match for ROW", "g": " 9%\n",
	} {
		p := open(&rows{n: 100})
		press(p, keys)
		if got := ansi.Strip(view(p)); !strings.Contains(got, want) {
			t.Errorf("%q: there is no %q in %q", keys, want, got)
		}
	}
	for _, keys := range []string{"q", "esc", "ctrl+o", "ctrl+c", "/ a ctrl+o"} {
		if !press(open(&rows{n: 100}), keys) {
			t.Errorf("%q did not close it", keys)
		}
	}
}

func TestOnlyWhatIsOnTheScreenIsDrawn(t *testing.T) {
	document := &rows{n: 100_000}
	p := open(document)
	for _, keys := range []string{"", "[", "g", "/ f o l d 7 7 7 7 7 enter"} {
		document.drawn = 0
		press(p, keys)
		view(p)
		if document.drawn > 30 {
			t.Errorf("%q drew %d blocks", keys, document.drawn)
		}
	}
}

func TestItFollowsADocumentUntilItIsScrolled(t *testing.T) {
	document := &rows{n: 100}
	p := open(document)
	for _, step := range []struct{ keys, want string }{{"", "Row 96."}, {"k", "Row 95."}, {"G", "Row 106."}} {
		press(p, step.keys)
		document.n += 5
		if !strings.Contains(top(p), step.want) {
			t.Errorf("after %q the top is %q, not %q", step.keys, top(p), step.want)
		}
	}
}

func TestHighlightKeepsTheText(t *testing.T) {
	p := open(&rows{n: 100})
	press(p, "/ r o w space 9 enter")
	got := view(p)
	if strings.Count(got, "\x1b[7mRow 9") != 3 || strings.Count(got, "\x1b[4;7mRow 9") != 1 ||
		!strings.Contains(ansi.Strip(got), "\n界 Row 91. w60\n") {
		t.Errorf("got %q", got)
	}
}

func TestSizes(t *testing.T) {
	p := open(&rows{n: 100})
	press(p, "g space")
	p.SetSize(30, 5)
	if top(p) != "界 Row 11. w30" {
		t.Errorf("lost its place: %q", view(p))
	}
	for _, p := range []*pager.Pager{p, open(&rows{})} {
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
