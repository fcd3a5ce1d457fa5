//go:build !windows

package clipboard

import (
	"context"
	"os/exec"
	"strings"
)

// Write tries each program that may have a clipboard, and reports whether one did.
// The library that Windows uses would search PATH for them whenever we start.
func Write(content string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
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
