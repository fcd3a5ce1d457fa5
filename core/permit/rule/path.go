package rule

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/walk"
)

// An anchor is where a path pattern starts.
type anchor int

const (
	atSession anchor = iota // path, or ./path
	atProject               // /path
	atHome                  // ~/path
	atRoot                  // //path
)

// A pathPattern is what stands in Read(…) or Edit(…). As in a .gitignore, it covers all beneath what it matches.
type pathPattern struct {
	anchor anchor
	// literal is its first names, and glob the rest from the first name that has a special character.
	literal, glob string
	// exception is set by a leading !. It takes paths out of the rules before it in the same list.
	exception bool
}

func parsePath(written string, effect Effect, project string) (p pathPattern, err error) {
	written, p.exception = strings.CutPrefix(written, "!")
	written = strings.TrimSuffix(written, ":*") // People carry that over from commands.
	pattern := strings.TrimSuffix(written, "/")
	switch first, rest, nested := strings.Cut(pattern, "/"); {
	case p.exception && effect == Allow:
		return p, errors.New("only ask and deny rules can have a ! before the path")
	case written == "" || !walk.ValidGlob(written):
		return p, errors.New(`the path is not a glob; put \ before a [ or { that is part of a name`)
	case len(first) > 1 && first[1] == ':' || backslashSeparates(written):
		return p, errors.New(`write a path with slashes, and C:\Users as //c/Users`)
	case strings.HasPrefix(first, "$") || strings.HasPrefix(first, "%"):
		return p, errors.New("variables are not expanded; start the path with ~/, ./ or //")
	case strings.HasPrefix(written, "//"):
		p.anchor = atRoot
	case first == "" && project == "":
		return p, fmt.Errorf("one slash means the top of a project, and this file is not a project's; "+
			"write /%s for the absolute path, or .%[1]s for one in the session's directory", written)
	case first == "":
		p.anchor = atProject
	case first == "~":
		p.anchor, pattern = atHome, rest
	case first == "." || first == "..":
	case !nested || rest == "**" && effect != Allow:
		pattern = "**/" + pattern
	}

	names := strings.Split(pattern, "/")
	for len(names) > 0 && names[len(names)-1] == "**" {
		names = names[:len(names)-1]
	}
	special := slices.IndexFunc(names, func(name string) bool { return strings.ContainsAny(name, `*?[{\`) })
	if special < 0 {
		special = len(names)
	}
	p.literal, p.glob = path.Join(names[:special]...), path.Join(names[special:]...)
	return p, nil
}

// backslashSeparates reports whether a pattern has a backslash that escapes nothing, as in a Windows path.
func backslashSeparates(pattern string) bool {
	for _, after := range strings.Split(strings.ReplaceAll(pattern, `\\`, ""), `\`)[1:] {
		if after == "" || strings.HasPrefix(after, "**") || !strings.Contains(`*?[]{}()!#$ `, after[:1]) {
			return true
		}
	}
	return false
}

// An area is a path pattern in one place.
type area struct {
	rule *Rule
	// dir holds all that it matches, and top is that as [spell] has it.
	dir, top string
	glob     *walk.Glob // nil for dir itself
	// depth is how many names below dir a match lies, or 0 if that can be any number.
	depth      int
	exceptions []area
}

// areas returns where a rule's pattern applies in a session.
func (p pathPattern) areas(r *Rule, place Place) (areas []area) {
	starts := []string{place.Dir}
	switch p.anchor {
	case atSession:
		if r.Effect != Allow && r.Origin.Project != "" { // A project stays protected from a session in a subfolder.
			starts = append(starts, r.Origin.Project)
		}
	case atProject:
		starts[0] = r.Origin.Project
	case atHome:
		starts[0] = place.Home
	case atRoot:
		starts[0], p.literal = root(runtime.GOOS, p.literal)
	}
	var dirs []string
	for _, start := range starts {
		dir := filepath.Join(start, p.literal)
		// A link within the pattern may be the agent's doing, so it is followed only to narrow.
		resolved, err := fspath.Resolve(dir)
		if r.Effect == Allow {
			resolved, err = fspath.Resolve(start)
			resolved = filepath.Join(resolved, p.literal)
		}
		dirs = append(dirs, place.twins(dir, p.glob)...)
		if err == nil {
			dirs = append(dirs, place.twins(resolved, p.glob)...)
		}
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		a := area{rule: r, dir: dir, top: strings.TrimSuffix(spell(dir, r.Effect), "/")}
		if p.glob != "" {
			a.glob = new(walk.NewGlob(foldedGlob(p.glob, r.Effect)))
		}
		if !strings.Contains(p.glob, "**") {
			a.depth = strings.Count(p.glob, "/") + 1
		}
		areas = append(areas, a)
	}
	return areas
}

// root splits an absolute pattern's first names into the top of a file system and the rest. On Windows //c/ is C:\.
func root(goos, literal string) (top, rest string) {
	drive, rest, _ := strings.Cut(literal, "/")
	if goos == "windows" && len(drive) == 1 {
		return drive + `:\`, rest
	}
	return string(filepath.Separator), literal
}

// spell returns a path as rules with some effect compare it: slashed, with C:\ as /C/.
func spell(path string, effect Effect) string {
	if volume := filepath.VolumeName(path); len(volume) == 2 {
		path = "/" + strings.ToLower(volume[:1]) + path[2:]
	}
	return folded(filepath.ToSlash(path), effect)
}

// folded lets a rule that narrows match every spelling that some file system takes for the same name.
func folded(s string, effect Effect) string {
	if effect == Allow {
		return s
	}
	return fspath.Fold(s)
}

// foldedGlob is [folded] for a glob, in which a full-width bracket or star must not become a special one.
func foldedGlob(glob string, effect Effect) string {
	if effect != Allow {
		glob = strings.NewReplacer("［", `\[`, "］", `\]`, "｛", `\{`, "｝", `\}`, "＊", `\*`, "？", `\?`).Replace(glob)
	}
	return folded(glob, effect)
}

// covers reports whether the area matches a spelled path, or a directory above it.
func (a area) covers(path string) bool {
	if !strings.HasPrefix(path, a.top) {
		return false
	}
	for end := len(path); end >= len(a.top); end = strings.LastIndexByte(path[:end], '/') {
		if a.matches(path[:end]) {
			return true
		}
	}
	return false
}

// matches is covers, for the path itself.
func (a area) matches(path string) bool {
	below, ok := strings.CutPrefix(path, a.top)
	if a.glob == nil {
		ok = ok && below == ""
	} else {
		ok = ok && len(below) > 1 && below[0] == '/' && a.glob.Match(below[1:])
	}
	return ok && !slices.ContainsFunc(a.exceptions, func(exception area) bool { return exception.matches(path) })
}
