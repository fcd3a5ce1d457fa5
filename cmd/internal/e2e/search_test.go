//go:build unix

package e2e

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

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func grep(pattern, path, include string) llmtest.Call {
	return call("grep", args{"pattern": pattern, "path": path, "include": include})
}

// withoutNotes drops the remarks that follow what searches found.
func withoutNotes(results []string) []string {
	for i := range results {
		results[i], _, _ = strings.Cut(results[i], "\n\n(")
	}
	return results
}

func TestGlob(t *testing.T) {
	w := newWorld(t)
	for i, name := range []string{"src/z.go", "a.go", ".hidden/b.go", "ignored/c.go", "src/deep/d.ts", ".git/e.go"} {
		at := time.Unix(int64(1e9+i), 0)
		w.check(os.Chtimes(w.write(name, ""), at, at))
	}
	w.write(".gitignore", "ignored\n")
	for i := range 120 {
		w.write(fmt.Sprintf("many/%d.txt", i), "")
	}
	glob := func(pattern, path string) llmtest.Call { return call("glob", args{"pattern": pattern, "path": path}) }
	results := w.calls(glob("*.go", ""), glob("src/**/*.{go,ts}", ""), glob("deep/*", "src"), glob(w.dir+"/src/*.go", ""), glob("*.rs", ""), glob("*.txt", ""), glob("[", ""))
	w.equal(results[:5], []string{".hidden/b.go\na.go\nsrc/z.go\nignored/c.go", "src/deep/d.ts\nsrc/z.go", "src/deep/d.ts", "src/z.go", "No files found"})
	w.has(results[5], "\n\n(Showing 100 of 120 paths")
	w.equal(strings.Count(w.read(regexp.MustCompile(`at: (\S+)\. `).FindStringSubmatch(results[5])[1]), ".txt"), 120)
	w.has(results[6], "Error: ", "not a valid glob")
}

func TestGrep(t *testing.T) {
	w := newWorld(t)
	for name, content := range map[string]string{
		".git/HEAD": "", ".gitignore": "build/\r\n*.log\n!keep.log\n", ".hidden": "needle", "build/out": "needle", "a.log": "needle", "keep.log": "needle",
		"b.go": "x\r\nNeedle 变量\r\n", "a/c.ts": "needle\nneedles\n", "binary": "needle\x00", "latin": "caf\xe9 pin",
		"long": strings.Repeat("界", 1000) + "pin", "wide": "\xff\xfep\x00i\x00n\x00", "many": strings.Repeat("row\n", 100_000),
	} {
		w.write(name, content)
	}
	calls := []llmtest.Call{
		grep(`(?i)needle\b`, "", ""), grep(`\s\w+$`, "", "*.{go,ts}"), grep("needle", "build", ""), grep("needle", "a.log", "*.go"),
		grep("pin", "", ""), grep("absent", "", ""), grep("^row", "", ""), grep("(", "", ""), grep("x", "nowhere", ""),
	}
	for _, results := range [][]string{w.calls(calls...), w.calls(calls...)} {
		w.equal(results[:6], []string{
			"Found 3 matches\n\na/c.ts\nLine 1: needle\n\nb.go\nLine 2: Needle 变量\n\nkeep.log\nLine 1: needle",
			"Found 1 match\n\nb.go\nLine 2: Needle 变量",
			"Found 1 match\n\nbuild/out\nLine 1: needle",
			"Found 1 match\n\na.log\nLine 1: needle",
			"Found 3 matches\n\nlatin\nLine 1: caf\uFFFD pin (line is not valid UTF-8)\n\nlong\nLine 1: ..." + strings.Repeat("界", 665) + "pin (line truncated)\n\nwide\nLine 1: pin",
			"No matches found",
		})
		w.has(results[6], "Found 250 of 100000 matches\n\nmany\nLine 1: row\n", "Line 250: row\n\n(Full result stored at: ")
		w.has(w.read(regexp.MustCompile(`at: (\S+)\. `).FindStringSubmatch(results[6])[1]), "Line 99999: row\nLine 100000: row")
		for _, result := range results[7:] {
			w.has(result, "Error: ")
		}
	}
}

func TestGlobStartsWhereThePatternDoes(t *testing.T) {
	w := newWorld(t)
	other := w.write("../other/a.go", "")
	w.write("../other/deep/b.ts", "")
	w.write("src/in/c.go", "")
	w.write("src/out/d.go", "")
	glob := func(pattern, path string) llmtest.Call { return call("glob", args{"pattern": pattern, "path": path}) }
	w.equal(w.calls(
		glob("../other/*.go", ""), glob(w.root+"/other/*.go", "src"), glob(other, ""), glob(w.root+"/oth*/*.go", ""), glob("../other/*/*.ts", ""), glob("../other/*.ts", ""),
		glob("../out/*", "src/in"), glob("src/in/*.go", "src"), glob("src/**/*.go", "src/in"), glob("../absent/*", ""),
	), []string{other, other, other, other, w.root + "/other/deep/b.ts", "No files found", "src/out/d.go", "src/in/c.go", "src/in/c.go", "No files found"})
}

