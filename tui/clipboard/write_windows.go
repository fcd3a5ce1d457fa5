package clipboard

import "github.com/atotto/clipboard"

// Write puts text on the clipboard, and reports whether it could.
func Write(content string) bool { return clipboard.WriteAll(content) == nil }
