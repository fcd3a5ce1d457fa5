// Package script tells, without running it, which commands a shell script holds and which files they name.
// It is for rules about commands: it does not look into the programs and script files that those start.
package script

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Unknown stands, in a word, for text that only running the script would give. No argument holds a NUL.
const Unknown = "\x00"

// Past these limits a script, or the rest of it, counts as one unknown command.
const (
	maxBytes = 256 << 10
	// The parser takes some 5 KB of stack for each bracket that is open, and has no limit of its own.
	maxBrackets = 10_000
	maxDepth    = 8  // of wrappers, and of scripts within scripts
	maxLead     = 64 // words before a command
)

// A Script is what a piece of shell would run.
type Script struct {
	// Commands are those of every list, pipeline, substitution, function and compound, in order.
	// One that starts another, as timeout does, is followed by that one.
	Commands []Command
	// Files are those that redirections and well-known programs name.
	Files []File
	// Sources are the script's own text, and that of the scripts in it.
	Sources []string
	// Opaque is set if it does more than Commands say, as by setting a variable or redirecting to a file.
	Opaque bool

	dir string // where the last cd led
}

// A Command is a program and its arguments, without their quotes.
type Command struct {
	// Lead is what comes before them: assignments, and wrappers with their options.
	Lead, Words []string
	// Neutral counts the first words of Lead, which change neither what runs nor its rights.
	Neutral int
	// Wrapper is set if all that it does is to start the commands that follow.
	Wrapper bool
}

// Program returns the name of the program, without its directory, in lower case.
func (c Command) Program() string {
	return strings.TrimSuffix(strings.ToLower(path.Base(c.Words[0])), ".exe")
}

// Bash reads a script in that dialect.
func Bash(source string) *Script {
	s := &Script{}
	s.read(source, 0)
	return s
}

func (s *Script) read(source string, depth int) {
	if len(source) > maxBytes || depth > maxDepth || strings.Count(source, "(")+strings.Count(source, "[") > maxBrackets {
		s.unknown()
		return
	}
	if strings.Contains(source, Unknown) { // What a variable holds would be read as code.
		s.Opaque = true
		source = strings.ReplaceAll(source, Unknown, "${_}")
	}
	parsed, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil { // Bash would still run the lines before the mistake.
		s.skim(source)
		s.unknown()
		return
	}
	s.Sources = append(s.Sources, source)
	syntax.Walk(parsed, func(node syntax.Node) bool {
		if statement, ok := node.(*syntax.Stmt); ok {
			s.statement(statement, depth)
		}
		s.Opaque = s.Opaque || !plain(node)
		return true
	})
}

// unknown adds a command that could be anything.
func (s *Script) unknown() {
	s.Commands = append(s.Commands, Command{Words: []string{Unknown}})
	s.Opaque = true
}

// plain reports whether a piece of syntax can do nothing but run the commands that are written in it.
// The others can set variables, such as PATH, or evaluate one as code.
func plain(node syntax.Node) bool {
	switch node := node.(type) {
	case nil, *syntax.File, *syntax.Stmt, *syntax.BinaryCmd, *syntax.Subshell, *syntax.Block, *syntax.IfClause,
		*syntax.WhileClause, *syntax.TimeClause, *syntax.Redirect, *syntax.Word, *syntax.Lit, *syntax.SglQuoted,
		*syntax.DblQuoted, *syntax.CmdSubst, *syntax.ProcSubst:
		return true
	case *syntax.CallExpr:
		return len(node.Args) > 0
	case *syntax.Assign:
		return node.Index == nil && !node.Append
	case *syntax.ParamExp:
		return !node.Excl && node.Index == nil && node.Slice == nil && node.Exp == nil
	}
	return false
}

func (s *Script) statement(statement *syntax.Stmt, depth int) {
	input := Unknown
	for _, redirect := range statement.Redirs {
		switch redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			input = document(redirect.Hdoc)
		case syntax.WordHdoc:
			input = unquote(redirect.Word)
		default:
			s.redirect(redirect)
		}
	}
	var command Command
	switch written := statement.Cmd.(type) {
	case *syntax.CallExpr:
		for _, assign := range written.Assigns {
			if len(written.Args) > 0 {
				command.assign(assign.Name.Value + "=" + unquote(assign.Value))
			}
		}
		for _, word := range written.Args {
			command.Words = append(command.Words, unquote(word))
		}
	case *syntax.DeclClause:
		command.Words = declaration(written)
	}
	s.add(command, input, depth)
}

// redirect notes the file that a redirection opens, if it opens one.
func (s *Script) redirect(redirect *syntax.Redirect) {
	target := unquote(redirect.Word)
	copies := redirect.Op == syntax.DplIn || redirect.Op == syntax.DplOut
	if redirect.N != nil && strings.HasPrefix(redirect.N.Value, "{") { // {name}>… sets a variable.
		s.Opaque = true
	}
	if target == "/dev/null" || copies && strings.Trim(target, "0123456789-") == "" {
		return
	}
	s.Opaque = true
	s.name(target, redirect.Op != syntax.RdrIn)
}

// add notes a command, and those that it starts. Input is its standard input.
func (s *Script) add(c Command, input string, depth int) {
	if len(c.Words) == 0 {
		return
	}
	program := c.Program()
	computed := strings.ContainsAny(program, Unknown+"*?[") && program != "["
	if computed || depth > maxDepth || len(c.Lead) > maxLead {
		s.unknown()
		return
	}
	if strings.Contains(c.Words[0], Unknown) {
		s.Opaque = true
	}
	at := len(s.Commands)
	s.Commands = append(s.Commands, c)
	s.operands(program, c.Words[1:])
	if s.unwrap(c, input, depth+1) && len(s.Commands) > at+1 {
		s.Commands[at].Wrapper = true
	}
}

// lead adds words to those before a command.
func (c *Command) lead(neutral bool, words ...string) {
	if len(c.Lead) > maxLead {
		return // It counts as unknown already.
	}
	if neutral && c.Neutral == len(c.Lead) {
		c.Neutral += len(words)
	}
	c.Lead = slices.Concat(c.Lead, words)
}

// assign adds NAME=value to what comes before a command.
func (c *Command) assign(assignment string) {
	const cosmetic = "CI NO_COLOR FORCE_COLOR CLICOLOR TERM COLUMNS LANG LC_ALL TZ NODE_ENV RUST_BACKTRACE RUST_LOG " +
		"PYTHONUNBUFFERED CGO_ENABLED GOOS GOARCH GIT_TERMINAL_PROMPT"
	name, _, _ := strings.Cut(assignment, "=")
	c.lead(listed(cosmetic, name) && !strings.Contains(assignment, Unknown), assignment)
}

// listed reports whether a word is among those of a list with spaces between them.
func listed(list, word string) bool {
	return !strings.Contains(word, " ") && strings.Contains(" "+list+" ", " "+word+" ")
}
