package profiles

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Any patch either loads, or is refused with the name of its file.
func FuzzPatch(f *testing.F) {
	f.Add("- id: llm-deepseek\n  config: &c\n    maxTokens: !!js Number('5') ?? 1\n    models: [{id: a, contextWindow: '9'}]\n- {id: tool-bash, disabled: !!js process.platform === 'x'}\n")
	f.Add("- insert: [{id: g, group: true, config: [&r {name: '@deepseek-ai/dsh-tool-todo'}]}]\n- {id: g, insert: [{<<: [*r], id: b}]}\n")
	f.Add("- &a {insert: [*a]}")
	f.Add("- {id: agent-loop, config: !!js JSON.parse('{\"maxParallelToolCalls\":2}')}")
	home := f.TempDir()
	f.Setenv("DSH_HOME", home)
	f.Setenv("DEEPSEEK_BASE_URL", "http://127.0.0.1:1")
	f.Fuzz(func(t *testing.T, patch string) {
		if err := os.WriteFile(filepath.Join(home, patchName), []byte(patch), 0o600); err != nil {
			t.Fatal(err)
		}
		profile, err := Load(Options{Profile: Headless, Warn: func(string) {}})
		if err != nil && !strings.Contains(err.Error(), patchName) {
			t.Errorf("the error does not name the file: %v", err)
		}
		if err == nil {
			if built, err := profile.Assemble(home); (built.Engine == nil) == (err == nil) {
				t.Errorf("built %v, with error %v", built, err)
			}
		}
	})
}
