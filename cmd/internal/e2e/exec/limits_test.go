//go:build unix

package exec_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
)

// numbered formats each number below n together with the next.
func numbered(n int, format string) string {
	var all strings.Builder
	for i := range n {
		fmt.Fprintf(&all, format, i, i+1)
	}
	return all.String()
}

// Each of these would take hours or gigabytes if it were accepted.
func TestInputPastALimitIsRefused(t *testing.T) {
	schema := func(definitions string) string { return `{"type":"object","$defs":{` + definitions + `"last":{}}}` }
	for name, tt := range map[string]struct{ flag, content, want string }{
		"endless patch":  {"--patch", "", "limit of 4 MiB"},
		"endless schema": {"--output-schema", "", "limit of 1 MiB"},
		"endless image":  {"-i", "", "limit of 32 MiB"},
		"doubling alias": {"--patch", "- &a0 x\n" + numbered(60, "- &a%[2]d [*a%[1]d, *a%[1]d]\n"), "200000 values"},
		"repeated text":  {"--patch", "- &a " + strings.Repeat("x", 1<<20) + strings.Repeat("\n- *a", 50_000), "8 MiB"},
		"nested merges":  {"--patch", strings.Repeat("{<<: ", 4000) + "{" + numbered(30_000, "k%d: %d,") + strings.Repeat("}", 4001), "100 levels"},
		"doubling $ref":  {"--output-schema", schema(numbered(60, `"%d":{"allOf":[{"$ref":"#/$defs/%d"},{"$ref":"#/$defs/%[2]d"}]},`)), "200000 schemas"},
		"chain of $ref":  {"--output-schema", schema(numbered(9000, `"%d":{"$ref":"#/$defs/%d"},`)), "128 levels"},
	} {
		t.Run(name, func(t *testing.T) {
			w, path := e2e.NewWorld(t), "/dev/zero"
			if tt.content != "" {
				path = w.Write("input", tt.content)
			}
			w.FailsBeforeATurn([]string{tt.flag, path, "go"}, tt.want)
		})
	}
}

func TestOversizeInputIsRefusedOrLeftOut(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write("AGENTS.md", strings.Repeat("x", 1<<20+1))
	w.Write(".agents/skills/a.md", "---\n"+numbered(50_000, "k%d: %d\n")+"---\n")
	w.API.Script(say("ok"))
	w.Has(w.OK("exec", "go").Stderr, "AGENTS.md are left out: larger than the limit of 1 MiB", "a.md is left out", "limit of 16 KiB")
	w.Under(`yes | "$@"`)
	w.Has(w.Fails("exec").Stderr, "standard input: larger than the limit of 8 MiB")
}

func TestEditCannotGrowAFilePastTheLimit(t *testing.T) {
	w := e2e.NewWorld(t)
	content := strings.Repeat("a\r\n", 100_000)
	w.Write("f", content)
	growing := call("edit", args{"file_path": "f", "old_string": "a", "new_string": strings.Repeat("b\n", 2000), "replace_all": true})
	w.Has(w.Calls(read("f"), growing)[1], "would grow past the limit of 256 MiB")
	w.Equal(w.Read("f"), content)
}

func TestGrepOnAVeryLongLine(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write("min.js", strings.Repeat("var x=1;", 150_000)+"needle")
	w.Has(w.Calls(call("grep", args{"pattern": ".{0,999}needle.{0,999}"}))[0], "Found 1 match")

	w.Patch("- {id: tool-fs-search, config: {timeoutMs: 100}}")
	w.Has(w.Calls(call("grep", args{"pattern": strings.Repeat(".{999}", 30) + "needle"}))[0], "timed out after 100ms") // It would take minutes.
}
