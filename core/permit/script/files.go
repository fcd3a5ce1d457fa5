package script

import (
	"path"
	"slices"
	"strings"
)

// A File is one that a script names.
type File struct {
	// Path is slashed. It is absolute, or starts with ~, or is seen from where the script starts.
	Path    string
	Changed bool // and not only read
}

// name notes a file, if it can be told which.
func (s *Script) name(file string, changed bool) {
	if file = s.locate(file); !isUnknown(file) {
		s.Files = append(s.Files, File{file, changed})
	}
}

func (s *Script) locate(file string) string {
	const longest = 4096 // No system takes more, and a run of cd must not add up without end.
	switch {
	case isUnknown(file) || len(s.dir)+len(file) > longest:
		return Unknown
	case path.IsAbs(file) || strings.HasPrefix(file, "~"):
		return file
	case isUnknown(s.dir):
		return Unknown
	}
	return path.Join(s.dir, file)
}

// operands notes the files in the arguments of the programs that people and models use on files.
func (s *Script) operands(program string, args []string) {
	const (
		readers = "cat head tail less more nl tac od xxd hexdump strings base64 cut sort uniq diff cmp bat source ."
		// These take a pattern or a program first.
		searchers = "grep egrep fgrep rg sed awk jq yq"
		changers  = "rm rmdir mv tee touch truncate shred unlink mkdir"
	)
	files := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	changedFrom := len(files)
	switch {
	case program == "cd" && len(files) == 1:
		s.dir = s.locate(files[0])
		return
	case len(files) == 0:
		return
	case listed(searchers, program):
		files = files[1:]
		if program == "sed" && slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-i") }) {
			changedFrom = 0
		}
	case listed(changers, program):
		changedFrom = 0
	case program == "cp":
		changedFrom = len(files) - 1
	case !listed(readers, program):
		return
	}
	for i, file := range files {
		s.name(file, i >= changedFrom)
	}
}

// Inert reports whether a command can only pass text along, as in "| tail -n 5". It opens no file.
func (c Command) Inert() bool {
	args := c.Words[1:]
	listsFiles := func(arg string) bool { return strings.Contains(arg, "/") && strings.ContainsAny(arg, "*?[") }
	if c.Neutral < len(c.Lead) || slices.ContainsFunc(args, isUnknown) || slices.ContainsFunc(args, listsFiles) {
		return false
	}
	switch c.Words[0] {
	case "echo", "true", "false", "pwd", "sleep":
		return true
	case "cat", "head", "tail", "wc":
		return !slices.ContainsFunc(args, func(arg string) bool {
			number := strings.TrimLeft(arg, "+0123456789") == ""
			return !number && (!strings.HasPrefix(arg, "-") || strings.Trim(arg, "-+0123456789nclw") != "")
		})
	}
	return false
}
