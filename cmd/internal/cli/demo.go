package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/deepseek/deepseek/acp/web"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"github.com/deepseek/deepseek/assets"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/preferences"
	"github.com/deepseek/deepseek/core/base/version"
	"github.com/deepseek/deepseek/exec"
	"github.com/deepseek/deepseek/profiles"
	"github.com/deepseek/deepseek/tui"
)

const (
	demoTask   = "The tests fail. Find out why, and fix it."
	demoNotice = "this demo is scripted: no model is called and no key is used. The tools are real, and work on a scratch project that is removed on exit"
	// demoPatch also turns off the rows that would look beyond the scratch directory.
	demoPatch = `- insert: [{id: llm-scripted, name: '@deepseek-ai/dsh-llm-scripted', config: {instant: %t}}]
- {id: llm-deepseek, disabled: true}
- {id: web, disabled: true}
- {id: mcp-servers, disabled: true}
- {id: agent-instructions, disabled: true}
- {id: skill-filesystem, disabled: true}
- {id: command-files, disabled: true}
- {id: agent-files, disabled: true}
`
)

func (l *launcher) demoCommand() *cobra.Command {
	var fast, inBrowser bool
	var server serverFlags
	cmd := &cobra.Command{
		Use:                   "demo [flags]",
		Short:                 "Take a tour, with no key",
		DisableFlagsInUseLine: true,
		Long: `Take a short tour, which needs no key and no network.

A scripted model repairs a scratch project with the real tools and sandbox.
Your settings are not read, and nothing is kept.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			scratch, err := os.MkdirTemp("", "deepseek-demo-")
			if err != nil {
				return fmt.Errorf("cannot make the demo's project: %w; set TMPDIR to a writable directory", err)
			}
			tour := l.demo
			if inBrowser {
				tour = func(ctx context.Context, scratch string, fast bool) error {
					return l.demoInBrowser(ctx, scratch, fast, server)
				}
			}
			return errors.Join(tour(cmd.Context(), scratch, fast), os.RemoveAll(scratch))
		},
	}
	cmd.Flags().BoolVar(&fast, "fast", false, "show each reply at once")
	cmd.Flags().BoolVar(&inBrowser, "web", false, "take it in the browser app")
	cmd.Flags().BoolVar(&server.noOpen, "no-open", false, "with --web, only print the link")
	return cmd
}

func (l *launcher) demo(ctx context.Context, scratch string, fast bool) error {
	engine, dir, err := demoEngine(scratch, fast || !term.IsTerminal(os.Stderr.Fd())) // A pace is only for watching.
	if err != nil {
		return err
	}
	session := demoSession(dir)
	if term.IsTerminal(os.Stdin.Fd()) && term.IsTerminal(os.Stdout.Fd()) {
		return tui.Run(ctx, engine, tui.Options{
			Session: session, Task: demoTask, Preferences: preferences.Default(),
			Program: l.program, Version: version.String(),
		})
	}
	nothing, err := os.Open(os.DevNull) // The tour takes no input, so it must not wait for any.
	if err != nil {
		return err
	}
	defer nothing.Close()
	return exec.Run(ctx, engine, exec.Options{
		Session: session, Task: []string{demoTask}, Program: l.program,
		Stdin: nothing, Stdout: os.Stdout, Stderr: os.Stderr,
	})
}

func (l *launcher) demoInBrowser(ctx context.Context, scratch string, fast bool, server serverFlags) error {
	engine, dir, err := demoEngine(scratch, fast)
	if err != nil {
		return err
	}
	session := demoSession(dir)
	session.Ephemeral = false // Reviewing and rewinding need a store. It goes with the scratch directory.
	return l.serve(ctx, engine, web.Options{Session: session, Task: demoTask}, server)
}

func demoSession(dir string) core.Options {
	announce := func(a *core.Agent) core.Parts {
		a.Notify(demoNotice)
		return core.Parts{}
	}
	return core.Options{Dir: dir, Ephemeral: true, Features: []core.Feature{announce}}
}

// demoEngine fills the scratch directory, which holds the program's home too,
// and returns an engine for the project in it.
func demoEngine(scratch string, fast bool) (engine *core.Engine, dir string, err error) {
	if scratch, err = filepath.Abs(scratch); err != nil {
		return nil, "", err
	}
	project, err := assets.DemoProject()
	if err != nil {
		return nil, "", err
	}
	dir, outside, patch := filepath.Join(scratch, "project"), filepath.Join(scratch, "outside"), filepath.Join(scratch, "demo.yml")
	err = errors.Join(
		os.CopyFS(dir, project), os.Mkdir(outside, 0o700), os.WriteFile(patch, fmt.Appendf(nil, demoPatch, fast), 0o600),
		os.Setenv("DSH_HOME", filepath.Join(scratch, "home")), os.Unsetenv("DSH_PERMISSION_MODE"), os.Unsetenv("DEEPSEEK_API_KEY"))
	if err != nil {
		return nil, "", err
	}
	profile, err := profiles.Load(profiles.Options{Profile: profiles.Terminal, Patches: []string{patch}, Dir: dir, Warn: func(string) {}})
	if err != nil {
		return nil, "", err
	}
	built, err := profile.Assemble(dir)
	if err != nil {
		return nil, "", err
	}
	engine = built.Engine
	// Temporary directories are writable, so the tour's refused write needs one that is not.
	engine.Sandbox.Protected = append(engine.Sandbox.Protected, outside)
	engine.Sandbox.Cache = filepath.Join(scratch, "cache")
	return engine, dir, nil
}
