package cli_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

// The program is often installed alone, so a message must hold its own next step.
func TestNoMessagePointsToTheManual(t *testing.T) {
	pointer := regexp.MustCompile(`(?m)^[^/\n]*["` + "`" + `].*\bdocs/[\w-]+\.md`)
	source := os.DirFS("../../..")
	err := fs.WalkDir(source, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		code, err := fs.ReadFile(source, path)
		if line := pointer.Find(code); line != nil && !strings.HasPrefix(path, "cmd/internal/release/") {
			t.Errorf("%s: %s", path, line)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}
