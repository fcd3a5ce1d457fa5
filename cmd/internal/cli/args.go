package cli

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A commandLine is the arguments, sorted before any front-end is known.
type commandLine struct {
	own   []string // the launcher's flags, from wherever they stood
	rest  []string
	words []int // where in rest the arguments are that belong to no flag
}

// sortArgs needs to know the front-ends' flags only to tell which take a value.
func sortArgs(args []string, own *pflag.FlagSet, others ...*pflag.FlagSet) (line commandLine) {
	known := pflag.NewFlagSet("", pflag.ContinueOnError)
	for _, flags := range append(others, own) {
		known.AddFlagSet(flags)
	}
	args, literal := splitAtDashes(args)
	for len(args) > 0 {
		flag, attached := lookup(known, args[0])
		length := 1
		if flag != nil && !attached && flag.NoOptDefVal == "" {
			length = min(2, len(args))
		}
		if flag != nil && own.Lookup(flag.Name) != nil {
			line.own = append(line.own, args[:length]...)
		} else {
			if flag == nil && !looksLikeFlag(args[0]) {
				line.words = append(line.words, len(line.rest))
			}
			line.rest = append(line.rest, args[:length]...)
		}
		args = args[length:]
	}
	line.rest = append(line.rest, literal...)
	return line
}

// looksLikeFlag tells what may be a mistyped flag from words, such as "- fix it" and "--json is broken".
func looksLikeFlag(arg string) bool {
	name := strings.TrimPrefix(strings.TrimPrefix(arg, "-"), "-")
	if name == arg || name == "" || !unicode.IsLetter(rune(name[0])) {
		return false
	}
	return !strings.ContainsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || r > unicode.MaxASCII })
}

// lookup returns the flag that an argument names, and whether its value is in the same argument.
func lookup(flags *pflag.FlagSet, arg string) (flag *pflag.Flag, attached bool) {
	if long, ok := strings.CutPrefix(arg, "--"); ok {
		name, _, attached := strings.Cut(long, "=")
		return flags.Lookup(name), attached
	}
	if len(arg) < 2 || arg[0] != '-' {
		return nil, false
	}
	flag = flags.ShorthandLookup(arg[1:2])
	// As in "-omy file", but not "-o is ignored".
	valueFollows := flag != nil && flag.NoOptDefVal == "" && strings.TrimSpace(arg[2:min(3, len(arg))]) != ""
	if !valueFollows && !looksLikeFlag(arg) {
		return nil, false
	}
	return flag, len(arg) > 2
}

// shieldTask moves a word that begins with a dash behind "--", with the words
// that follow it, so that it is not parsed as a flag.
func (c *commandLine) shieldTask() {
	dashed := func(at int) bool { return c.rest[at] != "-" && strings.HasPrefix(c.rest[at], "-") }
	from := slices.IndexFunc(c.words, dashed)
	if from < 0 {
		return
	}
	before, literal := splitAtDashes(c.rest)
	var kept, moved []string
	for at, arg := range before {
		if slices.Contains(c.words[from:], at) {
			moved = append(moved, arg)
		} else {
			kept = append(kept, arg)
		}
	}
	c.rest, c.words = slices.Concat(kept, []string{"--"}, moved, literal[min(1, len(literal)):]), c.words[:from]
}

// first returns the first word, which may name a command.
func (c *commandLine) first() string {
	if len(c.words) == 0 {
		return ""
	}
	return c.rest[c.words[0]]
}

func (c *commandLine) begins(words ...string) bool {
	return slices.EqualFunc(c.words[:min(len(words), len(c.words))], words, func(at int, word string) bool { return c.rest[at] == word })
}

// refuseEmpty refuses a flag that was given nothing, as by a variable that is not set.
func refuseEmpty(flag *pflag.Flag) error {
	if flag.Changed && flag.Value.String() == "" {
		return fmt.Errorf("--%s is empty; give it a value, or leave it out", flag.Name)
	}
	return nil
}

func (c *commandLine) withoutFirst() []string {
	return slices.Delete(slices.Clone(c.rest), c.words[0], c.words[0]+1)
}

// dropFirst takes the first word out of the line.
func (c *commandLine) dropFirst() {
	c.rest = c.withoutFirst()
	c.words = c.words[1:]
	for i := range c.words {
		c.words[i]--
	}
}

// splitAtDashes splits before "--", after which nothing is a flag.
func splitAtDashes(args []string) (flags, literal []string) {
	if at := slices.Index(args, "--"); at >= 0 {
		return args[:at], args[at:]
	}
	return args, nil
}

// A completionRequest is a shell's question about the word being typed.
type completionRequest struct{ command, word string }

// cutCompletionRequest returns the finished arguments, and the request if they came with one.
func cutCompletionRequest(args []string) ([]string, *completionRequest) {
	if len(args) == 0 || args[0] != cobra.ShellCompRequestCmd && args[0] != cobra.ShellCompNoDescRequestCmd {
		return args, nil
	}
	last := max(1, len(args)-1)
	return args[1:last], &completionRequest{args[0], strings.Join(args[last:], "")}
}
