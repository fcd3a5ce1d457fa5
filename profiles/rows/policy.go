package rows

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/feature/secret"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/profiles/config"
	"github.com/deepseek/deepseek/profiles/imports"
	"github.com/deepseek/deepseek/profiles/mcpconfig"
	"github.com/deepseek/deepseek/profiles/project"
)

const permissionModeEnv = "DSH_PERMISSION_MODE"

func sandboxBackend(b *builder, configure reader) error {
	b.Engine.Sandbox.Disabled = false
	if cache, err := os.UserCacheDir(); err == nil {
		b.Engine.Sandbox.Cache = filepath.Join(cache, "deepseek", "sandbox")
	}
	if !b.present["secrets"] { // Whatever the rows, a confined session hides them.
		secrets := b.secrets()
		secrets.OnlyConfined = true
		b.add(secret.Feature(secrets))
	}
	return configure(keys{"probeTimeoutMs": config.Unused})
}

// secrets counts the user's servers and imported hooks, whose entries may hold keys as they were pasted.
func (b *builder) secrets() secret.Config {
	files := append(project.Matching(b.Home.Path(imports.Folder), "*.json"), b.Home.Path(mcpconfig.FileName))
	return secret.Config{Sandbox: &b.Engine.Sandbox, Files: files}
}

func hiddenSecrets(b *builder, configure reader) error {
	b.add(secret.Feature(b.secrets()))
	return configure(keys{})
}

func sandboxPolicy(b *builder, configure reader) error {
	var root string
	section := keys{"mode": &b.Engine.Permissions.Mode, "network": &b.Engine.Permissions.Network, "workspaceRoot": &root}
	err := b.withLists(configure, section, "hosts")
	b.Engine.WritableRoot = fspath.ExpandHome(root, b.Home.User)
	return err
}

// noteEndpoints tells the sandbox where keys and tokens are sent.
func (b *builder) noteEndpoints() {
	endpoints := &b.Engine.Sandbox.Endpoints
	// In any profile, a command's page there could leave a service worker that reads the browser app's token later.
	*endpoints = append(*endpoints, fmt.Sprint("http://localhost:", BrowserPort))
	for _, route := range b.Engine.Routes {
		if route.Endpoint != nil {
			*endpoints = append(*endpoints, route.Endpoint.Origin())
		}
	}
	if b.web.endpoint.Endpoint != nil {
		*endpoints = append(*endpoints, b.web.endpoint.Origin())
	}
	for _, server := range b.mcp {
		*endpoints = append(*endpoints, server.URL)
	}
}

func approvalPolicy(b *builder, configure reader) error {
	b.Engine.Permissions.Approval = core.Ask
	return configure(keys{"policy": &b.Engine.Permissions.Approval})
}

func permissionPresets(b *builder, configure reader) error {
	presets := map[string]*core.Permissions{}
	for _, mode := range []sandbox.Mode{sandbox.ReadOnly, sandbox.WorkspaceWrite, sandbox.FullAccess} {
		presets[string(mode)] = new(core.Preset(mode))
	}
	presets[core.ModeAskEdits] = &core.Permissions{Mode: sandbox.ReadOnly, AskEdits: true, Approval: core.Ask}
	b.Presets = presets
	var chosen value
	section := keys{
		"defaultPreset": &chosen, "network": &b.Engine.Permissions.Network,
		"presets": named(func(name string) target {
			presets[name] = &core.Permissions{Mode: sandbox.ReadOnly, Approval: core.Never}
			return keys{"sandbox": &presets[name].Mode, "approval": &presets[name].Approval}.Ignoring("name", "description")
		}),
	}
	err := b.withLists(configure, section, "hosts", "deny", "ask", "allow")
	if err != nil {
		return err
	}
	choices := oneOf{}
	for name, preset := range presets {
		choices[name] = func() { b.preset = preset }
	}
	chosen.Key = "permission.defaultPreset"
	return b.decoder().Decode(chosen, choices)
}

// settlePermissions reconciles the three places that can name a mode. The
// environment beats the stored preset; neither can widen what a patch says.
func (b *builder) settlePermissions() error {
	e, chosen := b.Engine, b.preset
	if name := os.Getenv(permissionModeEnv); name != "" {
		var mode sandbox.Mode
		if err := mode.UnmarshalText([]byte(name)); err != nil {
			return fmt.Errorf("%s: %w", permissionModeEnv, err)
		}
		chosen, e.Ceiling = new(core.Preset(mode)), mode
	}
	policyRow := b.Rows.Find("sandbox-policy")
	patched := policyRow == nil || len(policyRow.Patched) > 0
	if chosen != nil && (!patched || e.Permissions.Mode.Covers(chosen.Mode)) {
		// Under ask-edits a rule can grant the workspace, which a read-only patch does not.
		e.Permissions.AskEdits = chosen.AskEdits && (!patched || e.Permissions.Mode != sandbox.ReadOnly)
		e.Permissions.Mode = chosen.Mode
		if chosen.Approval == core.Never {
			e.Permissions.Approval = core.Never
		}
	}
	if patched {
		e.Ceiling = e.Permissions.Mode
	}
	return nil
}
