package profiles

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

// Any patch either loads, or is refused with the name of its file.
func FuzzPatch(f *testing.F) {
	f.Add("- id: llm-deepseek\n  config: &c\n    maxTokens: !!js Number('5') ?? 1\n    models: [{id: a, contextWindow: '9'}]\n- {id: tool-bash, disabled: !!js process.platform === 'x'}\n")
	f.Add("- insert: [{id: g, group: true, config: [&r {name: '@deepseek-ai/dsh-tool-todo'}]}]\n- {id: g, insert: [{<<: [*r], id: b}]}\n")
	f.Add("- &a {insert: [*a]}")
	f.Add("- {id: agent-loop, config: !!js JSON.parse('{\"maxParallelToolCalls\":2}')}")
	home := f.TempDir()
	f.Setenv("DSH_HOME", home)
	f.Setenv(baseURLEnv, "http://127.0.0.1:1")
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

func dotenvOf(t *testing.T, path, content string) map[string]string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	variables, err := readDotenv(path)
	if err != nil {
		t.Fatal(err)
	}
	return variables
}

func TestDotenvForms(t *testing.T) {
	got := dotenvOf(t, filepath.Join(t.TempDir(), dotenvName), `EMPTY= # fill this in
export HASH = a#b # note
DIR="C:\tools\"
JSON="{\"a\": 1}" # "note"
LINES="one
INSIDE=two"
not an assignment
SINGLE='$x "y"'`)
	want := map[string]string{"EMPTY": "", "HASH": "a#b", "DIR": `C:\tools\`, "JSON": `{\"a\": 1}`, "LINES": "one\nINSIDE=two", "SINGLE": `$x "y"`}
	if !maps.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

// A value comes back as it was written, whatever line is beside it and however lines end.
func FuzzDotenv(f *testing.F) {
	f.Add("export B = 1 # c", "sk-$a#b")
	f.Add(`B="a" b`, ` "q" # `)
	path := filepath.Join(f.TempDir(), dotenvName)
	f.Fuzz(func(t *testing.T, other, value string) {
		if both := other + " " + value; !utf8.ValidString(both) || strings.ContainsFunc(both, unicode.IsControl) ||
			strings.Contains(both, "'") || strings.Count(other, `"`)%2 == 1 {
			t.Skip("an open quote runs on into the next line")
		}
		spelt := "'" + value + "'"
		if !strings.ContainsAny(value, ` "`) {
			spelt = value
		}
		for _, ending := range []string{"\n", "\r\n", "\r"} {
			if got := dotenvOf(t, path, other+ending+"KEY="+spelt+ending); got["KEY"] != value {
				t.Errorf("with %q, got %q", ending, got)
			}
		}
	})
}
