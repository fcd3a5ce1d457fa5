//go:build unix

package tools_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestSearchesLeaveNothingOutInSilence(t *testing.T) {
	w := e2e.NewWorld(t)
	writeAll(w, map[string]string{
		"gbk.txt": "\xd7\xdc\xbc\xdb\n", "src/a.js": "own few", "src/b.py": "", "src/Doe, J (x).md": "",
		"build/one.c": "few", "../shared/lib.py": "linked",
	})
	for i := range 9 {
		w.Write(fmt.Sprintf("node_modules/m/%d.ts", i), "own theirs")
	}
	for name, target := range map[string]string{"out": "../shared", "one.rb": "../shared/lib.py", "in": "src"} {
		if err := os.Symlink(target, filepath.Join(w.Dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	glob := func(pattern string) llmtest.Call { return call("glob", args{"pattern": pattern}) }
	answers := []answer{
		{llmtest.Grep("linked", "", ""), "No matches found…Links were not followed: one.rb, out."},
		{llmtest.Grep("linked", "", "*.py"), "No matches found…Links were not followed: out."},
		{llmtest.Grep("linked", "out", ""), "Found 1 match\n\nout/lib.py\nLine 1: linked"},
		{glob("**/lib.py"), "No files found…Links were not followed: out."},

		{llmtest.Grep("own", "", ""), "Found 1 match\n\nsrc/a.js\nLine 1: own few\n\n(9 more files match…: node_modules/."},
		{llmtest.Grep("own", "", "node_modules/**,*.js"), "Found 10 matches…"},
		{llmtest.Grep("theirs", "", ""), "Found 9 matches…"},
		{llmtest.Grep("few", "", ""), "Found 2 matches\n\nsrc/a.js\nLine 1: own few\n\nbuild/one.c\nLine 1: few"},

		{glob("src/*,!*.js,!*.md"), "src/b.py"},
		{glob("*.py,!build/"), "src/b.py"},
		{glob("src/Doe, J (x).md"), "src/Doe, J (x).md"},
		{glob("!*.js"), "…src/b.py…"},
		{glob("!(*.test).js"), "…is not supported…"},
	}
	for _, pattern := range []string{"[一-龥]+", `\p{Han}`, `[\u4e00-\u9fa5]`, `\x{603b}`} {
		answers = append(answers, answer{llmtest.Grep(pattern, "", ""), "No matches found…not UTF-8…gbk.txt"})
	}
	for _, both := range []string{
		"*.js,*.py", "*.js, *.py", "*.js|*.py", "*.@(js|py)", "*.{js, py}", "src/*.(js|py)", "src/*.js,src/*.py",
		"@(src|lib)/*.{ js, py }",
	} {
		answers = append(answers, answer{glob(both), "…src/a.js…"}, answer{glob(both), "…src/b.py…"})
	}
	checkAnswers(w, answers)
}
