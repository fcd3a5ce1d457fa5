package cli_test

import (
	"os/exec"
	"strings"
	"testing"
)

// Imports point inward, and the engine knows nothing of terminals or flags.
func TestImportGraph(t *testing.T) {
	const module = "github.com/deepseek/deepseek/"
	terminal := []string{"charm.land/", "github.com/charmbracelet/", "github.com/muesli/", "github.com/spf13/"}
	forbidden := map[string][]string{
		"assets":   {module},
		"core":     append(terminal, module+"acp", module+"profiles", module+"exec", module+"tui", module+"cmd"),
		"profiles": append(terminal, module+"acp", module+"exec", module+"tui", module+"cmd"),
		"acp":      append(terminal, module+"profiles", module+"exec", module+"tui", module+"cmd"),
		"exec":     {module + "acp", module + "profiles", module + "tui", module + "cmd"},
		"tui":      {module + "acp", module + "profiles", module + "exec", module + "cmd"},
	}
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"...").Output()
	if err != nil || len(listing) == 0 {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		top, _, _ := strings.Cut(strings.TrimPrefix(paths[0], module), "/")
		for _, prefix := range forbidden[top] {
			for _, dependency := range paths[1:] {
				if strings.HasPrefix(dependency, prefix) {
					t.Errorf("%s depends on %s", paths[0], dependency)
				}
			}
		}
	}
}
