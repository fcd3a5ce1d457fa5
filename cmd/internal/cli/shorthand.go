package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/term"

	"github.com/deepseek/deepseek/profiles"
)

// atTerminal reports whether the chat could open.
func atTerminal() bool { return term.IsTerminal(os.Stdin.Fd()) && term.IsTerminal(os.Stdout.Fd()) }

// takeProfile makes a profile's name at the start of the line short for --profile, as Harness does.
//
// Where the chat could open, the name may instead be the first word of a task for it, as in
// "deepseek headless chrome crashes". It is, unless the program is dsh and the profile takes a task
// itself. If that task is loose words, which could still be such a sentence, a warning is returned.
func (l *launcher) takeProfile(line *commandLine, couldChat bool) (warning string) {
	name := line.first()
	isCommand := name == "exec" || name == "help" || l.utilities()[name] != nil
	if l.profileName != "" || name == "" || line.words[0] != 0 || isCommand {
		return ""
	}
	if !slices.Contains(profiles.Names(), name) {
		return ""
	}
	// The flags of the browser app are not known here, so their values look like words.
	isFlagged := name == profiles.Browser && len(line.rest) > 1 && looksLikeFlag(line.rest[1])
	if couldChat && len(line.words) > 1 && !isFlagged {
		taskless := []string{profiles.Browser, profiles.SDK, profiles.SDKMinimal, profiles.ACP, profiles.ACPEditor}
		if l.program != "dsh" || slices.Contains(taskless, name) {
			return ""
		}
		if isOneWord(line.rest[line.words[1]]) {
			const advice = "%q chose that profile; if it is the task's first word, put -- before it"
			warning = fmt.Sprintf(advice, name)
		}
	}
	l.profileName = name
	line.dropFirst()
	return warning
}

// isOneWord tells a word from a whole task, which in Chinese has no spaces either.
func isOneWord(arg string) bool {
	ofATask := func(r rune) bool { return unicode.IsSpace(r) || r > unicode.MaxASCII }
	return arg != "-" && !strings.ContainsFunc(arg, ofATask)
}
