package rule

import (
	"strings"
	"testing"
)

func TestClaudeNames(t *testing.T) {
	for ours, want := range map[string]string{
		"bash": "Bash", "pwsh": "PowerShell", "read": "Read", "read_image": "Read", "grep": "Grep", "glob": "Glob LS",
		"edit": "Edit MultiEdit", "write": "Write", "subagent_fork": "Agent Task", "report": "", "": "",
	} {
		if got := strings.Join(ClaudeNames(ours), " "); got != want {
			t.Errorf("%q: got %q, want %q", ours, got, want)
		}
	}
}
