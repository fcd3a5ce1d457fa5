package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestGitSettingsAreReadAsGitReadsThem(t *testing.T) {
	for content, want := range map[string]string{
		"[core]\n\thooksPath = \"c#/hooks\"\n":                              "c#/hooks",
		"[CORE]\r\nHOOKSPATH = a\" ; \"b ; comment\r\n":                     "a ; b",
		"\ufeff[core]\nhooksPath = to\\\nols/h\n":                           "tools/h",
		"[core] hooksPath = h\n":                                            "h",
		"[includeIf \"gitdir:C:\\work\"]\npath = p\n[core]\nhooksPath = h":  "h",
		"[user]\nname = Andr\xe9\n[core]\nbare\nhooksPath = \"a\\\"b\\\\\"": `a"b\`,
		"[other]\nhooksPath = no\n[core]\nhooksPath =\nhooksPath = h\n":     "h",
	} {
		file := filepath.Join(t.TempDir(), "config")
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		c := &Config{Notify: func(warning string) { t.Errorf("%q: %s", content, warning) }}
		if got := c.readGitSettings(file)["core.hookspath"]; !slices.Equal(got, []string{want}) {
			t.Errorf("%q gives %q, want %q", content, got, want)
		}
	}
}
