package tui

import (
	"bytes"
	"os"
	"sync"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// A keyboard is the terminal's input, with each paste's text taken round Bubble Tea.
// That reads a paste as keys: it drops U+FFFD and escape sequences, and after one
// U+FFFD takes minutes over a large log.
type keyboard struct {
	*os.File

	mu      sync.Mutex // Bubble Tea may start a reader before the last has ended.
	pasting bool
	recent  []byte // the paste so far, or else as much as could begin one
	pastes  []string
}

// Read returns the input with every paste made empty.
func (k *keyboard) Read(p []byte) (int, error) {
	const start, end = ansi.BracketedPasteStart, ansi.BracketedPasteEnd
	input := p[len(end):] // What is passed on never overtakes what is still to be read.
	n, err := k.File.Read(input)

	k.mu.Lock()
	defer k.mu.Unlock()
	passed := p[:0]
	for _, b := range input[:n] {
		k.recent = append(k.recent, b)
		if !k.pasting {
			passed = append(passed, b)
			k.recent = k.recent[max(len(k.recent)-len(start), 0):]
			k.pasting = string(k.recent) == start
		} else if bytes.HasSuffix(k.recent, []byte(end)) {
			passed = append(passed, end...)
			k.pastes = append(k.pastes, string(k.recent[len(start):len(k.recent)-len(end)]))
			k.pasting, k.recent = false, nil
		}
	}
	return len(passed), err
}

// refill gives a paste its text back. On Windows, Bubble Tea reads the console itself.
func (k *keyboard) refill(msg tea.PasteMsg) tea.PasteMsg {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.pastes) > 0 {
		msg.Content, k.pastes[0], k.pastes = k.pastes[0], "", k.pastes[1:]
	}
	return msg
}
