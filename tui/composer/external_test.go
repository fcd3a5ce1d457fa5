//go:build unix

package composer_test

import (
	"io"
	"os"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/tui/composer"
)

// editing is a program that presses Ctrl+G, and ends when that has had an effect.
type editing struct{ *user }

func (e editing) Init() tea.Cmd  { return e.user.Update(keys("<c-g>")[0]) }
func (e editing) View() tea.View { return tea.NewView("") }

func (e editing) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	before := e.Text()
	if e.deliver(msg); e.Text() != before || e.notices != nil {
		return e, tea.Quit
	}
	return e, nil
}

func TestExternalEditor(t *testing.T) {
	long := strings.Repeat("line\n", 20)
	image := write(t, t.TempDir(), "a.png", "")
	for script, want := range map[string]string{
		`echo " more" >> "$1"`:     long + "[image a.png] more",
		`echo lost > "$1"; exit 1`: long + "[image a.png]",
	} {
		temp := t.TempDir()
		t.Setenv("VISUAL", "sh "+write(t, t.TempDir(), "edit", script))
		t.Setenv("TMPDIR", temp)
		u := &user{Composer: composer.New(composer.Options{})}
		u.pastes(long)
		u.pastes(image)
		keyboard, _, _ := os.Pipe()
		if _, err := tea.NewProgram(editing{u}, tea.WithInput(keyboard), tea.WithOutput(io.Discard)).Run(); err != nil {
			t.Fatal(err)
		}
		equal(t, u.Take(), composer.Draft{Text: want, Images: []string{image}})
		left, _ := os.ReadDir(temp)
		equal(t, len(left), 0)
	}
}
