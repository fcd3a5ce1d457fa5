package sandbox

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A gitUse is what a command does to a repository.
type gitUse int

const (
	// leaves writes no Git data, and starts nothing that might.
	leaves gitUse = iota
	// records writes Git's data, and no file that is out of reach.
	records
	// rewrites may change files anywhere in the working tree.
	rewrites
	// unknown may do any of these.
	unknown
)

// unknownWord stands for a word that the shell has yet to expand. No argument holds a NUL.
const unknownWord = "\x00"

// A gitReader judges the commands of a script, in order.
type gitReader struct {
	writable func(path string) bool
	astray   bool // the directory may be one that is not writable
}

// gitUses returns what each command in a Bash script does, when it starts in dir.
func gitUses(script, dir string, writable func(string) bool) (uses []gitUse) {
	const maxBrackets = 10_000 // With many more of them open, the parser would overflow its stack and end the program.
	if strings.Count(script, "(")+strings.Count(script, "[") > maxBrackets {
		return []gitUse{unknown}
	}
	parsed, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return []gitUse{unknown}
	}
	r := &gitReader{writable: writable, astray: !writable(dir)}
	for node := range syntax.Preorder(parsed) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			var words []string
			for _, word := range call.Args {
				words = append(words, literal(word.Parts))
			}
			uses = append(uses, r.command(words[0], words[1:]))
		}
	}
	return uses
}

// literal returns a word without its quotes.
func literal(parts []syntax.WordPart) (word string) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word += part.Value
		case *syntax.SglQuoted:
			word += part.Value
		case *syntax.DblQuoted:
			word += literal(part.Parts)
		default:
			word += unknownWord
		}
	}
	return word
}

func (r *gitReader) command(program string, args []string) gitUse {
	switch program {
	case "git", "/usr/bin/git":
		return r.git(args)
	case "cd":
		r.astray = r.astray || len(args) != 1 || args[0] == "-" || !r.inReach(args)
		return leaves
	case ":", "[", "basename", "cat", "cut", "date", "diff", "dirname", "echo", "exit", "false", "grep", "head", "ls",
		"printf", "pwd", "set", "sleep", "sort", "tail", "test", "tr", "true", "uniq", "wc", "which":
		return leaves
	case "cp", "mkdir", "mv", "rm", "sed", "tee", "touch":
		if r.inReach(args) {
			return leaves
		}
	}
	return unknown
}

// git has a copy of the reader, since -C changes the directory for one command.
func (r gitReader) git(args []string) gitUse {
	for len(args) > 1 && strings.HasPrefix(args[0], "-") {
		switch args[0] {
		case "-C":
			r.astray = !r.inReach(args[1:2])
			args = args[2:]
		case "-c":
			args = args[2:]
		case "-P", "--no-pager", "--no-optional-locks":
			args = args[1:]
		default:
			return unknown
		}
	}
	if len(args) == 0 {
		return leaves
	}
	return r.subcommand(args[0], slices.DeleteFunc(args[1:], func(arg string) bool { return arg == "-q" }))
}

func (r *gitReader) subcommand(name string, args []string) gitUse {
	begins := func(words ...string) bool { return len(args) > 0 && slices.Contains(words, args[0]) }
	var whole bool
	switch name {
	case "blame", "cat-file", "check-ignore", "config", "describe", "diff", "diff-index", "diff-tree", "for-each-ref",
		"grep", "log", "ls-files", "ls-remote", "ls-tree", "merge-base", "reflog", "remote", "rev-list", "rev-parse",
		"shortlog", "show", "show-ref", "status", "symbolic-ref":
		return leaves
	case "add", "branch", "commit", "fetch", "gc", "notes", "push", "tag", "update-index":
		return records
	case "stash":
		if begins("list", "show") {
			return leaves
		}
	case "mv", "restore", "rm":
		onlyIndex := name != "mv" && begins("--staged", "--cached") && !slices.ContainsFunc(args[1:], mayResetFiles)
		whole = onlyIndex || r.inReach(args)
	case "reset":
		whole = !slices.ContainsFunc(args, mayResetFiles)
	case "checkout", "switch":
		creates := begins("-b", "-B", "-c", "-C", "-qb", "-qc", "--create")
		newBranch := creates && len(args) == 2 && !strings.Contains(args[1], unknownWord)
		paths := args[slices.Index(args, "--")+1:]
		namesPaths := name == "checkout" && (begins(".") || 0 < len(paths) && len(paths) < len(args))
		whole = newBranch || namesPaths && r.inReach(paths)
	case "am", "bisect", "cherry-pick", "merge", "pull", "rebase", "revert":
	default:
		return unknown
	}
	if whole {
		return records
	}
	return rewrites
}

// mayResetFiles reports whether an argument of git reset or restore could have it change more than HEAD and the index.
func mayResetFiles(arg string) bool {
	harmless := !strings.HasPrefix(arg, "-") || slices.Contains([]string{"--", "--soft", "--mixed", "--quiet"}, arg)
	return !harmless || strings.Contains(arg, unknownWord)
}

// inReach reports whether every path among some arguments is sure to be writable.
func (r *gitReader) inReach(args []string) bool {
	return !slices.ContainsFunc(args, func(arg string) bool {
		switch {
		case strings.ContainsAny(arg, unknownWord+`{\`), strings.HasPrefix(arg, "--pathspec"):
			return true
		case strings.HasPrefix(arg, ":"), strings.HasPrefix(arg, "~"): // the repository's top, and the home
			return true
		case filepath.IsAbs(arg):
			return !r.writable(filepath.Clean(arg))
		}
		return r.astray || !filepath.IsLocal(arg)
	})
}
