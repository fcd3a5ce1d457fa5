package mcpconfig

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/feature/mcp"
	"github.com/deepseek/deepseek/core/sandbox/shell"
)

// A Lookup returns the value of an environment variable, and whether it is set.
type Lookup func(name string) (string, bool)

// reference matches ${NAME}, ${NAME:-default}, ${env:NAME} and ${input:id}. A default may hold one more.
var reference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{(?:env:)?([A-Za-z_]\w*|input:[^}]*)(:-(?:\$\{[^}]*\}|[^}])*)?\}`)
})

// Variables returns the environment variables that a pasted entry may read, in order,
// and those of them that hold its credentials.
func (e Entry) Variables() (all, secret []string) {
	s := e.server()
	x := &expansion{lookup: func(name string) (string, bool) {
		all = append(all, name)
		return "", false
	}}
	x.server(&s)
	slices.Sort(all)
	return slices.Compact(all), x.secretNames
}

// Expand replaces each reference to a variable in a server's settings. dir is the project's.
// It fails if a variable is not set and has no default.
func Expand(s *mcp.Server, dir string, lookup Lookup) error {
	x := &expansion{dir: dir, lookup: lookup}
	x.server(s)
	for _, name := range x.secretNames {
		if value, _ := lookup(name); value != "" {
			s.Secrets = append(s.Secrets, value)
		}
	}
	s.SecretVariables = x.secretNames
	if x.err == nil && s.Command == "" {
		_, x.err = mcp.ParseURL(s.URL)
	}
	return x.err
}

type expansion struct {
	dir    string
	lookup Lookup

	secretNames []string
	err         error // the first
}

// A place is a kind of setting, and how references in it are treated.
type place struct {
	secret bool                   // whatever variable it reads is a credential
	leaves func(name string) bool // of those that are not set, the ones that the server's program expands
}

func (x *expansion) server(s *mcp.Server) {
	program := strings.TrimSuffix(filepath.Base(s.Command), ".exe")
	isShell := slices.Contains([]string{"sh", "bash", "zsh", "dash", "pwsh", "powershell"}, program)
	argument := place{leaves: func(name string) bool {
		_, given := s.Env[name]
		return given || isShell
	}}
	for i, arg := range s.Args {
		s.Args[i] = x.text(arg, argument)
	}
	for _, path := range []*string{&s.Command, &s.Dir} {
		*path = x.text(*path, place{})
		if strings.HasPrefix(*path, "~") {
			*path = fspath.ExpandHome(*path, x.text("${userHome}", place{}))
		}
	}
	s.URL = x.text(s.URL, place{})
	s.OAuth.ClientID = x.text(s.OAuth.ClientID, place{})
	s.OAuth.ClientSecret = x.text(s.OAuth.ClientSecret, place{secret: true})
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		x.member(s.Env, name, place{secret: shell.Private(name)})
	}
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		x.member(s.Headers, name, place{secret: true})
	}
}

// member expands a variable or header. One that only passes on an optional variable is left out without it.
func (x *expansion) member(mapping map[string]string, name string, at place) {
	written := mapping[name]
	mapping[name] = x.text(written, at)
	if mapping[name] == "" && written != "" {
		delete(mapping, name)
	}
}

func (x *expansion) text(written string, at place) string {
	if !strings.Contains(written, "${") {
		return written
	}
	return reference().ReplaceAllStringFunc(written, func(whole string) string {
		parts := reference().FindStringSubmatch(whole)
		name := parts[1]
		fallback, optional := strings.CutPrefix(parts[2], ":-")
		value, set := x.value(name, at)
		switch {
		case value != "" || set && !optional:
			return value
		case optional:
			return x.text(fallback, at)
		case strings.HasPrefix(name, "input:"):
			x.err = cmp.Or(x.err, fmt.Errorf("%s is a question that VS Code asks; write ${A_VARIABLE} instead", whole))
		case at.leaves == nil || !at.leaves(name):
			const unset = "the variable %s is not set; export it, or put it in $DSH_HOME/.env"
			x.err = cmp.Or(x.err, fmt.Errorf(unset, name))
		}
		return whole
	})
}

func (x *expansion) value(name string, at place) (value string, set bool) {
	switch {
	case name == "CLAUDE_PROJECT_DIR" || name == "workspaceFolder" || name == "workspaceRoot":
		return x.dir, true
	case name == "userHome":
		home, err := os.UserHomeDir()
		return home, err == nil
	case strings.HasPrefix(name, "input:"):
		return "", false
	case at.secret || shell.Private(name):
		x.secretNames = append(x.secretNames, name)
	}
	return x.lookup(name)
}
