package profiles

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/sandbox"
)

func TestSettingsThatHarnessTookStillRestrict(t *testing.T) {
	engine, _, err := build(t,
		"settings.yaml.imported", "permission:\n  defaultPreset: read-only\n  deny: [Edit]",
		"settings.yaml", "permission: {deny: [Bash]}")
	if err != nil {
		t.Fatal(err)
	}
	if engine.Permissions.Mode != sandbox.ReadOnly || len(engine.Rules.Rules) != 2 {
		t.Errorf("got %+v, and the rules %v", engine.Permissions, engine.Rules.Rules)
	}
}

func TestHarness02sNamesKeysAndBundles(t *testing.T) {
	engine, warnings, err := build(t, patchName, `
- id: llm-deepseek
  name: '@deepseek-ai/dsh-llm-deepseek-api-key'
  config: {baseURL: 'http://127.0.0.1:2', models: [{id: a, systemPromptUpdate: in-history, toolUpdate: in-history}]}
- {id: spill-policy, config: {maxInlineTokens: 100}}
- {id: compaction-basic, config: {headroomTokens: 1}}
- {id: settings, name: '@deepseek-ai/dsh-settings', disabled: true}
- {id: llm-deepseek-account, config: {maxTokens: 1}}
`, "profiles/headless/package.json", `{"dsh": {"profile": {"bundles":
	["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-headless", "@deepseek-ai/dsh-experimental-ralph-bundle"]}}}`)
	if err != nil {
		t.Fatal(err)
	}
	const skipped = `skipped the bundle "@deepseek-ai/dsh-experimental-ralph-bundle", as only Harness can run it` + "\n"
	origin := engine.Routes["deepseek-official"].Endpoint.Origin()
	if origin != "http://127.0.0.1:2" || engine.WholeBytes != 400 || warnings != skipped {
		t.Errorf("got %s and %d bytes, with %q", origin, engine.WholeBytes, warnings)
	}
}

func TestHarness02sKeysThatRestrictAreHonoured(t *testing.T) {
	engine, _, err := build(t, patchName, `
- {id: tool-fs, config: {write: false, readImage: false}}
- {id: tool-subagent-control, config: {interrupt: false}}`)
	if err != nil {
		t.Fatal(err)
	}
	offered := map[string]bool{"read": true, "edit": true, "send_message": true}
	var agent *core.Agent
	keep := func(a *core.Agent) core.Parts { agent = a; return core.Parts{} }
	opened, _, err := engine.Open(t.Context(), core.Options{Dir: t.TempDir(), Ephemeral: true, Features: []core.Feature{keep}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = opened.Close() })
	request, err := agent.NextRequest(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"read", "edit", "send_message", "write", "apply_patch", "read_image", "interrupt_agent"} {
		if slices.ContainsFunc(request.Tools, func(spec event.ToolSpec) bool { return spec.Name == name }) != offered[name] {
			t.Errorf("whether %s is offered is not %t", name, offered[name])
		}
	}
}

func TestNoSkippedEntryLosesAnAddressOrARestriction(t *testing.T) {
	for entry, want := range map[string]string{
		"id: llm-deepseek, name: next, config: {baseURL: x}":  "the name of the row",
		"id: tool-web, name: next, disabled: true":            "the name of the row",
		"id: tool-fs, name: next, config: {write: false}":     "the name of the row",
		"id: approval, name: next, config: {policy: never}":   "the name of the row",
		"id: web-deepseek-api, config: {baseURL: x}":          `its baseURL would be lost; the row for that is "llm-deepseek", or "web-search`,
		"id: nextgen-guard, config: {deny: [Edit]}":           "its deny would refuse nothing",
		"id: tool-subagent, config: {agentPreset: read-only}": `unknown key "agentPreset"`,
	} {
		if _, _, err := build(t, patchName, "- {"+entry+"}"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", entry, err)
		}
	}
}

func TestAChoiceInHarnesssBrowserIsNotPassedOverInSilence(t *testing.T) {
	_, warnings, err := build(t, "profiles/web/"+patchName, `
- {id: agent-default-model, config: {provider: deepseek-official, model: deepseek-v4-pro, reasoningEffort: high}}
- {id: permission, config: {defaultPreset: read-only, presets: {}}}
- {id: ui-theme, config: {dark: true}}`)
	if err != nil || !strings.Contains(warnings, "not followed here: agent-default-model.model, permission.defaultPreset in ") {
		t.Fatalf("got %v, and %q", err, warnings)
	}

	home := os.Getenv("DSH_HOME")
	settings := filepath.Join(home, "settings.yaml")
	const own = "agent-default-model: {model: deepseek-v4-pro}\npermission: {defaultPreset: ask-edits}"
	for age, want := range map[time.Duration]string{time.Hour: "here: permission.defaultPreset in ", -time.Hour: ""} {
		if err := os.WriteFile(settings, []byte(own), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(settings, time.Time{}, time.Now().Add(-age)); err != nil {
			t.Fatal(err)
		}
		_, warnings, err = assemble(home)
		if err != nil || !strings.Contains(warnings, want) || want == "" && warnings != "" {
			t.Errorf("settings from %v ago give %v, and %q", age, err, warnings)
		}
	}
}
