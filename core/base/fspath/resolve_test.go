package fspath_test

import (
	"errors"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/deepseek/deepseek/core/base/fspath"
)

func TestAnAbsurdPathIsRefusedAtOnce(t *testing.T) {
	dir := t.TempDir()
	for _, rest := range []string{strings.Repeat("a/", 5000), strings.Repeat(strings.Repeat("a", 200)+"/", 500)} {
		if _, err := fspath.Resolve(filepath.Join(dir, rest)); !errors.Is(err, syscall.ENAMETOOLONG) {
			t.Errorf("a path of %d bytes gave %v", len(rest), err)
		}
	}
	deep := strings.Repeat("a/", 100)
	if resolved, err := fspath.Resolve(filepath.Join(dir, deep)); err != nil || !strings.HasSuffix(resolved, filepath.Clean(deep)) {
		t.Errorf("a deep path that is missing gave %q, %v", resolved, err)
	}
}
