// Package project reads the files with which a repository configures an agent. Each reader takes only
// the keys that a project may set, sorts them into what narrows and what needs trust, and names the rest.
package project

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/feature/trust"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/permit/rule"
	"github.com/deepseek/deepseek/core/sandbox/proxy"
	"github.com/deepseek/deepseek/profiles/config"
	"github.com/deepseek/deepseek/profiles/home"
)

// Limits on what is read before any trust.
const (
	maxFileSize = 1 << 20
	maxRules    = 5000
	maxInFolder = 64
)

// The reasons that several formats share.
const (
	noEndpoint    = "only your own settings choose an endpoint, a model or a key"
	noSuchSetting = "there is no such setting here"
	noWideMode    = "only a narrower mode is taken from this file"
	wrongType     = "it has the wrong type; correct it"
)

// A Reader reads projects for one user.
type Reader struct {
	Home *home.Home
	// IsKey reports whether a variable holds a key of the models', which no project may send anywhere.
	IsKey func(variable string) bool
	// Secrets names the variables that hooks do not inherit.
	Secrets func() []string
}

// A format is one kind of file.
type format struct {
	name string
	read func(f *file, content string) error
}

// formats are in the order in which they count.
func formats() []format {
	return []format{
		{".dsh/settings.yaml", (*file).readOurSettings},
		{".claude/settings.local.json", (*file).readClaudeSettings},
		{".claude/settings.json", (*file).readClaudeSettings},
		{".mcp.json", (*file).readServers},
		{".codex/hooks.json", (*file).readCodexHooks},
		{".codex/config.toml", (*file).readCodexConfig},
		{".codex/rules/*.rules", (*file).readCodexRules},
	}
}

// A file is one that is being read.
type file struct {
	Own
	Reader
	dir string // the directory that it configures, unless it is the user's own
	// serversOff has, by name, the servers that files before it turn off, and which file does.
	serversOff map[string]string
}

// Read returns the configuration of each directory from dir up to its project's root.
func (r Reader) Read(dir string) trust.Project {
	p := trust.Project{Root: fspath.ProjectBounds(dir, r.Home.User)}
	serversOff := map[string]string{}
	for ; ; dir = filepath.Dir(dir) {
		blank := &file{Reader: r, dir: dir, serversOff: serversOff}
		atHome, holdsOurs := same(dir, r.Home.User), same(filepath.Join(dir, ".dsh"), r.Home.Dir)
		for _, format := range formats() {
			// The folders in the user's home are the user's own, or another program's.
			if folder, _, nested := strings.Cut(format.name, "/"); nested && atHome || folder == ".dsh" && holdsOurs {
				continue
			}
			place, paths := format.find(dir)
			p.Places = append(p.Places, place)
			p.Files = append(p.Files, blank.readEach(paths, format, p.Root)...)
		}
		if dir == p.Root {
			return p
		}
	}
}

// find returns the files of a format that configure a directory, and the file or folder that it looked for.
func (f format) find(dir string) (place string, paths []string) {
	place = filepath.Join(dir, f.name)
	if strings.Contains(f.name, "*") {
		return filepath.Dir(place), Matching(filepath.Dir(place), filepath.Base(place))
	}
	if _, err := os.Lstat(place); config.Absent(err) {
		return place, nil
	}
	return place, []string{place}
}

// Matching returns the paths in a folder, which need not exist, whose names fit a pattern and are not hidden.
func Matching(dir, pattern string) (paths []string) {
	names, _ := fs.Glob(os.DirFS(dir), pattern) // Only a bad pattern is an error.
	for _, name := range names {
		if !strings.HasPrefix(name, ".") {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

func same(a, b string) bool {
	first, _ := os.Stat(a) // What is not there is the same as nothing.
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// readEach reads each of some files into a copy of a blank one.
func (f *file) readEach(paths []string, format format, root string) (files []*trust.File) {
	for i, path := range paths[:min(len(paths), maxInFolder+1)] {
		one := *f
		one.Path = path
		if i == maxInFolder {
			one.refuse("this file and those after it", fmt.Sprintf("a folder may have %d at most", maxInFolder))
		} else {
			one.read(format, root)
		}
		files = append(files, &one.File)
	}
	return files
}

func (f *file) read(format format, root string) {
	var content string
	target, err := filepath.EvalSymlinks(f.Path)
	if err == nil && !fspath.Within(target, root) {
		err = core.ErrOutsideProject
	}
	if err == nil {
		content, err = text.ReadRegular(target, maxFileSize)
	}
	f.parse(format, content, err)
	f.Seal(root)
}

// parse fills the file from its content, unless that could not be read.
func (f *file) parse(format format, content string, unreadable error) {
	err := cmp.Or(text.Cause(unreadable), text.Intact(content))
	if err == nil && strings.TrimSpace(content) != "" {
		err = format.read(f, content)
	}
	if f.full() {
		err = fmt.Errorf("it reaches the limit of %d rules, hosts, hooks or mistakes", maxRules)
	}
	if err != nil {
		f.Own = Own{File: trust.File{Path: f.Path, Broken: true}}
		f.refuse("the whole file", err.Error())
	}
}

func (f *file) full() bool { return max(len(f.Rules), len(f.Grant.Lines), len(f.LeftOut)) >= maxRules }

// omit names what has no effect.
func (f *file) omit(what, why string) {
	f.LeftOut = append(f.LeftOut, trust.Omission{What: what, Why: why})
}

// refuse is omit for what the user must hear of at once.
func (f *file) refuse(what, why string) {
	f.LeftOut = append(f.LeftOut, trust.Omission{What: what, Why: why, Grave: true})
}

func (f *file) origin() rule.Origin { return rule.Origin{File: f.Path, Project: f.dir} }

// addRule puts a rule in its half of the file. One that is not understood costs no other.
func (f *file) addRule(effect rule.Effect, written string) {
	if f.full() {
		return
	}
	r, err := rule.Parse(effect, written, f.origin())
	switch {
	case err != nil && effect == rule.Allow:
		f.omit("a rule to allow", err.Error())
	case err != nil:
		f.refuse("a rule to "+string(effect), err.Error())
	case effect == rule.Allow:
		f.Grant.Rules = append(f.Grant.Rules, r)
		f.Grant.Lines = append(f.Grant.Lines, "allow "+r.Text)
	default:
		f.Rules = append(f.Rules, r)
	}
}

func (f *file) addHost(written string) {
	host, err := proxy.Parse(written)
	if err != nil {
		f.omit("a host", err.Error())
		return
	}
	f.Grant.Hosts = append(f.Grant.Hosts, permit.GrantedHost{Host: host, Origin: f.Path})
	f.Grant.Lines = append(f.Grant.Lines, "let commands reach "+host.String())
}

// listed reports whether a name is among those of a list with spaces between them.
func listed(names, name string) bool { return slices.Contains(strings.Fields(names), name) }
