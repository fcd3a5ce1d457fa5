//go:build unix

package cli_test

import (
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestUsageLeadsToEveryFrontEnd(t *testing.T) {
	w := e2e.NewWorld(t)
	help := w.OK("help").Stdout
	w.Has(help, "DEEPSEEK_API_KEY", "--profile acp ", "--profile acp-editor ", "--profile sdk ", "--profile sdk-minimal ", "--resume id  ")
	for command := range strings.FieldsSeq("exec sessions demo doctor mcp plugin completion") {
		w.Has(help, "\n  "+command+" ")
		w.Equal(w.OK("help", command).Stdout, w.OK(command, "--help").Stdout)
	}
}

func TestUsageMistakesNameTheNextStep(t *testing.T) {
	w := e2e.NewWorld(t)
	for args, want := range map[string]string{
		"resume":            "run deepseek --resume,",
		"version":           "run deepseek --version,",
		"sessions lst":      "; see deepseek sessions --help",
		"sessions show":     "give the id of one session, as list shows it; see deepseek sessions show --help",
		"sessions delete":   "give the ids of the sessions",
		"mcp lst":           "; see deepseek mcp --help",
		"mcp get":           "give the name of one server; see deepseek mcp get --help\n",
		"doctor now":        "; see deepseek doctor --help",
		"--profile sdk now": "; see deepseek --profile sdk --help",
		"sdk is broken":     "; see deepseek --profile sdk --help",
		"web --port many":   "; see deepseek --profile web --help",
		// These are tasks, and get as far as the chat.
		"-- resume":      "the chat needs a terminal",
		"-c continue":    "no session has been started",
		"help me":        "the chat needs a terminal",
		"version it all": "the chat needs a terminal",
	} {
		w.Has(w.Fails(strings.Fields(args)...).Stderr, want)
	}
	w.API.Script(llmtest.Say("Done."))
	w.Equal(w.OK("exec", "continue").Stdout, "Done.\n")
}
