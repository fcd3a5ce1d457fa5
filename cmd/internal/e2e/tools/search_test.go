//go:build unix

package tools_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// withoutNotes drops the remarks that follow what searches found.
func withoutNotes(results []string) []string {
	for i := range results {
		results[i], _, _ = strings.Cut(results[i], "\n\n(")
	}
	return results
}

func TestGlob(t *testing.T) {
	w := e2e.NewWorld(t)
	for i, name := range []string{"src/z.go", "a.go", ".hidden/b.go", "ignored/c.go", "src/deep/d.ts", ".git/e.go"} {
		at := time.Unix(int64(1e9+i), 0)
		w.Check(os.Chtimes(w.Write(name, ""), at, at))
	}
	w.Write(".gitignore", "ignored\n")
	for i := range 120 {
		w.Write(fmt.Sprintf("many/%d.txt", i), "")
	}
	glob := func(pattern, path string) llmtest.Call { return call("glob", args{"pattern": pattern, "path": path}) }
	results := w.Calls(glob("*.go", ""), glob("src/**/*.{go,ts}", ""), glob("deep/*", "src"), glob(w.Dir+"/src/*.go", ""), glob("*.rs", ""), glob("*.txt", ""), glob("[", ""))
	w.Equal(results[:5], []string{".hidden/b.go\na.go\nsrc/z.go\nignored/c.go", "src/deep/d.ts\nsrc/z.go", "src/deep/d.ts", "src/z.go", "No files found"})
	w.Has(results[5], "\n\n(Showing 100 of 120 paths")
	w.Equal(strings.Count(w.Read(regexp.MustCompile(`at: (\S+)\. `).FindStringSubmatch(results[5])[1]), ".txt"), 120)
	w.Has(results[6], "Error: ", "not a valid glob")
}

func TestGrep(t *testing.T) {
	w := e2e.NewWorld(t)
	for name, content := range map[string]string{
		".git/HEAD": "", ".gitignore": "build/\r\n*.log\n!keep.log\n", ".hidden": "needle", "build/out": "needle", "a.log": "needle", "keep.log": "needle",
		"b.go": "x\r\nNeedle 变量\r\n", "a/c.ts": "needle\nneedles\n", "binary": "needle\x00", "latin": "caf\xe9 pin",
		"long": strings.Repeat("界", 1000) + "pin", "wide": "\xff\xfep\x00i\x00n\x00", "many": strings.Repeat("row\n", 100_000),
	} {
		w.Write(name, content)
	}
	calls := []llmtest.Call{
		llmtest.Grep(`(?i)needle\b`, "", ""), llmtest.Grep(`\s\w+$`, "", "*.{go,ts}"), llmtest.Grep("needle", "build", ""), llmtest.Grep("needle", "a.log", "*.go"),
		llmtest.Grep("pin", "", ""), llmtest.Grep("absent", "", ""), llmtest.Grep("^row", "", ""), llmtest.Grep("(", "", ""), llmtest.Grep("x", "nowhere", ""),
	}
	for _, results := range [][]string{w.Calls(calls...), w.Calls(calls...)} {
		w.Equal(results[:6], []string{
			"Found 3 matches\n\na/c.ts\nLine 1: needle\n\nb.go\nLine 2: Needle 变量\n\nkeep.log\nLine 1: needle",
			"Found 1 match\n\nb.go\nLine 2: Needle 变量",
			"Found 1 match\n\nbuild/out\nLine 1: needle",
			"Found 1 match\n\na.log\nLine 1: needle",
			"Found 3 matches\n\nlatin\nLine 1: caf\uFFFD pin (line is not valid UTF-8)\n\nlong\nLine 1: ..." + strings.Repeat("界", 665) + "pin (line truncated)\n\nwide\nLine 1: pin",
			"No matches found",
		})
		w.Has(results[6], "Found 250 of 100000 matches\n\nmany\nLine 1: row\n", "Line 250: row\n\n(Full result stored at: ")
		w.Has(w.Read(regexp.MustCompile(`at: (\S+)\. `).FindStringSubmatch(results[6])[1]), "Line 99999: row\nLine 100000: row")
		for _, result := range results[7:] {
			w.Has(result, "Error: ")
		}
	}
}

func TestGlobStartsWhereThePatternDoes(t *testing.T) {
	w := e2e.NewWorld(t)
	other := w.Write("../other/a.go", "")
	w.Write("../other/deep/b.ts", "")
	w.Write("src/in/c.go", "")
	w.Write("src/out/d.go", "")
	glob := func(pattern, path string) llmtest.Call { return call("glob", args{"pattern": pattern, "path": path}) }
	w.Equal(w.Calls(
		glob("../other/*.go", ""), glob(w.Root+"/other/*.go", "src"), glob(other, ""), glob(w.Root+"/oth*/*.go", ""), glob("../other/*/*.ts", ""), glob("../other/*.ts", ""),
		glob("../out/*", "src/in"), glob("src/in/*.go", "src"), glob("src/**/*.go", "src/in"), glob("../absent/*", ""),
	), []string{other, other, other, other, w.Root + "/other/deep/b.ts", "No files found", "src/out/d.go", "src/in/c.go", "src/in/c.go", "No files found"})
}

