package composer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/deepseek/deepseek/tui/composer"
)

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEditing(t *testing.T) {
	for script, want := range map[string]string{
		"ab<left>x": "> ax|b",
		"a👨‍👩‍👧🇨🇳e\u0301<bs><bs><left>":          "> a|👨‍👩‍👧",
		"one two<c-w><c-a><c-y>":                 "> two|one",
		"a/b c<a-b><a-b><a-d>":                   "> a/| c",
		"a/b<a-bs>":                              "> a/|",
		"ab cd<home><c-right><c-k>":              "> ab|",
		"ab<c-j>cd<c-u><c-u>":                    "> ab|",
		"ab<c-t>":                                "> ba|",
		"ab<c-b><c-d><c-h>":                      "> |",
		"one two<c-_>":                           "> one |",
		"one<c-u><c-/>":                          "> one|",
		`a<s-enter>b\<enter>c`:                   "> a\n  b\n  c|",
		"a\x1b[2J\u202e":                         "> a␛[2J\uFFFD|",
		"the quick brown fox jumps":              "> the quick brown\n  fox jumps|",
		"seventeen-letters ":                     "> seventeen-letters\n  |",
		"一二三四五六七八九十":                             "> 一二三四五六七八\n  九十|",
		"一二三四五六七八，九":                             "> 一二三四五六七\n  八，九|",
		"abcd<c-j>x<c-j>abc<up><up>":             "> abc|d\n  x\n  abc",
		"the quick brown fox jumps<up>":          "> the quick| brown\n  fox jumps",
		"1<c-j>2<c-j>3<c-j>4<up>":                "> 2\n  3|\n  4",
		"1<c-j>2<c-j>3<c-j>4<up><up><up>":        "> 1|\n  2\n  3",
		"a<enter>b<enter>draft<up><up>":          "> a|",
		"a<enter>draft<up>x<down>":               "> draft|",
		"a<enter>draft<up><enter><up><up>":       "> draft|",
		"ax<enter>b<enter>ay<enter><c-r>a<c-r>":  "> ax\n  search history: a|",
		"ax<enter>b<enter><c-r>A<enter>":         "> ax|",
		"ax<enter>draft<c-r>a<esc>":              "> draft|",
		"ax<enter><c-r>z":                        ">\n  no match: z|",
		"one<enter>two<enter>one<enter><up><up>": "> two|",
	} {
		run(t, script, composer.Options{}, func(t *testing.T, u *user) {
			u.SetSize(22, 3)
			u.types(script)
			equal(t, u.screen(), want)
		})
	}
}

func TestVim(t *testing.T) {
	for script, want := range map[string]string{
		"":           "> one two.x\n  three fou|r",
		"gg2w":       "> one two|.x\n  three four",
		"ggeeb":      "> one |two.x\n  three four",
		"ggdw":       "> |two.x\n  three four",
		"ggcwx<esc>": "> |x two.x\n  three four",
		"ggdeu":      "> |one two.x\n  three four",
		"kdd":        "> |three four",
		"ggddp":      "> three four\n  |one two.x",
		"ccx":        "> one two.x\n  x|",
		"0xp":        "> one two.x\n  h|tree four",
		"bD":         "> one two.x\n  three|",
		"^3lCx":      "> one two.x\n  thrx|",
		"gg2dd":      "> |",
		"1GAx":       "> one two.xx|\n  three four",
		"Ox<esc>Goy": "> one two.x\n  x\n  three four\n  y|",
		"Ix<esc>$ay": "> one two.x\n  xthree foury|",
		"d<esc>hix":  "> one two.x\n  three fox|ur",
	} {
		run(t, script, composer.Options{}, func(t *testing.T, u *user) {
			u.SetVim(true)
			u.types("one two.x<c-j>three four<esc>" + script)
			equal(t, u.screen(), want)
			equal(t, u.sent, nil)
		})
	}
}

