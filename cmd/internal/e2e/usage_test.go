//go:build unix

package e2e

import (
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestUsageLeadsToEveryFrontEnd(t *testing.T) {
	w := newWorld(t)
	help := w.ok("help").stdout
	w.has(help, "DEEPSEEK_API_KEY", "--profile acp ", "--profile acp-editor ", "--profile sdk ", "--profile sdk-minimal ", "--resume id  ")
	for command := range strings.FieldsSeq("exec sessions demo doctor mcp plugin completion") {
		w.has(help, "\n  "+command+" ")
		w.equal(w.ok("help", command).stdout, w.ok(command, "--help").stdout)
	}
}

func TestUsageMistakesNameTheNextStep(t *testing.T) {
	w := newWorld(t)
	for args, want := range map[string]string{
		"acp":               "run deepseek --profile acp, or if it is the task, deepseek -- acp",
		"resume":            "run deepseek --resume,",
		"version":           "run deepseek --version,",
		"sessions lst":      "; see deepseek sessions --help",
		"sessions show":     "give the id of one session, as list shows it; see deepseek sessions show --help",
		"sessions delete":   "give the ids of the sessions",
		"mcp lst":           "; see deepseek mcp --help",
		"mcp get":           "give the name of one server; see deepseek mcp get --help\n",
		"doctor now":        "; see deepseek doctor --help",
		"--profile sdk now": "; see deepseek --profile sdk --help",
		// These are tasks, and get as far as the chat.
		"-- resume":      "the chat needs a terminal",
		"-c continue":    "no session has been started",
		"help me":        "the chat needs a terminal",
		"version it all": "the chat needs a terminal",
	} {
		w.has(w.fails(strings.Fields(args)...).stderr, want)
	}
	w.api.Script(llmtest.Say("Done."))
	w.equal(w.ok("exec", "continue").stdout, "Done.\n")
}
