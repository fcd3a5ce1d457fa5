package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/shell"
	"github.com/deepseek/deepseek/core/text"
)

func (d *doctor) checkCommands(ctx context.Context, scope func(sandbox.Policy) *sandbox.Scope, policy sandbox.Policy) []finding {
	tool := func(check, program, fix string) finding {
		version, err := runProbe(ctx, scope(sandbox.Policy{Mode: sandbox.FullAccess}), program, "--version")
		if err != nil {
			return failed(check, err, fix)
		}
		first, _, _ := strings.Cut(version, "\n")
		return passed(check, text.Brief(first, 100))
	}
	program := "bash"
	if runtime.GOOS == "windows" {
		program = "pwsh"
	}
	shellFinding := tool("shell", program, "Install "+program+", and put it on the PATH")
	ripgrep := tool("ripgrep", "rg", "Install ripgrep to search large trees faster; the built-in search is used meanwhile")
	if ripgrep.Status == statusFail {
		ripgrep.Status = statusWarn
	}
	return []finding{d.checkSandbox(ctx, scope(policy)), shellFinding, ripgrep}
}

func (d *doctor) checkSandbox(ctx context.Context, scope *sandbox.Scope) finding {
	if !scope.Confined() {
		return finding{
			Check: "sandbox", Status: statusWarn, Detail: "there is none, as the mode is " + string(scope.Mode),
			Fix: "Choose workspace-write in DSH_PERMISSION_MODE, settings.yaml or the profile, whichever sets the mode",
		}
	}
	enforced, err := scope.Enforcement()
	if err != nil {
		return failed("sandbox", fmt.Errorf("%w\nEvery command will ask to run unconfined", err), "See what each system needs in docs/security.md")
	}
	f := passed("sandbox", fmt.Sprintf("%s, by %s", scope.Mode, enforced.Rung))
	for _, why := range enforced.Skipped {
		f.Detail += "\nnot by " + why
	}
	if err := d.tryToWriteHome(ctx, scope); err != nil {
		f = failed("sandbox", fmt.Errorf("%s: %w", f.Detail, err), "Use a container or virtual machine instead, and report this")
	} else if len(enforced.Gaps) > 0 {
		f.Status = statusWarn
	}
	f.Rung, f.Gaps = enforced.Rung, enforced.Gaps
	return f
}

// tryToWriteHome runs a confined command, which must work, and be refused.
func (d *doctor) tryToWriteHome(ctx context.Context, scope *sandbox.Scope) error {
	path := filepath.Join(d.home, fmt.Sprintf(".doctor-%d", os.Getpid()))
	_, err := runProbe(ctx, scope, "/bin/sh", "-c", `(: >"$1"); true`, "sh", path)
	if os.Remove(path) == nil {
		return errors.New("a confined command could write in " + d.home)
	}
	return err
}

// runProbe returns what a program prints, if it succeeds.
func runProbe(ctx context.Context, scope *sandbox.Scope, program string, args ...string) (string, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return "", fmt.Errorf("%s is not on the PATH", program)
	}
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	var output strings.Builder
	exit, err := scope.Run(ctx, shell.Command{
		Path: path, Args: append([]string{program}, args...), Dir: filepath.Dir(path), Env: shell.Environment(os.Environ(), nil), Stdout: &output, Stderr: io.Discard,
	})
	if err == nil && exit.Code != 0 {
		err = fmt.Errorf("%s exited with status %d", path, exit.Code)
	}
	return output.String(), err
}
