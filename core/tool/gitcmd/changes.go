package gitcmd

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool"
)

// maxPatch is in characters.
const maxPatch = 8 << 20

// Changes returns, as a patch, how the repository at dir differs from its last
// commit. It includes new files, and works before the first commit. It runs Git
// in scope.
func Changes(ctx context.Context, scope *sandbox.Scope, dir string) (string, error) {
	var err error
	// git does nothing once there is an error.
	git := func(args ...string) string {
		if err != nil {
			return ""
		}
		stdout := &tool.Clip{Limit: maxPatch}
		err = run(ctx, scope, dir, stdout, args...)
		return stdout.String()
	}
	diff := func(args ...string) string { // in one form, whatever the user's settings
		form := []string{"diff", "--no-color", "--no-ext-diff", "--src-prefix=a/", "--dst-prefix=b/", "--submodule=short"}
		return git(append(form, args...)...)
	}
	dir = strings.TrimSuffix(git("rev-parse", "--show-toplevel"), "\n")
	base := git("rev-parse", "-q", "--verify", "HEAD")
	if base == "" {
		base = git("hash-object", "-t", "tree", "--stdin")
	}
	var patch strings.Builder
	patch.WriteString(diff(strings.TrimSpace(base), "--"))
	for file := range strings.SplitSeq(git("ls-files", "-z", "--others", "--exclude-standard"), "\x00") {
		if err != nil || file == "" {
			break
		}
		if patch.Len() > maxPatch {
			patch.WriteString("[further new files are left out]\n")
			break
		}
		patch.WriteString(diff("--no-index", "--", "/dev/null", file))
		if errors.Is(err, errRefused) { // It may be one that the sandbox hides.
			fmt.Fprintf(&patch, "[the new file %q cannot be read]\n", file)
			err = nil
		}
	}
	return patch.String(), err
}