func TestPastes(t *testing.T) {
	long := strings.Repeat("\tline\n", 40)
	run(t, "fold", composer.Options{}, func(t *testing.T, u *user) {
		u.pastes(strings.ReplaceAll(long, "\n", "\r"))
		u.types("[40 lines]\xff0\xfe")
		equal(t, u.screen(), "> [40 lines][40 lines]\uFFFD0\uFFFD|")
		equal(t, u.Take().Text, long+"[40 lines]\uFFFD0\uFFFD")
		u.types("<up><home><right><bs>")
		equal(t, u.Text(), "[40 lines]\uFFFD0\uFFFD")
	})
	run(t, "unfold", composer.Options{}, func(t *testing.T, u *user) {
		u.pastes(long)
		u.pastes(long)
		u.types("<bs>")
		equal(t, u.Text(), strings.TrimSuffix(long, "\n"))
	})
	run(t, "huge", composer.Options{}, func(t *testing.T, u *user) {
		huge := strings.Repeat("字 word\x00\n", 1<<20)
		u.pastes(huge + "\xff")
		u.pastes(huge + "\xff")
		equal(t, u.screen(), "> [1048577 lines]|")
		equal(t, u.Text() == huge+"\uFFFD", true)
		equal(t, len(u.notices), 1)
	})
}

func TestBursts(t *testing.T) {
	for script, want := range map[string]struct {
		Draft string
		Sent  []string
	}{
		"h<enter>":                     {"", []string{"h"}},
		"hi<enter>":                    {"", []string{"hi"}},
		"hi<enter><c-j>":               {"", []string{"hi"}},
		"!make<enter>":                 {"", []string{"!make"}},
		"/he<enter>":                   {"", []string{"/help"}},
		"hi<tab>":                      {"hi", []string{"tab"}},
		"/he<tab>":                     {"/help ", nil},
		`\<enter>`:                     {"\n", nil},
		`a\<enter>b`:                   {"a\\\nb", nil},
		"a<enter><enter><tab>b<enter>": {"a\n\n\tb\n", nil},
		"/he<tab>b":                    {"/he\tb", nil},
		"a<enter><c-j>b<enter><c-j>c":  {"a\nb\nc", nil},
	} {
		run(t, script, composer.Options{Commands: commands, Dir: "."}, func(t *testing.T, u *user) {
			time.Sleep(time.Second)
			u.bursts(script)
			equal(t, u.Text(), want.Draft)
			equal(t, u.sent, want.Sent)
		})
	}
}

func TestKeysThatWereWaiting(t *testing.T) {
	for script, want := range map[string][]string{
		"hi<enter>": {"hi"}, "/he<enter>": {"/help"}, "see @go<enter>": {"see @go"}, "two<enter>lines<enter>": nil,
	} {
		run(t, script, composer.Options{Commands: commands, Dir: "."}, func(t *testing.T, u *user) {
			u.bursts(script)
			equal(t, u.sent, want)
		})
	}
}

func commands() []composer.Item {
	return []composer.Item{
		{Name: "help", Description: "Keys"},
		{Name: "new", Description: "Start over", Aliases: []string{"clear"}},
		{Name: "rename", Usage: "<title>"},
		{Name: "exit"},
	}
}

func TestMenus(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{".git/config", "out/main.o", "src/main.go", "src/domain.go", "my notes.md"} {
		write(t, dir, name, "")
	}
	write(t, dir, ".gitignore", "out\n")
	for script, want := range map[string]string{
		"/ex":             "> /ex|\n› /exit",
		"/e":              "> /e|\n› /exit\n  /help    Keys\n  /new     Start over",
		"/cl":             "> /cl|\n› /new  Start over",
		"/cl<enter>":      "/new> |",
		"/clear<enter>":   "/clear> |",
		"/<down><enter>":  "/new> |",
		"/ren<enter>":     "> /rename |",
		"/he<esc>":        "> /he|",
		"/he<esc><enter>": "/he> |",
		"/new<enter><up>": "/new> /new|",
		"/usr/bin<enter>": "/usr/bin> |",
		"a /he":           "> a /he|",
		"a @main":         "> a @main|\n› src/main.go\n  src/domain.go",
		"看，@smg<enter>":   "> 看，@src/main.go |",
		"@notes<tab>":     `> @"my notes.md" |`,
		"@sr<tab>":        "> @src/|\n› src/main.go\n  src/domain.go",
		"@config":         "> @config|",
		"me@main":         "> me@main|",
	} {
		run(t, script, composer.Options{Commands: commands, Dir: dir}, func(t *testing.T, u *user) {
			u.SetSize(60, 4)
			u.types(script)
			equal(t, strings.Join(u.sent, "")+u.screen(), want)
		})
	}
	run(t, "fresh index, and keys ahead of it", composer.Options{Dir: dir}, func(t *testing.T, u *user) {
		u.types("@<bs>")
		write(t, dir, "later.txt", "")
		u.bursts("@later<left><right><tab>")
		equal(t, u.Text(), "@later.txt ")
	})
}

