package tui

import "github.com/atotto/clipboard"

func setClipboard(content string) bool { return clipboard.WriteAll(content) == nil }
