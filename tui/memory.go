package tui

import (
	"os"
	"runtime/debug"

	"github.com/alecthomas/chroma/v2/styles"
)

// economise suits the process to a chat, which stays open for hours and mostly waits.
func economise() {
	clear(styles.Registry) // The highlighter loads all its colour schemes at start, and we colour code ourselves.
	if os.Getenv("GOGC") == "" {
		const garbagePercent = 65 // Below this, a streaming reply costs noticeably more time.
		debug.SetGCPercent(garbagePercent)
	}
}
