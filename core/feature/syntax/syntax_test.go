//go:build unix

package syntax_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/feature/syntax"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestMain(m *testing.M) { coretest.Main(m) }

var (
	say   = llmtest.Say
	use   = llmtest.Use
	read  = llmtest.Read
	write = llmtest.Write
	edit  = llmtest.Edit
)

const heading = "new syntax errors"

func TestNewSyntaxErrorsAreReported(t *testing.T) {
	for _, c := range []struct{ name, sound, program, want string }{
		{"a.go", "package a\n\nvar x = 1\n", "", "a.go:3: "},
		{"a.json", "{\n\"x\": 1\n}\n", "", "a.json:2: "},
		{"a.yml", "a: b\nx: 1\n", "", "a.yml:"},
		{"a.sh", "true\nx=1\n", "bash", "a.sh:2: "},
		{"a.py", "import os\nx = 1\n", "python3", "a.py:2: "},
		{"a.js", "import 'y'\nlet x = 1\n", "node", "a.js:"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := coretest.New(t, coretest.Files, syntax.Feature)
			if c.program != "" {
				r.Needs(c.program)
			}
			r.Write(c.name, c.sound)
			r.API.Script(use(edit(c.name, "1", "[(1")), use(read(c.name)), say("Done."))
			r.OK("go")
			r.Has(r.Told(), c.want)
			r.Equal(strings.Count(r.Told(), heading), 1)
		})
	}
}

func TestAReportQuotesTheLine(t *testing.T) {
	r := coretest.New(t, coretest.Files, syntax.Feature)
	r.Calls(write("a.go", "package a\n\nvar x = [(1\n"))
	r.Has(r.Told(), "\n3: var x = [(1")
}

func TestOnlyNewErrorsAreReported(t *testing.T) {
	r := coretest.New(t, coretest.Files, syntax.Feature)
	r.Write("mended.go", "package a\n\nvar x = 1\n")
	r.Write("broken.go", "package a\n\nvar x = 1\nvar y = )\n")
	results := r.Calls(
		edit("mended.go", "1", "(1"), edit("mended.go", "(1", "1"),
		edit("broken.go", "var x", "var w = 2\nvar x"),
		write("tsconfig.json", "{ // a comment\n}"),
		write("view.js", "export default <A on={() => 1} />"),
		write("chart.yaml", "{{- if .on }}\na: 1\n{{- end }}"))
	r.Lacks(strings.Join(results, "\n"), "Error: ")
	r.Lacks(r.Told(), heading)
}

func TestAtMostTenFilesAreReported(t *testing.T) {
	r := coretest.New(t, coretest.Files, syntax.Feature)
	var calls []llmtest.Call
	for i := range 12 {
		calls = append(calls, write(fmt.Sprint(i, ".json"), `{"a": }`))
	}
	r.Calls(calls...)
	r.Equal(strings.Count(r.Told(), ".json:1: "), 10)
}
