package transcript

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// foldMiddle styles content, keeping only its ends if it would fill more than
// about limit lines. It never styles more than that.
func foldMiddle(style theme.Style, content string, limit int) string {
	const lineBytes = 100
	if len(content) <= limit*lineBytes && strings.Count(content, "\n") < limit {
		return style.Render(content)
	}
	kept := max(limit/5, 1)
	first := strings.Split(text.Head(content, kept*lineBytes), "\n")
	head := strings.Join(first[:min(kept, len(first))], "\n")
	tail := strings.Join(theme.Last(strings.Split(text.Tail(content, kept*lineBytes), "\n"), kept), "\n")
	middle := content[len(head) : len(content)-len(tail)]
	mark := theme.Faint.Render(locale.Say("… %s ({ctrl+o})", text.Size(len(middle))))
	if n := strings.Count(middle, "\n") - 1; n > 0 {
		mark = hiddenLines(n)
	}
	return style.Render(head) + "\n" + mark + "\n" + style.Render(tail)
}

func hiddenLines(n int) string {
	return theme.Faint.Render(plural(n, locale.Say("… 1 line ({ctrl+o})"), locale.Say("… %d lines ({ctrl+o})", n)))
}

func plural(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// outputTail shows the end of a command's output.
func outputTail(output string, width int) (lines []string) {
	const tailLines = 5
	all := outputLines(output)
	if hidden := len(all) - tailLines; hidden > 0 {
		lines = theme.Hang(margin, hiddenLines(hidden), width)
	}
	for _, line := range theme.Last(all, tailLines) {
		lines = append(lines, theme.Clip(margin+styleOutput(text.Head(line, 16*width)), width))
	}
	return lines
}

func wholeOutput(output string, width int) []string {
	lines := outputLines(output)
	if lines == nil {
		return nil
	}
	for i, line := range lines {
		lines[i] = styleOutput(line)
	}
	return theme.Hang(margin, strings.Join(lines, "\n"), width)
}

// outputLines splits output, keeping of an overwritten line only its last state.
func outputLines(output string) []string {
	output = strings.TrimRight(output, "\r\n")
	if output == "" {
		return nil
	}
	lines := strings.Split(output, "\n")
	for i, line := range lines {
		line = strings.TrimRight(line, "\r")
		lines[i] = line[strings.LastIndexByte(line, '\r')+1:]
	}
	return lines
}

func styleOutput(line string) string { return theme.Faint.Render(ansi.Strip(text.Valid(line))) }
