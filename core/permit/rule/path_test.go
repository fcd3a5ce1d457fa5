//go:build unix

package rule

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/deepseek/deepseek/core/base/fspath"
)

func TestPaths(t *testing.T) {
	for _, tt := range []struct{ rules, covered, clear string }{
		{"deny Read(.env)", ".env a/b/.env .ENV .env/x /work/.env", ".env.local x.env /.env"},
		{"deny Read(./.env)", ".env", "a/.env"},
		{"deny Read(./private/**)", "private private/a/b", "a/private privateer"},
		{"deny Read(private/**)", "private/a a/private/b", "privateer"},
		{"deny Read(private/)", "private/a a/private/b", "x"},
		{"deny Read(src/*.key)", "src/a.key", "src/a/b.key a/src/b.key"},
		{"deny Read(*.{pem,key})", "a.pem a/b.key", "a.pub"},
		{"deny Read(/docs/**/*.md)", "/work/docs/a.md /work/docs/a/b.md", "docs/a.md /docs/a.md"},
		{"deny Read(~/Documents/*.pdf)", "/home/me/Documents/a.pdf", "/home/me/a.pdf"},
		{"deny Read(//etc/passwd)", "/etc/passwd", "etc/passwd"},
		{"deny Read(//**/.env)", "/.env /srv/a/.env", "/srv"},
		{"deny Read(../other/**)", "/work/other/a", "other/a"},
		{`deny Read(./\[old\](1)/**)`, "[old](1)/a", "o(1)/a"},
		{"deny Read(［草稿］*);deny Read(./José)", "［草稿］一 Jose\u0301/a", "草一"},
		{"deny Read(.env*);deny Read(!.env.example)", ".env.local", ".env.example a/.env.example"},
		{"deny Read(!.env.example);deny Read(.env*)", ".env.example", "x"},
		{"deny Read(keys/**);deny Read(!keys/public/**)", "keys/public/a", "x"},
		{"deny Read(~/notes/*);deny Read(!~/notes/a)", "/home/me/notes/a", "x"},
		{"deny Edit(*.lock)", "", "a.lock"},
		{"allow Edit(src/**)", "src/a src/a/b", "a/src/b SRC/a /work/src/a"},
		{"allow Write(*.md)", "a/b.md", "a.go /tmp/a.md"},
	} {
		set := setOf(t, somewhere, strings.Split(tt.rules, ";")...)
		for want, paths := range map[bool]string{true: tt.covered, false: tt.clear} {
			for path := range strings.FieldsSeq(paths) {
				c := Call{Tool: "read", Reads: []string{fspath.Abs(somewhere.Dir, path)}}
				if strings.HasPrefix(tt.rules, "allow") {
					c = Call{Tool: "edit", Changes: c.Reads}
				}
				if got := set.Judge(c) != (Judgement{}); got != want {
					t.Errorf("%s covers %s: got %t", tt.rules, path, got)
				}
			}
		}
	}
	if top, rest := root("windows", "c/Users/me"); top != `c:\` || rest != "Users/me" {
		t.Errorf("on Windows, got %s and %s", top, rest)
	}
}

func TestTheFilesThatACommandNames(t *testing.T) {
	expect(t, setOf(t, somewhere, "deny Read(.env)", "deny Read(~/diary)", "ask Edit(/shop/db/**)"), command, map[string][]string{
		"deny": {"cat .env", "grep KEY api/.env", "wc < .env", "echo A=1 >> .env", "cp .env /tmp/x", "cd ~ && head -n 5 diary"},
		"ask":  {"rm -r db", "cd db; echo > new.sql", "sed -i s/a/b/ db/1.sql", "cp x db/", "sudo tee db/x"},
		"none": {"echo .env >> .gitignore", "grep .env .gitignore", "ls -a .env", "cat db/1.sql", "cp db/1.sql x", "cd $D; rm -r db"},
	})
}

func touch(t interface{ Fatal(...any) }, dir string, files ...string) {
	for _, file := range files {
		path := filepath.Join(dir, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func tempDir(t *testing.T) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestALinkInAPatternIsFollowedOnlyToNarrow(t *testing.T) {
	dir := tempDir(t)
	touch(t, dir, "real/a")
	if err := os.Symlink("real", filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	change := Call{Tool: "edit", Changes: []string{filepath.Join(dir, "real/a")}}
	for rule, want := range map[string]string{"deny Edit(./link/**)": "deny", "allow Edit(./link/**)": "none"} {
		if got := outline(setOf(t, Place{Dir: dir}, rule).Judge(change)); got != want {
			t.Errorf("%s: got %s", rule, got)
		}
	}
}

// What the sandbox is told to mask is exactly what file tools refuse.
func TestFindAgreesWithForbids(t *testing.T) {
	dir := tempDir(t)
	files := strings.Fields("a.k b a/a.k a/b/a.k a/b/b a/c c/a/b c/b.k/a")
	touch(t, dir, files...)
	name := rapid.SampledFrom(strings.Fields("a b c * ** *.k [ab]"))
	pattern := rapid.Custom(func(t *rapid.T) string {
		start := rapid.SampledFrom([]string{"", "./", "!", "/" + dir + "/"}).Draw(t, "start")
		tool := rapid.SampledFrom([]string{"Read", "Edit"}).Draw(t, "tool")
		return fmt.Sprintf("deny %s(%s%s)", tool, start, strings.Join(rapid.SliceOfN(name, 1, 3).Draw(t, "names"), "/"))
	})
	rapid.Check(t, func(rt *rapid.T) {
		set := setOf(t, Place{Dir: dir}, rapid.SliceOfN(pattern, 1, 3).Draw(rt, "rules")...)
		unreadable, unchangeable, _ := set.Find()
		for _, file := range files {
			path := filepath.Join(dir, file)
			holds := func(found string) bool { return fspath.Within(path, found) }
			hidden := slices.ContainsFunc(unreadable, holds)
			fixed := hidden || slices.ContainsFunc(unchangeable, holds)
			if hidden != (set.Forbids(path, false) != "") || fixed != (set.Forbids(path, true) != "") {
				rt.Errorf("%s: found %q and %q", file, unreadable, unchangeable)
			}
		}
	})
}

func TestFindSaysWhenItStops(t *testing.T) {
	dir := tempDir(t)
	for i := range maxFound + 1 {
		touch(t, dir, fmt.Sprint("many/", i, ".key"))
	}
	for rule, want := range map[string]bool{"deny Read(*.key)": false, "deny Read(./many/**)": true} {
		if _, _, complete := setOf(t, Place{Dir: dir}, rule).Find(); complete != want {
			t.Errorf("%s: complete is %t", rule, complete)
		}
	}
}
