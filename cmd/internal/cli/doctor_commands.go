package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/feature/usershell"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/sandbox/shell"
	"github.com/deepseek/deepseek/core/sandbox/shell/dialect"
)

func (d *doctor) checkCommands(ctx context.Context, scope func(sandbox.Policy) *sandbox.Scope, policy sandbox.Policy) []finding {
	unconfined := scope(sandbox.Policy{Mode: sandbox.FullAccess})
	version := func(check string, probe shell.Command, fix string) finding {
		printed, err := runProbe(ctx, unconfined, probe)
		if err != nil {
			return failed(check, err, fix)
		}
		first, _, _ := strings.Cut(printed, "\n")
		return passed(check, text.Brief(first, 100))
	}
	program, probe := d.shellProbe()
	shellFinding := version("shell", probe, "Install "+program+", and put it on the PATH")
	ripgrep := version("ripgrep", shell.Command{Args: []string{"rg", "--version"}}, "Install ripgrep if you like: models often run rg in commands, though the grep tool does without it")
	if ripgrep.Status == statusFail {
		ripgrep.Status = statusWarn
	}
	return []finding{d.checkSandbox(ctx, scope(policy)), shellFinding, ripgrep}
}

// shellProbe returns the shell that commands would be given to, and a command that prints its version.
func (d *doctor) shellProbe() (name string, probe shell.Command) {
	used := dialect.Bash()
	if configured, ok := core.Find[usershell.Shell](d.agent); ok {
		used = configured.Bash.Dialect
	} else if runtime.GOOS == "windows" {
		used = dialect.PowerShell()
	}
	probe.Path, _ = used.Find() // Running it reports that.
	probe.Env = used.Env
	probe.Args, probe.Stdin = used.Once(used.Version)
	return used.Name, probe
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
		const needs = "Linux needs user namespaces, bubblewrap or a kernel of 6.2 or later; " +
			"macOS needs sandbox-exec; on Windows, use WSL 2"
		return failed("sandbox", fmt.Errorf("%w\nEvery command will ask to run unconfined", err), needs)
	}
	f := passed("sandbox", fmt.Sprintf("%s, by %s", scope.Mode, enforced.Rung))
	for _, why := range enforced.Skipped {
		f.Detail += "\nnot by " + why
	}
	f.Detail += "\n" + describeCaches(enforced.Caches)
	if err := d.tryToWriteHome(ctx, scope); err != nil {
		f = failed("sandbox", fmt.Errorf("%s: %w", f.Detail, err), "Use a container or virtual machine instead, and report this")
	} else if len(enforced.Gaps) > 0 {
		f.Status = statusWarn
	}
	f.Rung, f.Gaps = enforced.Rung, enforced.Gaps
	return f
}

func describeCaches(caches sandbox.Caches) string {
	lines := []string{"caches are redirected"}
	if caches.CopyOnWrite {
		lines[0] = "caches are copy-on-write"
	}
	for _, store := range caches.Refused {
		lines = append(lines, store+" is redirected, as it cannot be overlaid; is something mounted inside it?")
	}
	return strings.Join(lines, "\n")
}

// tryToWriteHome runs a confined command, which must work, and be refused.
func (d *doctor) tryToWriteHome(ctx context.Context, scope *sandbox.Scope) error {
	path := filepath.Join(d.home, fmt.Sprintf(".doctor-%d", os.Getpid()))
	_, err := runProbe(ctx, scope, shell.Command{Args: []string{"/bin/sh", "-c", `(: >"$1"); true`, "sh", path}})
	if os.Remove(path) == nil {
		return errors.New("a confined command could write in " + d.home)
	}
	return err
}

// runProbe returns what a program prints, if it succeeds. Without a path, its name is looked up.
func runProbe(ctx context.Context, scope *sandbox.Scope, cmd shell.Command) (string, error) {
	path, err := exec.LookPath(cmp.Or(cmd.Path, cmd.Args[0]))
	if err != nil {
		return "", fmt.Errorf("%s is not on the PATH", cmd.Args[0])
	}
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	var output strings.Builder
	cmd.Path, cmd.Dir, cmd.Env = path, filepath.Dir(path), shell.Environment(os.Environ(), nil, cmd.Env...)
	cmd.Stdout, cmd.Stderr = &output, io.Discard
	exit, err := scope.Run(ctx, cmd)
	if err == nil && exit.Code != 0 {
		err = fmt.Errorf("%s exited with status %d", path, exit.Code)
	}
	return output.String(), err
}
