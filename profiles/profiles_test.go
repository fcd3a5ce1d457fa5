package profiles

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/profiles/rows"
)

const (
	officialRoute = "deepseek-official"
	defaultModel  = "deepseek-flash"
)

// build loads the headless profile in a home with these files, given as names and contents.
func build(t *testing.T, files ...string) (engine *core.Engine, warnings string, err error) {
	t.Helper()
	home := t.TempDir()
	t.Setenv("DSH_HOME", home)
	t.Setenv("DEEPSEEK_BASE_URL", "http://127.0.0.1:1")
	t.Setenv("DSH_PERMISSION_MODE", "")
	for i := 0; i < len(files); i += 2 {
		if err := atomicfile.Ensure(filepath.Join(home, files[i]), []byte(files[i+1])); err != nil {
			t.Fatal(err)
		}
	}
	return assemble(home)
}

func assemble(home string) (engine *core.Engine, warnings string, err error) {
	profile, err := Load(Options{Profile: Headless, Warn: func(message string) { warnings += message + "\n" }})
	if err == nil {
		var built rows.Assembly
		built, err = profile.Assemble(home)
		engine = built.Engine
	}
	if err != nil {
		err = errors.New(strings.TrimPrefix(err.Error(), home+string(filepath.Separator)))
	}
	return engine, warnings, err
}

func TestMistakesAreLocated(t *testing.T) {
	const route = "- id: llm-deepseek\n  config:\n"
	for patch, want := range map[string]string{
		"":                                   " is empty",
		"# only a comment":                   " is empty",
		"id: approval":                       ":1: a patch is a list",
		"[]\n---\n[]":                        ":2: not valid YAML: a second document",
		"- approval":                         ":1: expected a mapping",
		"- id: approval\n  disable: true":    `:2: unknown key "disable"`,
		"- id: approval\n  disabled: maybe":  ":2: disabled: expected true or false",
		"- id: !!js process.env.A":           ":1: id: !!js is allowed only",
		"- id: approval\n  config: never":    ":2: approval: expected a mapping",
		route + "    maxTokens: lots":        `:3: llm-deepseek.maxTokens: expected a whole number from 1 up, not "lots"`,
		route + "    maxTokens: 1.5":         ":3: llm-deepseek.maxTokens: expected a whole number",
		route + "    maxTokens: [1]":         ":3: llm-deepseek.maxTokens: expected a single value",
		route + "    thinking: on":           ":3: llm-deepseek.thinking: expected disabled or enabled",
		route + "    baseURL: example":       ":3: llm-deepseek.baseURL: it must be an http or https URL",
		route + "    baseURL: !js a":         ":3: llm-deepseek.baseURL: the tag !js is not supported",
		route + "    baseURL: !!js fetch(1)": ":3: llm-deepseek.baseURL: in !!js, fetch() is not supported",

		route + "    maxTokens: !!js Number(process.env.UNSET)":            ":3: llm-deepseek.maxTokens: expected a whole number",
		route + "    maxTokens: 1\n    maxTokens: 2":                       `:4: llm-deepseek: the key "maxTokens" is given twice`,
		route + "    models:\n      - {id: a}\n      - {id: b, window: 1}": `:5: llm-deepseek.models[1]: unknown key "window"`,
		"- {id: sandbox, config: {runnerCommand: [firejail]}}":             `:1: sandbox: unknown key "runnerCommand"`,
		"- {id: permission, config: {defaultPreset: open}}":                ":1: permission.defaultPreset: expected ask-edits or",
		"- insert:\n    - {id: approval, name: x}":                         `:2: the id "approval" is taken by the row at @deepseek-ai/dsh-base:`,
		"- insert:\n    - {id: mine}":                                      ":2: a row needs a name",
		"- insert:\n    - {name: ./plugin.js}":                             `:2: "./plugin.js" is not built in, and JavaScript plugins cannot be loaded`,
		"- {id: approval, insert: []}":                                     ":1: cannot insert into",
		"- &a {insert: [{group: true, config: [*a, *a]}]}":                 ": with its aliases it holds more than the limit",
	} {
		if _, _, err := build(t, patchName, patch); err == nil || !strings.HasPrefix(err.Error(), patchName+want) {
			t.Errorf("%q:\ngot  %v\nwant %s", patch, err, want)
		}
	}
	if _, _, err := build(t, "settings.yaml", "\nshell: {timeout: 1}"); err == nil || !strings.HasPrefix(err.Error(), `settings.yaml:2: shell: unknown key "timeout"`) {
		t.Errorf("settings: %v", err)
	}
}

func TestPatchGrammar(t *testing.T) {
	engine, warnings, err := build(t, patchName, `
- {id: agent-default-model, config: {model: replaced, reasoningEffort: low}}
- {id: agent-default-model, config: {model: kept}}
- {id: agent-default-model, name: '@deepseek-ai/dsh-other', config: {model: guarded}}
- {config: {}}
- {id: session-title-llm, config: {anything: !!js whatever()}}
- insert: [{id: extras, group: true, config: [{id: off, name: ./plugin.js}]}]
- {id: off, disabled: true}
- {id: agent-loop, disabled: true}
- {id: extras, insert: [{id: loop, name: '@deepseek-ai/dsh-agent-loop'}]}
- {id: loop, config: {maxParallelToolCalls: !!js Number('2')}}
- insert: [{group: true, disabled: true, config: [{name: ./other.js}]}]
- id: llm-deepseek
  config:
    thinking: disabled
    baseURL: !!js process.env.UNSET
    models: [&small {id: small, contextWindow: 8000, inputModalities: [text]}, {<<: *small, id: alike}]
`)
	if err != nil {
		t.Fatal(err)
	}
	route := engine.Routes[officialRoute]
	if engine.Model != (core.Choice{Provider: officialRoute, Model: "kept"}) || engine.MaxParallel != 2 || route.Effort != llm.EffortOff ||
		route.Endpoint.Origin() != "http://127.0.0.1:1" || route.Model("alike") != (llm.Model{ID: "alike", ContextWindow: 8000, MaxTokens: 256_000}) {
		t.Errorf("got %+v with %+v", engine, route)
	}
	if strings.Count(warnings, "\n") != 2 || !strings.Contains(warnings, ":4: skipped") || !strings.Contains(warnings, ":5: skipped") {
		t.Errorf("warnings:\n%s", warnings)
	}
}

func TestPermissionsNeverWidenByOmission(t *testing.T) {
	for _, tt := range []struct {
		file, content string
		mode          sandbox.Mode
		approval      core.ApprovalPolicy
	}{
		{patchName, "[]", sandbox.WorkspaceWrite, core.Ask},
		{patchName, "- {id: sandbox-policy, config: {}}", sandbox.ReadOnly, core.Ask},
		{patchName, "[{id: sandbox-policy, disabled: true}, {id: approval, disabled: true}]", sandbox.ReadOnly, core.Never},
		{"settings.yaml", "permission: {defaultPreset: read-only}", sandbox.ReadOnly, core.Ask},
		{"settings.yaml", "permission: {defaultPreset: mine, presets: {mine: {sandbox: workspace-write}}}", sandbox.WorkspaceWrite, core.Never},
	} {
		engine, _, err := build(t, tt.file, tt.content)
		if err != nil || engine.Permissions.Mode != tt.mode || engine.Permissions.Approval != tt.approval {
			t.Errorf("%s: %+v, %v", tt.content, engine, err)
		}
	}
}
