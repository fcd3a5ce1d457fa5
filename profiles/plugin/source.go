package plugin

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
)

// A source is where a bundle comes from. Every part that reaches another
// program has been matched against a plain form, so none can be an option or
// choose a transport.
type source struct {
	kind     kind
	location string
	ref, sub string // of a repository; both optional
}

type kind int

const (
	onDisk kind = iota // a folder or a tarball
	onWeb              // a tarball
	inGit
	inNPM
)

const namePattern = `(?:@[a-z0-9][a-z0-9._-]*/)?[a-z0-9][a-z0-9._-]*`

func matches(pattern, s string) bool {
	return regexp.MustCompile(`^(?:` + pattern + `)$`).MatchString(s)
}

func validName(name string) bool {
	const longest = 214 // npm's limit
	return len(name) <= longest && matches(namePattern, name) && name != "node_modules"
}

// String returns the source in a form that means the same in any directory.
func (s source) String() string {
	switch s.kind {
	case inGit:
		fragment := s.ref
		if s.sub != "" {
			fragment = strings.TrimPrefix(fragment+"&path:"+s.sub, "&")
		}
		return strings.TrimSuffix("git+"+s.location+"#"+fragment, "#")
	case inNPM:
		return "npm:" + s.location
	}
	return s.location
}

func parseSource(written, dir string) (source, error) {
	if spec, ok := strings.CutPrefix(written, "npm:"); ok {
		return npmSource(spec)
	}
	if repository, ok := strings.CutPrefix(written, "github:"); ok {
		written = "git+https://github.com/" + repository
	}
	if matches(`(?s)[\w+-]+://.*|(?:git\+)?\w[\w.-]*@\w[\w.-]*:.*`, written) {
		return remoteSource(written)
	}
	path, explicit := strings.CutPrefix(written, "file:")
	path = fspath.Abs(dir, path)
	// What is here wins, so that a folder's name never installs a stranger's package.
	if _, err := os.Stat(path); err == nil && written != "" {
		return source{kind: onDisk, location: path}, nil
	}
	if explicit || isTarball(written) || !matches(namePattern+`(?:@.*)?`, written) {
		return source{}, fmt.Errorf("there is no folder or tarball %q, and it is not a Git URL or an npm name either", written)
	}
	return npmSource(written)
}

func isTarball(path string) bool { return matches(`(?is).*\.(?:tgz|tar|tar\.gz)`, path) }

func npmSource(spec string) (source, error) {
	// After the @, npm also takes paths and URLs, and prepares those with scripts.
	if !matches(namePattern+`(?:@[\w^~*][\w.+*-]*)?`, spec) || isTarball(spec) {
		return source{}, fmt.Errorf("%q is not an npm name; write it as name, name@1.2.3, name@^1 or name@tag", spec)
	}
	return source{kind: inNPM, location: spec}, nil
}

func remoteSource(written string) (source, error) {
	address, isGit := strings.CutPrefix(written, "git+")
	address, fragment, _ := strings.Cut(address, "#")
	if !matches(`\w[\w.-]*@\w[\w.-]*:[\w~/][\w.~/+-]*`, address) { // Git's short form of ssh://
		u, err := url.Parse(address)
		if err != nil {
			return source{}, errors.New("the source is not a valid URL") // The error would quote any password.
		}
		if err := checkURL(u); err != nil {
			return source{}, err
		}
		if !isGit && isTarball(u.Path) && strings.HasPrefix(u.Scheme, "http") {
			return source{kind: onWeb, location: address}, nil
		}
	}
	s := source{kind: inGit, location: address}
	for part := range strings.SplitSeq(fragment, "&") {
		if sub, ok := strings.CutPrefix(part, "path:"); ok {
			s.sub = strings.Trim(sub, "/")
		} else {
			s.ref = cmp.Or(part, s.ref)
		}
	}
	if !matches(`(?:\w[\w./+@-]*)?`, s.ref) || !matches(`(?:\w[\w./@-]*)?`, s.sub) {
		return source{}, fmt.Errorf("%q is not a branch, tag or commit; write #ref, #path:folder or #ref&path:folder", fragment)
	}
	return s, nil
}

// checkURL admits only transports that run no command of the URL's choosing,
// and that nobody on the way can alter.
func checkURL(u *url.URL) error {
	_, hasPassword := u.User.Password()
	local := u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
	switch {
	case hasPassword || u.User != nil && u.Scheme != "ssh":
		return errors.New("the URL holds a user or password, which would be stored where the agent can read it; use SSH, or a Git credential helper")
	case !slices.Contains([]string{"https", "ssh", "file"}, u.Scheme) && (u.Scheme != "http" || !local):
		return fmt.Errorf("plugins are not fetched over %s; use https, ssh or file", u.Scheme)
	case u.Scheme == "file" && u.Host != "":
		return errors.New("a file URL takes a whole path, as in file:///home/me/plugin")
	case u.Scheme != "file" && !matches(`[\w:][\w.:-]*`, u.Hostname()), !matches(`(?:\w[\w.-]*)?`, u.User.Username()):
		return fmt.Errorf("%q is not a host and user that can be fetched from", u.Host)
	}
	return nil
}
