package tui

import (
	"os"
	"slices"
	"testing"

	tea "charm.land/bubbletea/v2"
)

func TestPastesArriveWholeHoweverTheyAreRead(t *testing.T) {
	const start, end = "\x1b[200~", "\x1b[201~"
	pastes := []string{"\ufffd\x9d\x1b[201", "", start + "界\r"}
	input := "a\x1b[20" + start + pastes[0] + end + start + pastes[1] + end + "\x1b[A" + start + pastes[2] + end + "\r"
	want := "a\x1b[20" + start + end + start + end + "\x1b[A" + start + end + "\r"

	for size := 1; size <= len(input); size++ {
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		k, keys, buffer := &keyboard{File: r}, "", make([]byte, 4096)
		for piece := range slices.Chunk([]byte(input), size) {
			_, _ = w.Write(piece)
			n, _ := k.Read(buffer)
			keys += string(buffer[:n])
		}
		_, _ = r.Close(), w.Close()
		if keys != want {
			t.Fatalf("in pieces of %d, the keys were %q, want %q", size, keys, want)
		}
		for _, paste := range pastes {
			if got := k.refill(tea.PasteMsg{}).Content; got != paste {
				t.Fatalf("in pieces of %d, a paste was %q, want %q", size, got, paste)
			}
		}
	}
}
