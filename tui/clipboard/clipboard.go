// Package clipboard reaches this machine's clipboard, through whichever program it has for that.
package clipboard

import (
	"bytes"
	"context"
	"encoding/hex"
	"os/exec"
	"time"
)

const patience = 5 * time.Second

// Image returns a PNG from the first program that has one, or nil.
func Image() []byte {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for _, argv := range [][]string{
		{"wl-paste", "--no-newline", "--type", "image/png"},
		{"xclip", "-selection", "clipboard", "-target", "image/png", "-out"},
		{"osascript", "-e", "the clipboard as «class PNGf»"},
	} {
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.WaitDelay = time.Second
		out, err := cmd.Output()
		if digits, ok := bytes.CutPrefix(out, []byte("«data PNGf")); ok && err == nil {
			out, err = hex.AppendDecode(nil, bytes.TrimRight(digits, "»\n"))
		}
		if err == nil && bytes.HasPrefix(out, []byte("\x89PNG")) {
			return out
		}
	}
	return nil
}
