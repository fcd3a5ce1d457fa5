package sandbox

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core/sandbox/shell"
)

const (
	publishedNote = "what this installs in the local Maven repository is seen only by this project's " +
		"confined commands. To install it for the user takes danger-full-access"
	redirectedNote = "%s is read-only, so from now on each new shell has a store of this project's own " +
		"in its place. Run the command again; it needs no more access to files"
	viteNote = "Vite could not write its compiled config. With --configLoader runner, Vite and Vitest need not"
)

// publishing matches a command that puts a library in the local Maven repository. That
// is also where Maven keeps what it fetches, so the one cannot be refused without the other.
var publishing = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bmvn[wd]?\s[^;&|\n]*\binstall\b|\bpublishToMavenLocal\b`)
})

// advise tells the model what it could not know about a command's use of the caches.
func (s *Scope) advise(cmd *shell.Command) {
	if s.Mode != WorkspaceWrite {
		onOutput(cmd, []string{viteTemp, ".timestamp-"}, func(around []byte) {
			if bytes.Contains(around, []byte("syscall: '")) { // as Node shows a system call that failed
				s.tellModel(viteNote)
			}
		})
		return
	}
	mayPublish := strings.Contains(cmd.Script, "mvn") || strings.Contains(cmd.Script, "Maven")
	if mayPublish && publishing().MatchString(cmd.Script) {
		s.tellModel(publishedNote)
	}
	if caches := s.provision.Load().caches(); !caches.CopyOnWrite || len(caches.Refused) > 0 {
		// Tools differ on the refusal's first letter. Maven only says that a file it meant to write is missing.
		onOutput(cmd, []string{s.rung.refusal[1:], ".part.lock", "AccessDeniedException"}, s.redirectRefused)
	}
}

// onOutput calls see with the text around each of some phrases that a command prints.
func onOutput(cmd *shell.Command, phrases []string, see func(around []byte)) {
	const reach = 512
	for _, stream := range []*io.Writer{&cmd.Stdout, &cmd.Stderr} {
		if *stream == nil {
			continue
		}
		var recent []byte // A message can come in several writes.
		*stream = watcher{*stream, func(output []byte) {
			recent = append(recent, output...)
			for _, phrase := range phrases {
				if at := bytes.Index(recent, []byte(phrase)); at >= 0 {
					see(recent[max(0, at-reach):min(len(recent), at+reach)])
				}
			}
			recent = slices.Delete(recent, 0, max(0, len(recent)-reach))
		}}
	}
}

// redirectRefused gives stores of their own to the lazy tools that, by a complaint, were refused the user's.
func (s *Scope) redirectRefused(complaint []byte) {
	standIn, err := os.OpenRoot(s.cacheDirs().standIn)
	if err != nil {
		return
	}
	defer standIn.Close()
	named := func(path string) bool { return bytes.Contains(complaint, []byte(path)) }
	for _, tool := range s.provision.Load().tools {
		if tool.layered || !slices.ContainsFunc(tool.users, named) || s.standInFor(tool) != "" {
			continue
		}
		if s.redirection(tool, standIn.Name()) != nil && standIn.MkdirAll(tool.stores[0], 0o700) == nil {
			s.tellModel(fmt.Sprintf(redirectedNote, tool.users[0]))
		}
	}
}
