package rule

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/permit/script"
)

// A commandPattern is what stands in Bash(…). It is read as a script too, so quotes and spacing do not count.
type commandPattern struct {
	// strict is for allowing, loose for narrowing, and skimmed for narrowing in PowerShell.
	strict, loose, skimmed wildcard
	// compound is set for a pattern that is more than one plain command, such as "curl * | sh".
	// Such a rule narrows wherever a script has that text, and allows only a script that is exactly that.
	compound string
}

func parseCommand(pattern string) (commandPattern, error) {
	// These come with text that is pasted from a page or typed in an input method, and would never match.
	pattern = modern(strings.NewReplacer("\u00A0", " ", "\u3000", " ").Replace(pattern))
	for _, lookalike := range []string{"＊", "：*", " –", " —", " “", " ‘"} {
		if strings.Contains(pattern, lookalike) {
			return commandPattern{}, fmt.Errorf("%q is not what a shell has; type it in ASCII", strings.TrimSpace(lookalike))
		}
	}
	words := strings.Fields(pattern)
	if strings.ContainsAny(pattern, "\"'\\|&;<>()$`\n") {
		var ok bool
		if words, ok = script.Words(pattern); !ok {
			loose := newWildcard("*" + tokens(pattern) + "*")
			return commandPattern{compound: pattern, loose: loose, skimmed: loose}, nil
		}
	}
	loose := strings.Join(words, " ")
	return commandPattern{
		strict: newWildcard(strictly(words)), loose: newWildcard(loose), skimmed: newWildcard(skimmed(loose)),
	}, nil
}

// strictly joins words so that a space within one differs from a space between two.
func strictly(words []string) string {
	whole := make([]string, len(words))
	for i, word := range words {
		whole[i] = strings.ReplaceAll(word, " ", "\x01")
	}
	return strings.Join(whole, " ")
}

// skimmed returns one spelling for all those that PowerShell takes for the same command.
func skimmed(command string) string {
	program, _, _ := strings.Cut(command, " ")
	return script.Alias(strings.ToLower(program)) + strings.ToLower(command[len(program):])
}

// tokens returns a script in lower case, without quotes, and with one space around each word and operator.
func tokens(source string) string {
	var spaced strings.Builder
	for _, c := range strings.ToLower(source) {
		switch {
		case strings.ContainsRune("|&;<>()", c):
			spaced.WriteString(" " + string(c) + " ")
		case c != '"' && c != '\'':
			spaced.WriteRune(c)
		}
	}
	return " " + strings.Join(strings.Fields(spaced.String()), " ") + " "
}

// A reading is a script, made ready for matching.
type reading struct {
	*script.Script
	powerShell bool
	spellings  []string // every way in which a narrowing rule may know one of its commands
	texts      []string // its sources, as [tokens]
}

func read(c Call) *reading {
	r := &reading{powerShell: c.Tool == "pwsh"}
	if r.powerShell {
		r.Script = script.PowerShell(c.Command)
	} else {
		r.Script = script.Bash(c.Command)
	}
	for _, command := range r.Commands {
		args := command.Words[1:]
		r.spell(slices.Concat(command.Lead, command.Words)...)
		r.spell(command.Words...)
		r.spell(slices.Concat([]string{command.Program()}, args)...)
		if command.Program() == "git" {
			r.spell(slices.Concat([]string{"git"}, afterGitOptions(args))...)
		}
	}
	slices.Sort(r.spellings)
	r.spellings = slices.Compact(r.spellings)
	for _, source := range r.Sources {
		r.texts = append(r.texts, tokens(source))
	}
	return r
}

func (r *reading) spell(words ...string) {
	if words[0] != script.Unknown && strings.Contains(words[0], script.Unknown) {
		return // As in $HOME/bin/lint, which is known by its last part.
	}
	spelling := strings.Join(words, " ")
	if r.powerShell {
		spelling = skimmed(spelling)
	}
	r.spellings = append(r.spellings, spelling)
}

// afterGitOptions returns Git's arguments from the subcommand on, so that "git -C api push" is a push.
func afterGitOptions(args []string) []string {
	for len(args) > 1 && strings.HasPrefix(args[0], "-") {
		if slices.Contains([]string{"-C", "-c", "--git-dir", "--work-tree", "--namespace"}, args[0]) {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}

// A certainty says whether a narrowing rule matches.
type certainty int

const (
	no certainty = iota
	maybe
	yes
)

// finds reports whether any command of a script matches. One may match if it has
// an unknown part where the pattern, before its first *, expects particular text.
func (p commandPattern) finds(r *reading) certainty {
	pattern, among := p.loose, r.spellings
	if r.powerShell {
		pattern = p.skimmed
	}
	if p.compound != "" {
		among = r.texts
	}
	if slices.ContainsFunc(among, pattern.matches) {
		return yes
	}
	for _, spelling := range r.spellings {
		known, _, partly := strings.Cut(spelling, script.Unknown)
		if partly && p.compound == "" && (known == "" || leadsTo(known, pattern)) {
			return maybe
		}
	}
	return no
}

// leadsTo reports whether something unknown, after a known start, could complete the head of a pattern.
func leadsTo(known string, pattern wildcard) bool {
	exact := len(pattern.pieces) == 1
	head := pattern.head()
	return len(known) < len(head) && strings.HasPrefix(head, known) || exact && strings.TrimSpace(known) == head
}

// covered reports whether any of some patterns allows a command. Wrappers and assignments
// that are not neutral, such as sudo, must be spelled out in it along with the program.
func covered(c script.Command, patterns []commandPattern) bool {
	for skipped := range c.Neutral + 1 {
		lead := strictly(c.Lead[skipped:])
		whole := strictly(slices.Concat(c.Lead[skipped:], c.Words))
		for _, p := range patterns {
			if p.compound == "" && (lead == "" || len(p.strict.head()) > len(lead)+1) && p.strict.matches(whole) {
				return true
			}
		}
	}
	return false
}

// uncovered returns the commands of a call's script that none of the patterns allows.
// It fails if the script cannot be judged, or leaves the session's directory.
func (r *reading) uncovered(c Call, home string, patterns []commandPattern) (left []script.Command, ok bool) {
	if r.Opaque || !fspath.Within(c.Dir, home) {
		return nil, false
	}
	isWhole := func(p commandPattern) bool { return p.compound != "" && p.compound == strings.TrimSpace(c.Command) }
	if slices.ContainsFunc(patterns, isWhole) {
		return nil, true
	}
	substantial := false
	for _, command := range r.Commands {
		switch {
		case command.Wrapper:
		case covered(command, patterns):
			substantial = true
		case !command.Inert() && !staysIn(home, command):
			substantial = true
			left = append(left, command)
		}
	}
	return left, substantial
}

// staysIn reports whether a command is a cd that cannot lead out of a directory, links aside.
func staysIn(dir string, c script.Command) bool {
	if len(c.Lead) > 0 || len(c.Words) != 2 || c.Words[0] != "cd" {
		return false
	}
	target := c.Words[1]
	if strings.ContainsAny(target, script.Unknown+"~*?[") {
		return false
	}
	if filepath.IsAbs(target) {
		return fspath.Within(filepath.Clean(target), dir)
	}
	return filepath.IsLocal(target) && !strings.HasPrefix(target, "-")
}
