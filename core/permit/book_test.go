package permit

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/deepseek/deepseek/core/permit/rule"
	"github.com/deepseek/deepseek/core/sandbox/proxy"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func listing(t *testing.T, b *Book) string {
	t.Helper()
	page, err := b.Read()
	must(t, err)
	return fmt.Sprint(page.Rules.Rules(), page.Hosts)
}

func TestWhatIsSavedHoldsForTheWholeProjectAndNoOther(t *testing.T) {
	home := t.TempDir()
	for _, dir := range []string{".git", "shop/.git", "shop/api", "notes", "drafts"} {
		must(t, os.MkdirAll(filepath.Join(home, dir), 0o700))
	}
	home, _ = filepath.EvalSymlinks(home)
	open := func(dir string) *Book {
		return NewBook(Config{Store: filepath.Join(home, "store")}, rule.Place{Dir: filepath.Join(home, dir), Home: home})
	}
	top, below := open("shop"), open("shop/api")
	if got := listing(t, below); got != "[] []" {
		t.Fatal(got)
	}
	must(t, top.AddRules(t.Context(), rule.Deny, "Read(./private/**)", " Read(./private/**) "))
	must(t, top.AddHost(t.Context(), proxy.Host{Name: "go.dev"}))
	must(t, open("notes").AddHost(t.Context(), proxy.Host{Name: "notes.test"}))
	if got := listing(t, below); got != "[the deny rule Read(./private/**)] [go.dev]" {
		t.Error(got)
	}
	if below.Denials().Forbids(filepath.Join(home, "shop/private/a"), false) == "" {
		t.Error("a session in a subfolder can read what the project denies")
	}
	if got := listing(t, open("drafts")); got != "[] []" {
		t.Error("a repository of dotfiles made one project of the home:", got)
	}

	must(t, errors.Join(below.Remove(t.Context(), "GO.dev"), below.Remove(t.Context(), "Read(./private/**)")))
	if err := top.Remove(t.Context(), "go.dev"); !errors.Is(err, ErrNotSaved) || listing(t, top) != "[] []" {
		t.Error(err, listing(t, top))
	}
}

func TestNoAnswerIsLostAmongSeveralWriters(t *testing.T) {
	config, place := Config{Store: t.TempDir()}, rule.Place{Dir: t.TempDir()}
	var writers sync.WaitGroup
	const each = 8
	for i := range each {
		writers.Go(func() { // Each book takes the lock by a descriptor of its own, as a process would.
			if err := NewBook(config, place).AddRules(t.Context(), rule.Allow, fmt.Sprintf("Bash(tool%d *)", i)); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if got := listing(t, NewBook(config, place)); strings.Count(got, "tool") != each {
		t.Error(got)
	}
}

func TestAStoreThatCannotBeUsedIsNamedAndKept(t *testing.T) {
	for content, want := range map[string]string{
		"{\"version\": 1,\n\"deny\": [\"Bash(a)\",\n\"Bash(b\"]}": `.json:3: "Bash(b" is not a rule`,
		"{\"version\": 1,\n\"hosts\": [\"https://a.test\"]}":      `.json:2: "https://a.test" is not a host`,
		"{\"version\": 1,\n\"denny\": []}":                        `line 2: "/denny" is not a known key`,
		`{"version": 1, "deny": [`:                                "line 1 is not valid JSON",
		`{"version": 2, "rules": {}}`:                             "a later release",
	} {
		b := NewBook(Config{Store: t.TempDir()}, rule.Place{Dir: t.TempDir()})
		must(t, b.AddRules(t.Context(), rule.Deny, "Bash(rm *)"))
		must(t, os.WriteFile(b.File(), []byte(content), 0o600))
		for range 2 {
			if page, err := b.Read(); err == nil || !strings.Contains(err.Error(), want) || len(page.Rules.Rules()) != 1 {
				t.Errorf("%s: got %v, want %s and the last good rules", content, err, want)
			}
		}
		err := b.AddRules(t.Context(), rule.Allow, "Edit")
		if after, _ := os.ReadFile(b.File()); err == nil || string(after) != content {
			t.Errorf("%s: adding gave %v, and left %s", content, err, after)
		}
	}
}

func TestAFileThatWasLongUnchangedIsStillWatched(t *testing.T) {
	b := NewBook(Config{Store: t.TempDir()}, rule.Place{Dir: t.TempDir()})
	for age, name := range []string{"aa", "bb"} {
		must(t, os.WriteFile(b.File(), []byte(`{"deny": ["Bash(`+name+`)"]}`), 0o600))
		saved := time.Now().Add(-time.Duration(age+1) * time.Hour)
		must(t, os.Chtimes(b.File(), saved, saved))
		for range 2 {
			if got := listing(t, b); !strings.Contains(got, name) {
				t.Errorf("after %s was saved, the book has %s", name, got)
			}
		}
	}
}
