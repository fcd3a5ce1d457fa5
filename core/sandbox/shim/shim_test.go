//go:build unix

package shim

import (
	"crypto/sha256"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestAStoreFollowsTheUsers(t *testing.T) {
	s := Store{Users: t.TempDir(), Own: t.TempDir()}
	put := func(store, name, content string, age time.Duration) {
		path := filepath.Join(store, name)
		check(t, publish(path, []byte(content)), os.Chtimes(path, time.Time{}, time.Now().Add(-age)))
	}
	for _, name := range []string{"cache/kept.crate", "cache/cleaned.crate", "index/ours", "index/theirs", "src/a/lib.rs"} {
		put(s.Users, name, "first", time.Hour)
	}
	s.fill(treatCrates)
	check(t, os.Remove(s.Users+"/cache/cleaned.crate"), os.WriteFile(s.Own+"/index/ours", []byte("fetched"), 0o600))
	put(s.Users, "index/theirs", "updated", 0)
	put(s.Users, "cache/later.crate", "later", 0)
	s.fill(treatCrates)

	for path, want := range map[string]string{
		s.Own + "/cache/kept.crate": "first", s.Own + "/cache/later.crate": "later",
		s.Own + "/index/ours": "fetched", s.Own + "/index/theirs": "updated", s.Users + "/index/ours": "first",
	} {
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%s holds %q, want %q", path, got, want)
		}
	}
	for _, name := range []string{"cache/cleaned.crate", "src"} {
		if _, err := os.Lstat(filepath.Join(s.Own, name)); err == nil {
			t.Errorf("%s is in the project's store", name)
		}
	}
}

func TestADamagedBuildIsAMiss(t *testing.T) {
	action := sha256.Sum256([]byte("action"))
	for name, damage := range map[string]func(entry, output string) error{
		"trimmed":      func(_, output string) error { return os.Remove(output) },
		"cut short":    func(_, output string) error { return os.Truncate(output, 1) },
		"half written": func(entry, _ string) error { return os.Truncate(entry, 100) },
		"a new format": func(entry, _ string) error { return os.WriteFile(entry, []byte("v2 a b\n"), 0o600) },
	} {
		c := goCache{own: t.TempDir(), users: t.TempDir()}
		output := goCache{own: c.users}.put(action[:], []byte("built")).DiskPath
		get := goRequest{Command: "get", ActionID: action[:]}
		if got := c.answer(get, nil); got.DiskPath != output || got.Size != 5 {
			t.Fatalf("before any damage, got %+v", got)
		}
		check(t, damage(goFile(c.users, action[:], "a"), output))
		if got := c.answer(get, nil); !got.Miss {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestACommandsOwnVariablesWin(t *testing.T) {
	t.Setenv("GOBIN", "/chosen")
	t.Setenv("GOPATH", "/users")
	Plan{Project: "/project", Redirect: []Variable{{"GOBIN", "", "/bin"}, {"GOPATH", "/users", "/project/go"}}}.redirect()
	if got := os.Getenv("GOBIN") + " " + os.Getenv("GOPATH"); got != "/chosen /project/go" {
		t.Errorf("got %s", got)
	}
}
