package home

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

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
	got := dotenvOf(t, filepath.Join(t.TempDir(), DotenvName), `EMPTY= # fill this in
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
	path := filepath.Join(f.TempDir(), DotenvName)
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
