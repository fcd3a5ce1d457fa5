//go:build unix

package e2e

import (
	"fmt"

	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// Patch sets the home's patch, which applies to every profile.
func (w *World) Patch(content string) { w.Write(w.DSHHome+"/cordis.patch.yml", content) }

// QuickRetries is a patch that spares a test the real waits between retries.
const QuickRetries = "- {id: llm-deepseek, config: {retryPolicy: {backoff: {initialDelayMs: 1}}}}\n"

// PlainLogs is a patch that leaves session logs uncompressed.
const PlainLogs = "- {id: session-persistence-jsonl, config: {compression: none}}\n"

// Hooks replaces the home's patch with one that sets hooks. They are given in threes: point, matcher,
// command.
func (w *World) Hooks(specs ...string) {
	path := w.Write("hooks.json", "\uFEFF"+coretest.HooksFile(specs...))
	w.Patch("- insert: [{name: '@deepseek-ai/dsh-hooks-claude-code', config: {configPath: " + path + "}}]")
}

// KeepCheckpoints turns checkpoints on for exec, with the given keys in their row's config.
func (w *World) KeepCheckpoints(config string) {
	w.Write(w.DSHHome+"/profiles/headless/cordis.patch.yml",
		"- insert: [{id: checkpoints, name: '@deepseek-ai/dsh-checkpoints', config: {"+config+"}}]\n")
}

// PersistentRows returns a patch that swaps the one-shot shell for a persistent one with the given
// config.
func PersistentRows(dialect, config string) string {
	return fmt.Sprintf(`
- {id: tool-bash, disabled: true}
- insert:
    - {id: pty, name: '@deepseek-ai/dsh-terminal'}
    - {id: terminal-%[1]s, name: '@deepseek-ai/dsh-terminal-bash',
       config: {shellDialect: %[1]s, timeoutMs: 300000, disposeGraceMs: 200}}
    - {id: persistent-%[1]s, name: '@deepseek-ai/dsh-tool-%[1]s-persistent', config: {%[2]s}}
`, dialect, config)
}

// PersistentBash returns a call of the persistent shell, which takes no description.
func PersistentBash(command string) llmtest.Call {
	return llmtest.Tool("bash", llmtest.Args{"command": command})
}
