package search_test

import (
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/search"
)

func TestMain(m *testing.M) { coretest.Main(m) }

func TestASearchCountsAllThatItFound(t *testing.T) {
	config := search.DefaultConfig()
	config.Paths, config.Matches = 2, 2
	r := coretest.New(t, func(a *core.Agent) core.Parts { return core.Parts{Tools: search.Tools(config, a.Spill())} })
	r.Write("a.txt", "one\ntwo\n")
	r.Write("b.txt", "two\n")
	r.Write("c.md", "two\n")
	grep := func(args llmtest.Args) llmtest.Call { return llmtest.Tool("grep", args) }
	glob := func(pattern string) llmtest.Call { return llmtest.Tool("glob", llmtest.Args{"pattern": pattern}) }
	r.Calls(
		grep(llmtest.Args{"pattern": "none"}), grep(llmtest.Args{"pattern": "one"}), grep(llmtest.Args{"pattern": "o"}),
		grep(llmtest.Args{"pattern": "two", "files_only": true}), glob("*.go"), glob("*.txt"), glob("*.*"))

	var found []tool.Found
	for _, u := range r.Updates() {
		if u.Call != nil && u.Call.End != nil {
			found = append(found, u.Call.Shown().Found)
		}
	}
	files := func(n int) tool.Found { return tool.Found{Count: n, Files: true} }
	r.Equal(found, []tool.Found{{}, {Count: 1}, {Count: 4}, files(3), files(0), files(2), files(3)})
}
