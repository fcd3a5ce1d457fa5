// Package gitcmd runs the Git commands that the program itself needs, within a sandbox scope.
package gitcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/sandbox/shell"
	"github.com/deepseek/deepseek/core/tool"
)

// grace is short, as these commands leave nothing that must be cleaned up.
const grace = 20 * time.Millisecond

var errRefused = errors.New("git")

// run runs a Git command. It needs no shell, and takes no lock that it can do without.
func run(ctx context.Context, scope *sandbox.Scope, dir string, stdout io.Writer, args ...string) error {
	path, err := exec.LookPath("git")
	if err != nil {
		return errors.New("git is not on the PATH")
	}
	options := []string{"git", "--no-optional-locks", "-c", "core.quotePath=false", "-c", "core.fsmonitor="}
	stderr := &tool.Clip{Limit: tool.DefaultClip}
	exit, err := scope.Run(ctx, shell.Command{
		Path: path, Args: append(options, args...), Dir: dir, Env: shell.Environment(os.Environ(), nil, scope.Env()...),
		Grace: grace, Stdout: stdout, Stderr: stderr,
	})
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	if exit.Code > 1 || exit.Signal != "" { // 1 only answers a question.
		return fmt.Errorf("%w: %s", errRefused, strings.TrimSpace(stderr.String()))
	}
	return nil
}
