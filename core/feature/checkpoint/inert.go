package checkpoint

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/gcfg/v2"
)

// Git runs programs that its hooks, its configuration and a few other files name.
// A command may have written those before they were saved, so a restore puts in
// place only what is known to name none. The rest goes in this directory.
const quarantine = "recovered"

var inertPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(modules/.+/|worktrees/[^/]+/)?(` +
		`HEAD|index|sharedindex\.\w+|packed-refs|shallow|gitdir|description|info/(exclude|sparse-checkout)|` +
		`objects/info/alternates|hooks/[\w-]+\.sample|(refs|logs|reftable|` + quarantine + `)/.+)$`)
})

// inert reports whether a file of a Git directory is mere data.
func (r repository) inert(name string) bool {
	if r.files[name].kind != regular {
		return false
	}
	if path.Base(name) == "commondir" && path.Base(path.Dir(path.Dir(name))) == "worktrees" {
		return r.read(name) == "../.."
	}
	// A submodule's name can make its own files look like another's refs.
	if strings.HasPrefix(name, "modules/") && !strings.HasSuffix(name, ".sample") {
		isActive := func(part string) bool {
			return slices.Contains([]string{"hooks", "config", "config.worktree", "commondir", "rebase-merge"}, part)
		}
		if slices.ContainsFunc(strings.Split(name, "/"), isActive) {
			return false
		}
	}
	return inertPath().MatchString(name)
}

// regainAll makes the repository in dir, which is "." or a submodule's, what it was, but that it
// keeps its objects and gains no way to run a program. What has not changed, as hooks have
// not if the sandbox protected them, is not touched.
func (r repository) regainAll(then repository, dir string) (said []string, err error) {
	concerned := func(name string) bool {
		return (dir == "." || strings.HasPrefix(name, dir+"/")) && !isObject("/"+name)
	}
	maps.DeleteFunc(r.files, func(name string, is state) bool {
		return is != then.files[name] && is.kind != directory && concerned(name)
	})
	said = []string{"the whole repository as it was"}
	if dir != "." {
		said = []string{dir}
	}
	setAside := false
	for _, name := range slices.Sorted(maps.Keys(then.files)) {
		switch was := then.files[name]; {
		case was == r.files[name] || was.skipped() || !concerned(name):
		case was.kind == directory && !strings.Contains(name, "rebase-"):
			r.put(name, was)
		case then.inert(name):
			r.put(name, was)
		case was.kind == regular:
			if path.Base(name) == "config" {
				err = errors.Join(err, r.write(name, inertSettings(then.read(name))))
			}
			r.put(path.Join(quarantine, name), was)
			setAside = setAside || path.Base(name) == "config" || strings.Contains("/"+name, "/hooks/")
		}
	}
	if setAside {
		said = append(said, "but its hooks and full config wait in "+quarantine+"/ for you to check")
	}
	return said, err
}

// inertSettings returns the part of a repository's configuration that gives
// its format, its remotes, its branches' upstreams and its user.
func inertSettings(content string) string {
	allowed := map[string][]string{
		"core": {
			"repositoryformatversion", "filemode", "bare", "logallrefupdates", "ignorecase", "symlinks",
			"precomposeunicode", "autocrlf",
		},
		"extensions": {"objectformat", "refstorage"},
		"remote":     {"url", "fetch", "promisor", "partialclonefilter"},
		"branch":     {"remote", "merge"},
		"user":       {"name", "email"},
	}
	var out strings.Builder
	heading := ""
	keep := func(section, subsection, key, value string, bare bool) error {
		// A URL such as "ext::sh" names a program, and what needs escaping could start another setting.
		plain := !strings.Contains(value, "::") && !strings.ContainsAny(subsection+value, "\n\r\\\"")
		if !plain || !slices.Contains(allowed[strings.ToLower(section)], strings.ToLower(key)) {
			return nil
		}
		if subsection != "" {
			section += ` "` + subsection + `"`
		}
		if section != heading {
			heading = section
			fmt.Fprintf(&out, "[%s]\n", section)
		}
		if bare {
			value = "true"
		}
		fmt.Fprintf(&out, "\t%s = \"%s\"\n", key, value)
		return nil
	}
	_ = gcfg.ReadWithCallback(strings.NewReader(content), keep) // What comes before a mistake is still of use.
	return out.String()
}
