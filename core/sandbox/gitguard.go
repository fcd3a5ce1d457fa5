package sandbox

import (
	_ "embed" // for gitGuardScript
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
)

//go:embed gitguard.sh
var gitGuardScript string

// gitGuard returns the script that commands run as git, or nothing if they need none.
//
// Git carries on past a file that it cannot replace. So where a protected file may be
// tracked, as Husky's hooks are, a switch would move HEAD and leave that file behind,
// for the next commit to revert. The script refuses such a command before it starts.
// It prevents accidents and enforces nothing.
func (s *Scope) gitGuard(on *rung) string {
	if on.unguarded {
		return ""
	}
	var protected []string
	unborn := s.unborn()
	for _, path := range s.rules().paths(guarded, denied) {
		inGitData := slices.Contains(strings.Split(path, string(filepath.Separator)), ".git")
		if !inGitData && !slices.Contains(unborn, path) {
			protected = append(protected, path)
		}
	}
	if protected == nil {
		return ""
	}
	git, err := exec.LookPath("git")
	if err != nil || fspath.Within(git, s.config.Cache) { // That would be this script, in a session inside another.
		return ""
	}
	fill := strings.NewReplacer("@GIT@", text.ShellWord(git), "@PROTECTED@", text.ShellWord(strings.Join(protected, "\n")))
	return fill.Replace(gitGuardScript)
}