func TestHistoryFile(t *testing.T) {
	options := composer.Options{History: write(t, t.TempDir(), "history", "{\"version\":1,\"text\":\"first\"}\n{\"torn")}
	run(t, "shared", options, func(t *testing.T, u *user) {
		var group sync.WaitGroup
		for i := range 8 {
			group.Go(func() { (&user{Composer: composer.New(options)}).types(fmt.Sprint(i, "<enter>")) })
		}
		group.Wait()
		u.types("mine<enter>" + strings.Repeat("<up>", 9))
		equal(t, len(u.Text()), 1)
		u.types("<up>")
		equal(t, u.Text(), "first")
	})
	run(t, "bounded and private", options, func(t *testing.T, u *user) {
		for i := range 100 {
			u.pastes(fmt.Sprint(i, strings.Repeat("x", 50_000)))
			u.Take()
		}
		info, err := os.Stat(options.History)
		if err != nil || info.Size() > 1<<20 || runtime.GOOS != "windows" && info.Mode() != 0o600 {
			t.Errorf("history is %+v, %v", info, err)
		}
		u = &user{Composer: composer.New(options)}
		u.types("<c-r>89x")
		equal(t, u.Text()[:3], "89x")
	})
}

func TestImages(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the paths and the clipboard program are Unix's")
	}
	dir := t.TempDir()
	path := write(t, dir, "a b.PNG", "")
	for _, drop := range []string{path, "'" + path + "' ", strings.ReplaceAll(path, " ", `\ `), "file://" + strings.ReplaceAll(path, " ", "%20")} {
		run(t, "drop", composer.Options{}, func(t *testing.T, u *user) {
			u.pastes(drop)
			equal(t, u.Take(), composer.Draft{Text: "[image a b.PNG]", Images: []string{path}})
			u.types("<up><bs>")
			u.Restore(composer.Draft{Text: drop})
			u.pastes(dir + "/missing.png")
			equal(t, u.Take(), composer.Draft{Text: drop + dir + "/missing.png"})
		})
	}
	t.Setenv("PATH", dir)
	t.Setenv("TMPDIR", dir)
	u := &user{Composer: composer.New(composer.Options{})}
	u.bursts("<c-v>")
	equal(t, len(u.notices), 1)
	write(t, dir, "osascript", "#!/bin/sh\necho '«data PNGf89504E47»'")
	u.bursts("<c-v>")
	saved, _ := os.ReadFile(u.Take().Images[0])
	equal(t, string(saved), "\x89PNG")
}

func TestArgumentsComplete(t *testing.T) {
	complete := func(given []string) []composer.Argument {
		return map[string][]composer.Argument{
			"":   {{Word: "12"}, {Word: "1"}, {Word: "undo"}},
			"12": {{Word: "files"}, {Word: "both"}},
		}[strings.Join(given, " ")]
	}
	options := composer.Options{Commands: func() []composer.Item {
		return []composer.Item{{Name: "rewind", Aliases: []string{"restore"}, Complete: complete}, {Name: "side"}}
	}}
	for script, want := range map[string]string{
		"/rewind <enter>":                    "/rewind ",
		"/rewind u<tab><enter>":              "/rewind undo ",
		"/restore u<enter><enter>":           "/restore undo ",
		"/rewind 1<enter>":                   "/rewind 1",
		"/rewind <tab><down><enter><enter>":  "/rewind 12 both ",
		"/rewind u<esc><enter>":              "/rewind u",
		"/rewind up to the first one<enter>": "/rewind up to the first one",
		"/side u<enter>":                     "/side u",
	} {
		run(t, script, options, func(t *testing.T, u *user) {
			if u.types(script); len(u.sent) != 1 || u.sent[0] != want {
				t.Errorf("it sent %q, and not %q", u.sent, want)
			}
		})
	}
	run(t, "a line and its Enter together", options, func(t *testing.T, u *user) {
		if u.bursts("/rewind u<enter>"); len(u.sent) != 1 || u.sent[0] != "/rewind u" {
			t.Errorf("it sent %q", u.sent)
		}
	})
}
