package tui

import (
	"os"
	"slices"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/tui/locale"
)

// A phase is what the chat is doing, as seen from another window.
type phase int

const (
	fresh phase = iota
	working
	waiting
	done
)

func (c *chat) phase() phase {
	switch {
	case c.dialogs.Showing():
		return waiting
	case c.activity.working():
		return working
	case c.attention.phase == fresh:
		return fresh
	}
	return done
}

func (p phase) String() string {
	return map[phase]string{working: locale.Say("Working"), waiting: locale.Say("Waiting for you"), done: locale.Say("Done")}[p]
}

// attention calls back a user who is in another window.
type attention struct {
	phase phase
	away  bool
}

func (a *attention) update(now phase, notify bool) tea.Cmd {
	was := a.phase
	a.phase = now
	if now == was || now < waiting || !a.away || !notify {
		return nil
	}
	// Others ignore OSC 9, or read it as something else.
	if slices.Contains([]string{"iTerm.app", "WezTerm", "ghostty"}, os.Getenv("TERM_PROGRAM")) || os.Getenv("TERM") == "xterm-kitty" {
		return tea.Raw(ansi.Notify("deepseek: " + now.String()))
	}
	return tea.Raw("\a")
}
