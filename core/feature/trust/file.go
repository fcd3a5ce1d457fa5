// Package trust puts a project's own configuration in force. What narrows applies at once. What runs or
// widens waits until the user has trusted exactly that, with the scripts of the project that it names.
package trust

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/feature/hook"
	"github.com/deepseek/deepseek/core/feature/mcp"
	"github.com/deepseek/deepseek/core/feature/secret"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/permit/rule"
)

// A Project is what a directory's files of configuration came to when they were read.
type Project struct {
	Root   string
	Places []string // where such files are looked for, whether or not they are there
	Files  []*File  // the nearest first
}

// A File is one of a project's, in two halves. It does not change once it has been sealed.
type File struct {
	Path string

	// Rules deny or ask, and Mode is a narrow one for new sessions. They need no trust.
	Rules []*rule.Rule
	Mode  string
	// ModeNeedsPerson is set if Mode is a preference of those who answer its questions, and no limit on a script.
	ModeNeedsPerson bool
	// Grant does.
	Grant Grant

	LeftOut []Omission
	// Broken is set if it, or its hooks, cannot be read. LeftOut says why.
	Broken bool

	root    string
	scripts scripts
	digest  string // empty if it has nothing to trust
}

// A Grant is the half of a file that runs or widens.
type Grant struct {
	Hooks   *hook.Config
	Servers []mcp.Server
	Rules   []*rule.Rule
	Hosts   []permit.GrantedHost

	// Lines say all of it, exactly and wherever the project lies. They are what is shown, and what is trusted.
	Lines []string
	// Programs are all that it starts.
	Programs []Program
}

// onlyForAskEdits reports whether it allows only what no other mode asks about, as most settings.local.json do.
func (g Grant) onlyForAskEdits() bool {
	return g.Hooks == nil && g.Servers == nil && g.Hosts == nil && !slices.ContainsFunc(g.Rules, (*rule.Rule).ReachesOut)
}

// A Program is the texts, such as a command and its variables, that may name a script, and where it starts.
type Program struct {
	Dir   string
	Texts []string
}

// An Omission is something in a file that has no effect here.
type Omission struct {
	What, Why string
	// Grave is set if it may have been meant to restrict the agent, or needs mending. The user is told unasked.
	Grave bool
}

func (o Omission) String() string { return strings.TrimPrefix(o.What+": "+o.Why, ": ") }

// Seal reads the scripts that the file names in the project at root, and adds it all up.
func (f *File) Seal(root string) {
	f.root = root
	if f.Grant.Lines == nil {
		return
	}
	var err error
	if f.scripts, err = findScripts(root, f.Grant.Programs); err != nil {
		f.Grant = Grant{}
		f.Broken = true
		f.LeftOut = append(f.LeftOut, Omission{"all that it runs or allows", err.Error(), true})
		return
	}
	whole := fmt.Sprintf("%q %q %q", f.Name(), f.Grant.Lines, f.scripts.sums) // A map is printed in order.
	f.digest = fmt.Sprintf("%x", sha256.Sum256([]byte(whole)))
	if f.Grant.Hooks != nil {
		f.Grant.Hooks.Check = f.check
	}
	for i := range f.Grant.Servers {
		f.Grant.Servers[i].Check = f.check
	}
}

// Name returns the file's path in its project.
func (f *File) Name() string { return fspath.Relative(f.root, f.Path) }

// NeedsTrust reports whether anything in the file runs or widens.
func (f *File) NeedsTrust() bool { return f.digest != "" }

// check returns an error unless the scripts are still those that were sealed.
func (f *File) check() error {
	now, err := findScripts(f.root, f.Grant.Programs)
	if err != nil {
		return err
	}
	for _, sums := range []map[string]string{f.scripts.sums, now.sums} {
		for _, name := range slices.Sorted(maps.Keys(sums)) {
			if now.sums[name] != f.scripts.sums[name] {
				return fmt.Errorf("%s has changed since it was trusted; run deepseek trust, or put it back", name)
			}
		}
	}
	return nil
}

// Describe lays out all that trusting some files would run and allow, as text that is safe to show.
func Describe(files []*File) (lines []string) {
	runs := false
	for _, f := range files {
		lines = append(lines, Exactly(f.Name()))
		for _, line := range f.Grant.Lines {
			lines = append(lines, "  "+Exactly(secret.Mask(line)))
		}
		if found := f.scripts.found(); len(found) > 0 {
			lines = append(lines, "  the scripts, as they are now: "+Exactly(strings.Join(found, ", ")))
		}
		runs = runs || f.Grant.Programs != nil
	}
	if runs {
		lines = append(lines, "Hooks and servers run outside the sandbox, and may run other files of the project.")
	}
	return lines
}

// Exactly spells out whatever could hide part of a line, or pass for the start of another.
func Exactly(line string) string {
	var shown strings.Builder
	for _, c := range line {
		if unicode.IsPrint(c) {
			shown.WriteRune(c)
		} else {
			shown.WriteString(strings.Trim(strconv.QuoteRune(c), "'"))
		}
	}
	return shown.String()
}
