package hook_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/feature/hook"
	"github.com/deepseek/deepseek/core/permit/rule"
)

func guard(matcher, members string) string {
	return `{"hooks": {"PreToolUse": [{"matcher": "` + matcher + `",
		"hooks": [{"command": "true"` + members + `}]}]}}`
}

func TestWhatCannotBeUnderstoodIsRefused(t *testing.T) {
	for source, want := range map[string]string{
		guard("Bsah", ""):                                      `no tool is called "Bsah", though there is "Bash"`,
		guard("^(?!Read)", ""):                                 "correct its matcher",
		guard("", `, "if": "Bash(git *) || Bash(gh *)"`):       `line 2: an "if" holds one rule`,
		guard("", `, "if": "git push"`):                        `line 2: "git push" is not a rule`,
		guard("", `, "arg": ["guard.py"]`):                     `no key "arg", though there is "args"`,
		guard("", `, "args": "guard.py"`):                      `line 2: "/hooks/PreToolUse/0/hooks/0/args" has the wrong type`,
		guard("", `, "shell": "fish"`):                         "not a shell",
		guard("", `, "type": "http", "url": "localhost"`):      `needs a "url"`,
		`{"Hooks": {"Stop": []}}`:                              `no key "Hooks"`,
		`{"preToolUse": []}`:                                   `no point "preToolUse"`,
		`{"Stop": [{"command": "true"}]}`:                      `needs a "hooks" list`,
		`{"permissions": {"Deny": ["Bash"]}}`:                  `no key "Deny"`,
		"{\"permissions\": {\"deny\": [\n\n\"Bash(rm *\"\n]}}": `line 3: "Bash(rm *" is not a rule`,
	} {
		if _, err := hook.Parse(source, rule.Origin{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}

func TestWhatHasNoEffectIsNamed(t *testing.T) {
	for source, want := range map[string]string{
		guard("", `, "type": "prompt", "prompt": "Safe?"`): `of type "prompt" never runs`,
		guard("", `, "async": true`):                       "cannot block anything",
		guard("", `, "blocking": true`):                    "hooks.*.hooks.blocking",
		guard("", `, "args": ["${CLAUDE_PLUGIN_DATA}/g"]`): "uses CLAUDE_PLUGIN_DATA",
		guard("Bash(git push *)", ""):                      `taken as an "if"`,

		`{"hooks": {"TeammateIdle": 1}}`:                             `"TeammateIdle" never run`,
		`{"hooks": {}, "Stop": []}`:                                  "no effect here: Stop",
		`{"model": "m", "permissions": {"allow": ["Bash"]}}`:         "no effect here: model, permissions.allow",
		`{"disableAllHooks": true}`:                                  "none of its hooks runs",
		`{"SessionEnd": [{"matcher": "logout", "hooks": []}]}`:       "can only be other",
		`{"Stop": [{"hooks": [{"command": "true", "if": "Bash"}]}]}`: `with an "if" never runs`,
	} {
		file, err := hook.Parse(source, rule.Origin{})
		if err != nil {
			t.Errorf("%s: %v", source, err)
		} else if len(file.Warnings) != 1 || !strings.Contains(file.Warnings[0], want) {
			t.Errorf("%s: got %q, want %s", source, file.Warnings, want)
		}
	}
}

func TestAFileSaysExactlyWhatWouldRun(t *testing.T) {
	file, err := hook.Parse(`{"$schema": "s", "env": {"STRICT": 1},
		"permissions": {"deny": ["Read(/private/**)"], "ask": ["Bash(git push *)"], "allow": ["Bash"]},
		"hooks": {
			"Stop": [{"hooks": [{"type": "http", "url": "http://localhost/a", "headers": {"A": "$B"}, "async": true}]}],
			"PreToolUse": [{"matcher": "Ｂａｓｈ", "hooks": [{"type": "ｃｏｍｍａｎｄ",
				"command": "python3", "args": ["a b.py"], "if": "Bash(rm *)"}]}]
		}}`, rule.Origin{File: "settings.json", Project: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	got := file.Commands()
	for _, r := range file.Rules {
		got = append(got, r.Origin.String()+" "+r.String())
	}
	want := []string{
		`PreToolUse Bash if Bash(rm *): (no shell) "python3" "a b.py"`,
		`Stop (in the background): POST http://localhost/a "A: $B"`,
		`each with the variables "STRICT=1"`,
		"settings.json:2 the deny rule Read(/private/**)",
		"settings.json:2 the ask rule Bash(git push *)",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
