package rule

import (
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/permit/script"
)

// Suggest returns the allow rules that, added to the set, would cover a command and others like it;
// outside the sandbox if the call is. It returns none if any would allow whatever a model cares to run.
func (s *Set) Suggest(c Call) (rules []string) {
	const most = 3 // More could not be taken in at a glance.
	family := "Bash"
	if c.Unsandboxed {
		family = "Unsandboxed"
	}
	left, _ := read(c).uncovered(c, s.place.Dir, s.allowedCommands(c.Unsandboxed))
	for _, command := range left {
		pattern := suggestion(command)
		if pattern == "" {
			return nil
		}
		if text := family + "(" + pattern + ")"; !slices.Contains(rules, text) {
			rules = append(rules, text)
		}
		if len(rules) > most {
			return nil
		}
	}
	return rules
}

// Prefix returns what commands must start with for a rule that was suggested, or nothing if it is not of that kind.
func Prefix(suggested string) string {
	_, pattern, _ := strings.Cut(suggested, "(")
	if prefix, ok := strings.CutSuffix(pattern, " *)"); ok {
		return prefix
	}
	return ""
}

// suggestion returns a prefix for a program whose subcommands say what it does,
// and otherwise the command exactly, unless it may run a file of the model's choosing.
func suggestion(c script.Command) string {
	program := c.Program()
	if c.Neutral < len(c.Lead) || !plainWord(c.Words[0]) || strings.Contains(c.Words[0], "/") {
		return ""
	}
	if !among(withSubcommands, program) {
		general := script.Starter(program) || among(generalPrograms, strings.TrimRight(program, "0123456789."))
		exact := strings.Join(c.Words, " ")
		if general || len(exact) > 100 || slices.ContainsFunc(c.Words, func(word string) bool { return !plainWord(word) }) {
			return ""
		}
		return exact
	}
	length := 2
	if len(c.Words) > 1 && (among(withGroups, program) || among(groups, c.Words[1]) && program != "go") {
		length = 3
	}
	if len(c.Words) < length {
		return ""
	}
	for _, word := range c.Words[1:length] {
		runsScript := word == "run" && among("npm pnpm yarn", program)
		if !plainWord(word) || strings.HasPrefix(word, "-") || among(generalSubcommands, word) && !runsScript {
			return ""
		}
	}
	return strings.Join(c.Words[:length], " ") + " *"
}

const (
	withSubcommands = "git npm pnpm yarn bun go cargo rustup uv pip pip3 poetry bundle composer dotnet swift mvn " +
		"gradle make just docker podman kubectl helm terraform tofu brew " + withGroups
	// These programs, and these subcommands of others, have a second level, as in "gh pr create".
	withGroups = "gh glab aws az gcloud"
	groups     = "run compose container image remote stash worktree submodule pip"
	// These run, or arrange to run, whatever they are told.
	generalSubcommands = "run exec x dlx eval shell sh env config alias set foreach bisect rebase filter-branch " +
		"difftool mergetool tool generate api extension workspace workspaces node cp"
	generalPrograms = "python py pypy node nodejs deno tsx ts-node ruby perl php lua rscript java osascript awk gawk " +
		"sed find npx pnpx bunx uvx pipx ssh rm rmdir dd shred mv cp ln chmod chown tee install tar rsync crontab " +
		"cd pushd printf read hash set enable"
)

func among(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

// plainWord reports whether a word means in a pattern just what it says.
func plainWord(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(c rune) bool {
		return c == '*' || safeName(string(c)) != string(c) && !strings.ContainsRune("./:=@+,", c)
	})
}
