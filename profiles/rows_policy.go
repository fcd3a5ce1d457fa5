package profiles

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/sandbox"
)

const permissionModeEnv = "DSH_PERMISSION_MODE"

func sandboxBackend(b *builder, configure config) error {
	b.engine.Sandbox.Disabled = false
	if cache, err := os.UserCacheDir(); err == nil {
		b.engine.Sandbox.Cache = filepath.Join(cache, "deepseek", "sandbox")
	}
	return configure(keys{"probeTimeoutMs": unused})
}

func sandboxPolicy(b *builder, configure config) error {
	if mode := os.Getenv(permissionModeEnv); mode != "" {
		if err := new(sandbox.Mode).UnmarshalText([]byte(mode)); err != nil {
			return fmt.Errorf("%s: %w", permissionModeEnv, err)
		}
	}
	var root string
	err := configure(keys{"mode": &b.engine.Permissions.Mode, "network": &b.engine.Permissions.Network, "workspaceRoot": &root})
	if err == nil && root != "" {
		b.engine.Workspace, err = sandbox.Resolve(b.path(root))
	}
	return err
}

func approvalPolicy(b *builder, configure config) error {
	b.engine.Permissions.Approval = core.Ask
	return configure(keys{"policy": &b.engine.Permissions.Approval})
}

// permissionPresets applies a stored default, unless this launch names a mode.
func permissionPresets(b *builder, configure config) error {
	presets := map[string]*core.Permissions{
		string(sandbox.ReadOnly):       {Mode: sandbox.ReadOnly, Approval: core.Ask},
		string(sandbox.WorkspaceWrite): {Mode: sandbox.WorkspaceWrite, Approval: core.Ask},
		string(sandbox.FullAccess):     {Mode: sandbox.FullAccess, Approval: core.Never},
	}
	defaults := &b.engine.Permissions
	var chosen value
	err := configure(keys{"defaultPreset": &chosen, "network": &defaults.Network, "presets": named(func(name string) target {
		presets[name] = &core.Permissions{Mode: sandbox.ReadOnly, Approval: core.Never}
		return keys{"sandbox": &presets[name].Mode, "approval": &presets[name].Approval}.ignoring("name", "description")
	})})
	if err != nil {
		return err
	}
	choices := oneOf{}
	for name, preset := range presets {
		choices[name] = func() {
			if os.Getenv(permissionModeEnv) == "" {
				defaults.Mode, defaults.Approval = preset.Mode, preset.Approval
			}
		}
	}
	chosen.key = "permission.defaultPreset"
	return b.decoder().decode(chosen, choices)
}
