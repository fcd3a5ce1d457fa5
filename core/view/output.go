package view

import (
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/tool/digest"
)

// An Excerpt is some lines of an output.
type Excerpt struct {
	Lines  []string
	Hidden int // how many others there are
}

// Tail returns at most the last n lines of an output.
func Tail(output string, n int) Excerpt {
	lines := outputLines(output)
	hidden := max(len(lines)-n, 0)
	return Excerpt{lines[hidden:], hidden}
}

// Ending is [Tail] without the blank lines, for a glance at how a command ended.
func Ending(output string, n int) (excerpt Excerpt) {
	lines := outputLines(output)
	for _, line := range slices.Backward(lines) {
		if len(excerpt.Lines) == n {
			excerpt.Hidden++
		} else if strings.TrimSpace(line) != "" {
			excerpt.Lines = append(excerpt.Lines, line)
		}
	}
	slices.Reverse(excerpt.Lines)
	return excerpt
}

// Reasons returns at most n lines of a failed command's output: those that best say why it failed.
func Reasons(output string, n int) (excerpt Excerpt) {
	lines := outputLines(output)
	if len(lines) <= n {
		return Excerpt{Lines: lines}
	}
	for _, i := range digest.Reasons(lines, n) {
		excerpt.Lines = append(excerpt.Lines, lines[i])
	}
	excerpt.Hidden = len(lines) - len(excerpt.Lines)
	return excerpt
}

// outputLines returns the lines that a terminal would show of an output, without their colours.
func outputLines(output string) []string {
	drawn := strings.TrimRight(text.Valid(digest.Draw(output)), "\r\n")
	if drawn == "" {
		return nil
	}
	return strings.Split(drawn, "\n")
}
