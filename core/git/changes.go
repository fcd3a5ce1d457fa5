package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/shell"
	"github.com/deepseek/deepseek/core/tool"
)

// maxPatch is in characters.
const maxPatch = 8 << 20

// Changes returns, as a patch, how the repository at dir differs from its last
// commit. It includes new files, and works before the first commit. It runs Git
// in scope, and needs no shell.
func Changes(ctx context.Context, scope *sandbox.Scope, dir string) (string, error) {
	path, err := exec.LookPath("git")
	if err != nil {
		return "", errors.New("git is not on the PATH")
	}
	// git does nothing once there is an error.
	git := func(args ...string) string {
		if err != nil {
			return ""
		}
		var exit shell.Exit
		stdout, stderr := &tool.Clip{Limit: maxPatch}, &tool.Clip{Limit: tool.DefaultClip}
		exit, err = scope.Run(ctx, shell.Command{
			Path: path, Args: append([]string{"git", "--no-optional-locks", "-c", "core.quotePath=false"}, args...),
			Dir: dir, Env: shell.Environment(os.Environ(), nil), Stdout: stdout, Stderr: stderr,
		})
		if err = cmp.Or(ctx.Err(), err); err == nil && exit.Code > 1 { // 1 only answers a question.
			err = fmt.Errorf("%w: %s", errRefused, strings.TrimSpace(stderr.String()))
		}
		return stdout.String()
	}
	dir = strings.TrimSuffix(git("rev-parse", "--show-toplevel"), "\n")
	base := git("rev-parse", "-q", "--verify", "HEAD")
	if base == "" {
		base = git("hash-object", "-t", "tree", "--stdin")
	}
	var patch strings.Builder
	patch.WriteString(git("diff", "--no-color", "--no-ext-diff", strings.TrimSpace(base), "--"))
	for file := range strings.SplitSeq(git("ls-files", "-z", "--others", "--exclude-standard"), "\x00") {
		if err != nil || file == "" {
			break
		}
		if patch.Len() > maxPatch {
			patch.WriteString("[further new files are left out]\n")
			break
		}
		patch.WriteString(git("diff", "--no-color", "--no-ext-diff", "--no-index", "--", "/dev/null", file))
		if errors.Is(err, errRefused) { // It may be one that the sandbox hides.
			fmt.Fprintf(&patch, "[the new file %q cannot be read]\n", file)
			err = nil
		}
	}
	return patch.String(), err
}

var errRefused = errors.New("git")
