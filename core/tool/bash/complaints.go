package bash

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/deepseek/deepseek/core/sandbox/shell"
)

// A command's last words are its complaint, if it has one.
const lastLines, lastBytes = 20, 8 << 10

// complaints returns the lines in which a command may be telling of its own failure.
func complaints(script, output, stderr string, exit shell.Exit) []string {
	const cannotExecute = 126 // The sandbox keeps no file from being run.
	if exit.Code == cannotExecute {
		return nil
	}
	lines := slices.Collect(strings.Lines(output))
	switch {
	case quotes(script):
		lines = slices.DeleteFunc(lines, func(line string) bool { return !fromProgramIn(script, line) })
		if strings.Contains(script, ">&2") {
			stderr = ""
		}
	case exit.Code != 0:
	case strings.Contains(script, ">&1") && merging().MatchString(script) || strings.Contains(script, "|&"):
		lines = lines[max(len(lines)-lastLines, 0):]
	default:
		lines = nil
	}
	return slices.DeleteFunc(slices.AppendSeq(lines, strings.Lines(stderr)), func(line string) bool {
		line = strings.TrimSpace(line)
		return line == "" || strings.Contains(script, line) || isAboutATest(line)
	})
}

// merging matches a command that sends its errors to standard output, and is
// followed by another whose status replaces its own.
var merging = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[2*]>&1[^;&|\n]*[;|\n]\s*\S`)
})

// quoters are the commands whose output is some other text, in which any words may occur.
var quoters = []string{
	"cat ", "head ", "tail ", "sed -n ", "awk ", "jq ", "diff ", "grep ", "rg ",
	"git diff ", "git grep ", "git log ", "git show ",
}

// quotes reports whether a pipeline of the script starts with a quoter.
func quotes(script string) bool {
	script = strings.NewReplacer("&&", "\n", "||", "\n", ";", "\n").Replace(script)
	for pipeline := range strings.SplitSeq(script, "\n") {
		pipeline = strings.TrimLeft(pipeline, " \t({") + " "
		starts := func(command string) bool { return strings.HasPrefix(pipeline, command) }
		writes := starts("cat >") || starts("cat <<")
		if !writes && slices.ContainsFunc(quoters, starts) {
			return true
		}
	}
	return false
}

// fromProgramIn reports whether a line starts with the name of one of the script's programs, as in "cat: ".
func fromProgramIn(script, line string) bool {
	name, _, found := strings.Cut(line, ": ")
	return found && hasCode(script, name)
}

// isAboutATest spots the name of a test, and what a test expects.
func isAboutATest(line string) bool {
	first, _, _ := strings.Cut(line, " ")
	return slices.Contains([]string{"✓", "✔", "✕", "✖", "●", "---", "===", "ok", "not", "#", ">"}, first) ||
		hasCode(line, "want", "Expected", "expected", "expect", "assert")
}

func words(line string) []string {
	return strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
}
