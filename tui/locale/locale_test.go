package locale

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestEverythingSaidIsTranslated(t *testing.T) {
	said, verbs := regexp.MustCompile(`\b[sS]ay\(("(?:\\.|[^"\\])*")`), regexp.MustCompile(`%.|\{.*\}`)
	source, found := os.DirFS(".."), 0
	err := fs.WalkDir(source, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		code, err := fs.ReadFile(source, path)
		for _, match := range said.FindAllSubmatch(code, -1) {
			english, _ := strconv.Unquote(string(match[1]))
			if found++; chinese[english] == "" || !slices.Equal(verbs.FindAllString(english, -1), verbs.FindAllString(chinese[english], -1)) {
				t.Errorf("%s says %q, which in Chinese is %q", path, english, chinese[english])
			}
		}
		return err
	})
	if err != nil || found == 0 {
		t.Errorf("found %d things said: %v", found, err)
	}
}
