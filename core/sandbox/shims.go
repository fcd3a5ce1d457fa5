package sandbox

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/sandbox/shim"
)

// shimScript runs the tool itself if this program has been removed, or is hidden from commands.
const shimScript = `#!/bin/sh
[ -x %[1]s ] && exec %[1]s %[2]s "$@"
exec %[3]s "$@"
`

// shimScripts returns the script of each [shim] that some tools need, by its path in the project's folder.
func (s *Scope) shimScripts(tools []placedTool) map[string]string {
	self, err := os.Executable()
	if err != nil || s.cacheDirs().project == "" || s.rules().governing(self).Access.conceals() {
		return nil
	}
	scripts := map[string]string{}
	for _, tool := range tools {
		plan, needed := s.planShim(tool, tools)
		if !needed {
			continue
		}
		args, err := plan.Args()
		if err != nil {
			continue
		}
		for i, arg := range args {
			args[i] = text.ShellWord(arg)
		}
		script := fmt.Sprintf(shimScript, text.ShellWord(self), strings.Join(args, " "), text.ShellWord(plan.Program))
		// The folder is named for the script, as other modes and sessions have other plans.
		scripts[fmt.Sprintf("shims/%.4x/%s", sha256.Sum256([]byte(script)), tool.shim)] = script
	}
	return scripts
}

func (s *Scope) planShim(tool placedTool, all []placedTool) (plan shim.Plan, needed bool) {
	if tool.shim == "" {
		return plan, false
	}
	dirs := s.cacheDirs()
	plan.Project = dirs.project
	if !tool.layered {
		for i, users := range tool.users {
			plan.Stores = append(plan.Stores, shim.Store{Users: users, Own: filepath.Join(dirs.standIn, tool.stores[i])})
		}
		for _, variable := range s.redirection(tool, dirs.standIn) {
			name, own, _ := strings.Cut(variable, "=")
			plan.Redirect = append(plan.Redirect, shim.Variable{Name: name, Users: os.Getenv(name), Own: own})
		}
	}
	if tool.shim == "go" && goSetting("GOCACHEPROG") == "" {
		builds := all[slices.IndexFunc(all, func(t placedTool) bool { return t.stores[0] == goBuilds })]
		if !builds.layered && isDir(builds.users[0]) {
			plan.GoCache = builds.users[0]
		}
	}
	if plan.Stores == nil && plan.GoCache == "" {
		return plan, false
	}
	program, err := exec.LookPath(tool.shim)
	plan.Program = program
	return plan, err == nil
}

// installShims writes the scripts that are missing, and returns their folders, for the PATH.
func (s *Scope) installShims() (dirs []string) {
	project := s.cacheDirs().project
	for name, script := range s.provision.Load().shims() {
		path := filepath.Join(project, name)
		if _, err := os.Lstat(path); err == nil || writeScript(project, name, script) == nil {
			dirs = append(dirs, filepath.Dir(path))
		}
	}
	slices.Sort(dirs)
	return dirs
}

func writeScript(project, name, script string) error {
	if !linkFree(project) {
		return os.ErrInvalid
	}
	root, err := os.OpenRoot(project)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return atomicfile.Replace(root, name, []byte(script), 0o700)
}
