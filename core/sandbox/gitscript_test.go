//go:build unix

package sandbox

import (
	"slices"
	"testing"

	"github.com/deepseek/deepseek/core/base/fspath"
)

func TestGitUses(t *testing.T) {
	writable := func(path string) bool { return fspath.Within(path, "/repo/api") }
	for want, scripts := range map[gitUse][]string{
		leaves: {"git status -sb && git --no-pager log | head", "git stash list", "echo git switch feat"},
		records: {
			"git add -A && git commit -m \"$(cat <<'EOF'\ngit switch feat\nEOF\n)\" 2>&1 | tail -3",
			"cd /repo && git add api; git -c user.name=me commit -qam x", "git switch -q -c next", "git checkout -b next",
			"cd src && git mv a /repo/api/b", "git checkout HEAD~1 -- '*.go'", "git checkout .", "git reset --soft HEAD~1",
			"git -C .. status; git rm a", "rm a; git commit -am x", "git switch --create next", "git checkout -B next",
			"git restore --staged :/", "git rm --cached ../web/w", "git show-ref | uniq; git add .",
		},
		rewrites: {
			"git switch feat && git commit -am x", "git commit -m \"$(git stash)\"", "git checkout feat", "git checkout feat --",
			"git switch -c next feat", "git checkout -b $two", "git reset --har", "git reset $how", "git pull",
			"git restore :/", "git rm ../web/w", "cd .. && git restore .", "git -C /repo checkout -- .", "git mv a $b",
			"git checkout --pathspec-from-file=list", "cd; git rm a", "cd ..; (cd /repo/api); git rm a",
			"git rm {a,../web/w}", "git restore --staged --worktree :/", "git restore --staged -W ../web",
		},
		unknown: {
			"./switch.sh && git commit -am x", "git alias; git add .", "git $verb", "env git switch feat; git add .",
			"git --work-tree=.. add .", "rm -r ../.git; git add .", "git add 'unclosed",
		},
	} {
		for _, script := range scripts {
			if got := slices.Max(gitUses(script, "/repo/api", writable)); got != want {
				t.Errorf("%q is judged %d, want %d", script, got, want)
			}
		}
	}
}
