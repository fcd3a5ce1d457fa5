//go:build !windows

package tui

import (
	"context"
	"os/exec"
	"strings"
	"time"
)

// setClipboard tries each program that may have a clipboard, and reports whether one did.
// The library that Windows uses would search PATH for them whenever we start.
func setClipboard(content string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	for _, argv := range [][]string{
		{"pbcopy"}, {"wl-copy"}, {"xclip", "-selection", "clipboard"}, {"xsel", "--input", "--clipboard"}, {"termux-clipboard-set"},
	} {
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.Stdin = strings.NewReader(content)
		if cmd.Run() == nil {
			return true
		}
	}
	return false
}
