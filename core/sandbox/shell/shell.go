// Package shell is the one process runner. Commands are started by a
// supervisor: a long-lived copy of this program, which may be confined. A
// command then costs a plain spawn, and when the supervisor's owner goes, even
// by SIGKILL, everything that it started goes too.
package shell

import (
	"io"
	"slices"
	"strings"
	"time"
)

// DefaultGrace is how long a stopped command has between SIGTERM and SIGKILL.
const DefaultGrace = 3 * time.Second

// A Command is a program to run.
type Command struct {
	Path string
	Args []string // including the program's name
	// Script is what Args has a shell run, if it does. The sandbox may read it.
	Script string
	Dir    string
	Env    []string
	Grace  time.Duration // 0 means DefaultGrace
	// Linger makes the command last while any process of its session does. Windows ignores it.
	Linger bool

	// Stdin is copied to the command until either ends; nil is empty. Run does
	// not wait for a read that blocks.
	Stdin io.Reader
	// Each writer is called from a goroutine of its own, and not after Run returns.
	Stdout, Stderr io.Writer
	// With a Terminal, Stdout gets all that is printed, and Stdin and Stderr are not used.
	Terminal *Terminal
	// So it is with a Console, which is also the command's input.
	Console *Console

	renews *Terminal
}

// An Exit is how a command ended.
type Exit struct {
	Code    int
	Signal  string // the name of the signal that killed it, if one did
	Stopped bool   // it was told to stop, however it then ended
	// Survivors says that its process group still has members. Windows never does.
	Survivors bool
}

// Environment is [Inherited], and tells tools that nobody is watching.
func Environment(env, secret []string, set ...string) []string {
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasSuffix(name, "PAGER")
	})
	return Inherited(env, secret, slices.Concat([]string{
		"TERM=dumb", "NO_COLOR=1", "PAGER=cat", "GIT_PAGER=cat", "GIT_EDITOR=true", "GIT_TERMINAL_PROMPT=0",
		"EDITOR=true", "VISUAL=true", "DSH_SHELL=1",
	}, set)...)
}

// Inherited returns what a command inherits of env, with the variables in set on top.
// It drops whatever looks like a credential, the names in secret, and this program's own settings.
func Inherited(env, secret []string, set ...string) []string {
	kept := slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		overridden := slices.ContainsFunc(set, func(other string) bool { return strings.HasPrefix(other, name+"=") })
		named := slices.ContainsFunc(secret, func(other string) bool { return strings.EqualFold(other, name) }) // as Windows would
		return overridden || named || Private(name)
	})
	if slices.ContainsFunc(kept, carriesGitCredential) {
		kept = slices.DeleteFunc(kept, func(entry string) bool { return strings.HasPrefix(entry, "GIT_CONFIG_") })
	}
	return append(kept, set...)
}

// Private reports whether a variable is kept from commands for its name alone.
func Private(name string) bool {
	name = strings.ToUpper(name)
	if strings.HasPrefix(name, "GIT_CONFIG_KEY_") { // Git fails if one of a pair is missing.
		return false
	}
	return strings.HasPrefix(name, "DSH_") ||
		slices.ContainsFunc([]string{"KEY", "PASSWORD", "SECRET", "TOKEN"}, func(word string) bool { return strings.Contains(name, word) })
}

// carriesGitCredential spots the Git settings through which CI systems pass a token.
func carriesGitCredential(entry string) bool {
	lower := strings.ToLower(entry)
	return strings.HasPrefix(lower, "git_config_key_") && (strings.HasSuffix(lower, "extraheader") || strings.Contains(lower, "@"))
}