func TestGlobPatternObeysTheSandbox(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Write(w.Home+"/.ssh/id_test", "")
	results := w.Calls(call("glob", args{"pattern": "../home/.ssh/*"}), call("glob", args{"pattern": "../home/**/id_*"}))
	w.Has(results[0], "Error: ", "may hold credentials")
	w.Equal(results[1], "No files found")
}

func TestGrepHiddenFilesAndOtherAlphabets(t *testing.T) {
	w := e2e.NewWorld(t)
	for name, content := range map[string]string{
		".eslintrc.json": "rule", ".ci.yml": "rule", ".github/a.yml": "rule", ".github/.b/c.yml": "rule", ".ignore": ".no.yml", ".no.yml": "rule",
		"latin": "caf\xe9 x", "words": "一个 函数。\n函数名\nun café noir\ncafés\néfoo\n-v É",
	} {
		w.Write(name, content)
	}
	calls := []llmtest.Call{
		llmtest.Grep("rule", "", ".eslintrc*"), llmtest.Grep("rule", "", "*.yml"), llmtest.Grep("rule", "", "{.github,.gitea}/**/*.yml"), llmtest.Grep("rule", "", ""),
		llmtest.Grep("caf.*x", "", ""), llmtest.Grep(`\b函数\b`, "", ""), llmtest.Grep(`\bcafé\b`, "", ""), llmtest.Grep(`\bfoo`, "", ""), llmtest.Grep(`\Bfoo`, "", ""), llmtest.Grep(`(?i)-V é`, "", ""), llmtest.Grep(`a\x00`, "", ""),
	}
	const one, none = "Found 1 match\n\n", "No matches found"
	want := []string{
		one + ".eslintrc.json\nLine 1: rule", one + ".ci.yml\nLine 1: rule", one + ".github/a.yml\nLine 1: rule", none,
		one + "latin\nLine 1: caf\uFFFD x (line is not valid UTF-8)", one + "words\nLine 1: 一个 函数。", one + "words\nLine 3: un café noir",
		none, one + "words\nLine 5: éfoo", one + "words\nLine 6: -v É", none,
	}
	w.Equal(withoutNotes(w.Calls(calls...)), want)
}

// On random trees and ignore files, grep finds what ripgrep does.
func TestGrepAgreesWithRipgrep(t *testing.T) {
	w := e2e.NewWorld(t)
	if _, err := exec.LookPath("rg"); err != nil {
		t.Skip(err)
	}
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(choices string) string {
		words := strings.Split(choices, " ")
		return words[random.IntN(len(words))]
	}
	var calls []llmtest.Call
	var want [][]string
	for tree := range 40 {
		root := fmt.Sprint(w.Root, "/t", tree) // In the session's directory, .gitignore would need no repository.
		place := func() string { return fmt.Sprint(root, "/", pick("a/ b/ a/b/ .h/ b/a/  ")) }
		w.Write(place()+pick(".git/HEAD .git/HEAD other"), "")
		w.Write(fmt.Sprint(root, "/", pick(".git/HEAD .git/HEAD other")), "")
		for range 4 {
			var lines string
			for range 3 {
				lines += pick("!  ") + pick("/ **/ a/   ") + pick("a b *.go x.* [!x].txt .h .env *.{go,md} ?.md b/**") + pick("/    ") + pick("\n \r\n")
			}
			w.Write(place()+pick(".gitignore .gitignore .ignore .rgignore .git/info/exclude"), lines)
		}
		for range 25 {
			w.Write(place()+pick("x.go y.go x.txt y.txt z.md .env"), "all\n"+pick("foo Foo_bar 中foo foo٣ K\u212A a.b")+pick("\n \r\n \t\n "))
		}
		for _, pattern := range []string{"all", pick(`\bfoo\b (?i)FOO|kk \w+\d$ [^\w\s] o\B ^\W*$ [[:upper:]]. \S{4,}\s`)} {
			found := w.Sh(fmt.Sprintf(`rg --no-config --crlf --line-number --regexp '%s' %s | cut -d: -f1,2`, pattern, root))
			calls, want = append(calls, llmtest.Grep(pattern, root, "")), append(want, slices.Sorted(strings.FieldsSeq(found)))
		}
	}
	for i, result := range w.Calls(calls...) {
		var got []string
		for _, group := range strings.Split(result, "\n\n")[1:] {
			file, rows, _ := strings.Cut(group, "\n")
			for _, row := range regexp.MustCompile(`(?m)^Line (\d+):`).FindAllStringSubmatch(rows, -1) {
				got = append(got, file+":"+row[1])
			}
		}
		slices.Sort(got)
		w.Equal(got, want[i])
	}
}

func TestGrepHeedsGitignoreWithoutARepository(t *testing.T) {
	w := e2e.NewWorld(t)
	for _, dir := range []string{w.Dir, w.Root + "/extra"} {
		w.Write(dir+"/.gitignore", "*.log\n")
		w.Write(dir+"/sub/a.log", "needle")
	}
	w.Write("sub/a", "needle")
	const found = "Found 1 match\n\nsub/a\nLine 1: needle"
	results := w.CallsWith([]string{"--add-dir", "../extra"}, llmtest.Grep("needle", "", ""), llmtest.Grep("needle", "sub", ""), llmtest.Grep("needle", "../extra", ""))
	w.Equal(withoutNotes(results), []string{found, found, "No matches found"})
}
