package storage

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/session"
)

func TestTrimCaches(t *testing.T) {
	home, cache, outside := t.TempDir(), t.TempDir(), t.TempDir()
	engine := &core.Engine{Store: &session.Store{Root: home + "/sessions"}, Sandbox: sandbox.Config{Home: home, Cache: cache}}
	check := func(errs ...error) {
		t.Helper()
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	files := []string{cache + "/projects/old/mod/f", cache + "/GOCACHE/f", cache + "/projects/new/f", outside + "/f"}
	for i, age := range []time.Duration{48 * time.Hour, 24 * time.Hour, 0, 0} {
		written := time.Now().Add(-age)
		check(os.MkdirAll(filepath.Dir(files[i]), 0o755), os.WriteFile(files[i], make([]byte, 100), 0o444))
		check(os.Chtimes(files[i], written, written))
	}
	_ = os.Symlink(outside, cache+"/projects/old/link") // Windows may refuse.
	check(os.Chmod(cache+"/projects/old/mod", 0o555))
	trim := func(limit int64, want ...string) {
		t.Helper()
		check(newSweep(engine).trimCaches(limit, ""))
		var left []string
		for _, file := range files {
			if _, err := os.Stat(file); err == nil {
				left = append(left, file)
			}
		}
		if diff := cmp.Diff(want, left); diff != "" {
			t.Errorf("at a limit of %d (-want +got):\n%s", limit, diff)
		}
	}
	trim(300, files...)
	trim(299, files[1:]...)

	open := engine.Store.Create(session.NewHeader(home))
	open.Keep()
	check(open.Sync())
	trim(0, files[2:]...)
	check(open.Close())
	trim(0, files[3:]...)
}
