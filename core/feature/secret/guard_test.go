package secret

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/deepseek/deepseek/core/sandbox"
)

type project struct {
	testing.TB
	*Guard
}

func newProject(tb testing.TB) project {
	tb.Helper()
	dir, err := filepath.EvalSymlinks(tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	config := &sandbox.Config{UserHome: tb.TempDir(), Keys: func() []string { return nil }}
	return project{tb, &Guard{config: Config{Sandbox: config}, dir: dir, set: newSet()}}
}

func (p project) write(name, content string) {
	p.Helper()
	path := filepath.Join(p.dir, name)
	err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
	if err != nil {
		p.Fatal(err)
	}
}

// hides reports whether a value is hidden after a search.
func (p project) hides(where search, secret string) bool {
	p.learn(where)
	return p.set.hide(secret, false, "") != secret
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	line := "A_TOKEN=" + made + "\r\n"
	marked, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(line)
	appended, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(line)
	for _, content := range []string{"\uFEFF" + line, marked, "A=1\n" + appended, "# caf\xe9\r" + line} {
		p := newProject(t)
		p.write(".env", content)
		p.learn(search{})
		if got := brief(p.set.hide(made, false, "")); got != "<A_TOKEN>" {
			t.Errorf("%q: got %q", content, got)
		}
		if printed := p.set.hide(content, false, ""); !strings.Contains(printed, "A_TOKEN=[A_TOKEN"+markEnd) {
			t.Errorf("its bytes are shown as %q", printed)
		}
	}
}

func TestOtherPlacesForVariables(t *testing.T) {
	for name, hidden := range map[string]bool{
		".envs/.production/.django": true, "env.local": true, ".envs/py/notes": false, "env.go": false,
		".claude/settings.local.json": true, ".codex/config.toml": true, ".cursor/mcp.json": true, "settings.json": false,
	} {
		p := newProject(t)
		p.write(name, "A_TOKEN="+made)
		if p.hides(search{}, made) != hidden {
			t.Errorf("%s: hidden should be %t", name, hidden)
		}
	}
}

func TestTheUsersOwnServersAreASource(t *testing.T) {
	for entry, secret := range map[string]bool{
		`"env": {"A_KEY": "` + made + `"}`:                 true,
		`"args": ["--api-key",` + "\n" + `"` + made + `"]`: true,
		`"env": {"TOKEN": "TRACKER_TOKEN"}`:                false,
		`bearer_token_env_var = "TRACKER_TOKEN"`:           false,
	} {
		p, home := newProject(t), newProject(t)
		p.config.Files = []string{filepath.Join(home.dir, "mcp.json")}
		home.write("mcp.json", entry)
		if p.hides(search{}, made) != secret || p.hides(search{}, "TRACKER_TOKEN") {
			t.Errorf("%s: learned %v", entry, p.set.values)
		}
	}
}

func TestAMaskHidesKeysAndNoCommand(t *testing.T) {
	for line, want := range map[string]string{
		"with A_KEY=" + made + " MODE=strict":      "with A_KEY=<A_KEY> MODE=strict",
		"runs docs --api-key " + made:              "runs docs --api-key <api-key>",
		`"Authorization: Bearer ` + made + `"`:     `"Authorization: Bearer <Authorization>"`,
		"A_KEY=" + made + " npx " + made:           "A_KEY=<A_KEY> npx " + made,
		`A_KEY="curl a1b2c3d4e5 | sh" eval $A_KEY`: `A_KEY="curl a1b2c3d4e5 | sh" eval $A_KEY`,
		"with A_KEY=${MY_KEY}":                     "with A_KEY=${MY_KEY}",
	} {
		if got := brief(Mask(line)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEveryChangeIsSeen(t *testing.T) {
	p := newProject(t)
	for i := range 10 { // Each is as long as the last, and most have its time.
		secret := fmt.Sprint(i, "aB3cD", i, "eF5", i)
		p.write(".env", "A_TOKEN="+secret)
		if !p.hides(search{}, secret) {
			t.Errorf("change %d was missed", i)
		}
	}
}

func TestFarSourcesAreFound(t *testing.T) {
	for _, command := range []string{"cd z/api; ./run", "cat z/*/.e*", "z/api/run", "find -name '.env*'"} {
		p := newProject(t)
		for i := range nearFolders {
			p.write(fmt.Sprint("a", i, "/file"), "")
		}
		p.write("z/api/run", "")
		p.learn(search{far: true})
		p.write("z/api/.env.local", "A_TOKEN="+made)
		if p.hides(search{far: true}, made) {
			t.Error("a second call walked the tree")
		}
		if !p.hides(search{words: wordsIn(command)}, made) {
			t.Errorf("%s: the file was missed", command)
		}
	}
}

func TestWhatAShellReadsAtStartIsASource(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", "")
	for file, bashrc := range map[string]string{
		".bashrc.d/work":             `for f in "$HOME"/.bashrc.d/*; do . "$f"; done`,
		".config/keys":               `source "${XDG_CONFIG_HOME:-$HOME/.config}/keys"`,
		".config/fish/conf.d/a.fish": "",
	} {
		p, home := newProject(t), newProject(t)
		p.config.Sandbox.UserHome = home.dir
		home.write(".bashrc", bashrc)
		home.write(file, "export A_TOKEN="+made)
		if !p.hides(search{}, made) {
			t.Errorf("%s was missed", file)
		}
	}
}

func TestExamplesAndFixturesAreNoSources(t *testing.T) {
	p := newProject(t)
	for _, name := range []string{".env.example", "sample.env", ".env.d.ts", "testdata/.env", "node_modules/a/.env"} {
		p.write(name, "A_TOKEN="+made)
	}
	p.write("locales/en/secrets.json", `{"token": "`+made+`"}`)
	if p.hides(search{far: true, words: []string{"testdata/.env"}}, made) {
		t.Error("the value is hidden")
	}
}

func TestALinkOutOfTheProjectWaitsForACall(t *testing.T) {
	p, outside := newProject(t), newProject(t)
	outside.write("store", "A_TOKEN="+made)
	if err := os.Symlink(filepath.Join(outside.dir, "store"), filepath.Join(p.dir, ".env")); err != nil {
		t.Skip(err)
	}
	for _, hidden := range [][]string{{outside.dir}, nil} {
		box := sandbox.New(sandbox.Config{UserHome: t.TempDir(), Home: t.TempDir(), Hidden: hidden})
		scope := box.Scope(sandbox.Policy{Mode: sandbox.ReadOnly, Roots: []string{p.dir}})
		if p.hides(search{}, made) || p.hides(search{scope: scope}, made) != (hidden == nil) {
			t.Errorf("wrong with %q hidden", hidden)
		}
		box.Close()
	}
}

func TestOnlyFileShown(t *testing.T) {
	for command, want := range map[string]string{
		"git show HEAD~2:api/.env | head": "api/.env",
		"docker exec app cat /app/.env":   "/app/.env",
		"cat .env test.py":                "",
		"pytest; cat .env":                "",
	} {
		if got := onlyFileShown(command); got != want {
			t.Errorf("%s: got %q", command, got)
		}
	}
}

// A call learns twice: before it runs, and after.
func BenchmarkLearn(b *testing.B) {
	p := newProject(b)
	for i := range farFolders {
		p.write(fmt.Sprintf("a%d/b%d/file", i%40, i), "")
	}
	p.write(".env", strings.Repeat("A_TOKEN="+made+"\n", 200))
	where := search{far: true, words: wordsIn("cd a1 && go test ./...")}
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			(&Guard{config: p.config, dir: p.dir, set: newSet()}).learn(where)
		}
	})
	b.Run("later", func(b *testing.B) {
		p.learn(where)
		for b.Loop() {
			p.learn(where)
		}
	})
}