func TestGlobPatternObeysTheSandbox(t *testing.T) {
	w := confinedWorld(t)
	w.write(w.home+"/.ssh/id_test", "")
	results := w.calls(call("glob", args{"pattern": "../home/.ssh/*"}), call("glob", args{"pattern": "../home/**/id_*"}))
	w.has(results[0], "Error: ", "may hold credentials")
	w.equal(results[1], "No files found")
}

func TestGrepHiddenFilesAndOtherAlphabets(t *testing.T) {
	w := newWorld(t)
	for name, content := range map[string]string{
		".eslintrc.json": "rule", ".ci.yml": "rule", ".github/a.yml": "rule", ".github/.b/c.yml": "rule", ".ignore": ".no.yml", ".no.yml": "rule",
		"latin": "caf\xe9 x", "words": "一个 函数。\n函数名\nun café noir\ncafés\néfoo\n-v É",
	} {
		w.write(name, content)
	}
	calls := []llmtest.Call{
		grep("rule", "", ".eslintrc*"), grep("rule", "", "*.yml"), grep("rule", "", "{.github,.gitea}/**/*.yml"), grep("rule", "", ""),
		grep("caf.*x", "", ""), grep(`\b函数\b`, "", ""), grep(`\bcafé\b`, "", ""), grep(`\bfoo`, "", ""), grep(`\Bfoo`, "", ""), grep(`(?i)-V é`, "", ""), grep(`a\x00`, "", ""),
	}
	const one, none = "Found 1 match\n\n", "No matches found"
	want := []string{
		one + ".eslintrc.json\nLine 1: rule", one + ".ci.yml\nLine 1: rule", one + ".github/a.yml\nLine 1: rule", none,
		one + "latin\nLine 1: caf\uFFFD x (line is not valid UTF-8)", one + "words\nLine 1: 一个 函数。", one + "words\nLine 3: un café noir",
		none, one + "words\nLine 5: éfoo", one + "words\nLine 6: -v É", none,
	}
	w.equal(withoutNotes(w.calls(calls...)), want)
}

// On random trees and ignore files, grep finds what ripgrep does.
func TestGrepAgreesWithRipgrep(t *testing.T) {
	w := newWorld(t)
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
		root := fmt.Sprint(w.root, "/t", tree) // In the session's directory, .gitignore would need no repository.
		place := func() string { return fmt.Sprint(root, "/", pick("a/ b/ a/b/ .h/ b/a/  ")) }
		w.write(place()+pick(".git/HEAD .git/HEAD other"), "")
		w.write(fmt.Sprint(root, "/", pick(".git/HEAD .git/HEAD other")), "")
		for range 4 {
			var lines string
			for range 3 {
				lines += pick("!  ") + pick("/ **/ a/   ") + pick("a b *.go x.* [!x].txt .h .env *.{go,md} ?.md b/**") + pick("/    ") + pick("\n \r\n")
			}
			w.write(place()+pick(".gitignore .gitignore .ignore .rgignore .git/info/exclude"), lines)
		}
		for range 25 {
			w.write(place()+pick("x.go y.go x.txt y.txt z.md .env"), "all\n"+pick("foo Foo_bar 中foo foo٣ K\u212A a.b")+pick("\n \r\n \t\n "))
		}
		for _, pattern := range []string{"all", pick(`\bfoo\b (?i)FOO|kk \w+\d$ [^\w\s] o\B ^\W*$ [[:upper:]]. \S{4,}\s`)} {
			found := w.sh(fmt.Sprintf(`rg --no-config --crlf --line-number --regexp '%s' %s | cut -d: -f1,2`, pattern, root))
			calls, want = append(calls, grep(pattern, root, "")), append(want, slices.Sorted(strings.FieldsSeq(found)))
		}
	}
	for i, result := range w.calls(calls...) {
		var got []string
		for _, group := range strings.Split(result, "\n\n")[1:] {
			file, rows, _ := strings.Cut(group, "\n")
			for _, row := range regexp.MustCompile(`(?m)^Line (\d+):`).FindAllStringSubmatch(rows, -1) {
				got = append(got, file+":"+row[1])
			}
		}
		slices.Sort(got)
		w.equal(got, want[i])
	}
}

func TestGrepHeedsGitignoreWithoutARepository(t *testing.T) {
	w := newWorld(t)
	for _, dir := range []string{w.dir, w.root + "/extra"} {
		w.write(dir+"/.gitignore", "*.log\n")
		w.write(dir+"/sub/a.log", "needle")
	}
	w.write("sub/a", "needle")
	const found = "Found 1 match\n\nsub/a\nLine 1: needle"
	results := w.callsWith([]string{"--add-dir", "../extra"}, grep("needle", "", ""), grep("needle", "sub", ""), grep("needle", "../extra", ""))
	w.equal(withoutNotes(results), []string{found, found, "No matches found"})
}
