package composer

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/text"
)

// edited is the draft as the user's editor left it.
type edited Draft

// editOutside hands the terminal to the user's editor. The draft changes only if
// all goes well; otherwise what was saved goes into the history.
func (c *Composer) editOutside() tea.Cmd {
	const maxGrowth = 64 << 20
	draft, say := c.draft(c.editor.Value()), c.options.Say
	failed := func(err error) tea.Msg {
		return Notice(say("The editor failed (%v), so the draft is unchanged; check $VISUAL or $EDITOR", err))
	}
	path, err := writeTemp("deepseek-prompt-*.md", []byte(draft.Text))
	if err != nil {
		return send(failed(err))
	}
	c.remember(c.editor.Value()) // A signal may end the program before the editor returns.
	return tea.ExecProcess(editorCommand(path), func(err error) tea.Msg {
		defer func() { _ = os.Remove(path) }()
		content, readErr := text.ReadFile(path, len(draft.Text)+maxGrowth)
		if content = clean(content); !strings.HasSuffix(draft.Text, "\n") {
			content = strings.TrimSuffix(content, "\n") // Editors add one.
		}
		if err = cmp.Or(err, readErr); err != nil {
			c.remember(c.restore(Draft{content, draft.Images})) // Bubble Tea calls this between updates.
			return failed(err)
		}
		return edited{content, draft.Images}
	})
}

func editorCommand(path string) *exec.Cmd {
	name := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")))
	if runtime.GOOS != "windows" {
		return exec.Command("/bin/sh", "-c", cmp.Or(name, "vi")+` "$1"`, "sh", path)
	}
	argv := append(words(cmp.Or(name, "notepad")), path)
	return exec.Command(argv[0], argv[1:]...)
}

// writeTemp makes a file that only its owner can read.
func writeTemp(pattern string, data []byte) (string, error) {
	file, err := os.CreateTemp("", pattern)
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(file.Name())
	}
	return file.Name(), err
}
