package cli_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/deepseek/deepseek/"

var belowTools = []string{
	"assets", "core/base", "core/event", "core/llm", "core/session", "core/sandbox", "core/permit",
}

// layers gives what of this module the packages in a folder may depend on, besides each other.
// The longest folder that holds a package counts.
var layers = map[string][]string{
	"assets":        {},
	"core/base":     {},
	"core/event":    {"core/base"},
	"core/llm":      {"core/base", "core/event"},
	"core/session":  {"core/base", "core/event"},
	"core/sandbox":  {"core/base"},
	"core/permit":   {"core/base", "core/sandbox"},
	"core/tool":     belowTools,
	"core/view":     append([]string{"core/tool"}, belowTools...),
	"core":          append([]string{"core/tool", "core/view"}, belowTools...),
	"core/coretest": {"assets", "core/..."},
	"core/feature":  {"assets", "core/..."},
	"profiles":      {"assets", "core/..."},
	"acp":           {"assets", "core/..."},
	"exec":          {"assets", "core/..."},
	"tui":           {"assets", "core/..."},
	"cmd":           {"assets", "core/...", "profiles", "acp", "exec", "tui"},
}

func layerOf(path string) (layer string) {
	for folder := range layers {
		if strings.HasPrefix(path+"/", module+folder+"/") && len(folder) > len(layer) {
			layer = folder
		}
	}
	return layer
}

func mayDepend(from, on string) bool {
	top, _, _ := strings.Cut(on, "/")
	return from == on || slices.Contains(layers[from], on) || slices.Contains(layers[from], top+"/...")
}

func isForTerminals(path string) bool {
	owners := []string{"charm.land/", "github.com/charmbracelet/", "github.com/muesli/", "github.com/spf13/"}
	return slices.ContainsFunc(owners, func(owner string) bool { return strings.HasPrefix(path, owner) })
}

// Imports point inward, and the engine knows nothing of terminals or flags.
func TestImportGraph(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"...").Output()
	if err != nil || len(listing) == 0 {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		from := layerOf(paths[0])
		hasTerminal := slices.Contains([]string{"cmd", "exec", "tui"}, from)
		for _, dependency := range paths[1:] {
			on := layerOf(dependency)
			if on != "" && !mayDepend(from, on) || isForTerminals(dependency) && !hasTerminal {
				t.Errorf("%s depends on %s", paths[0], dependency)
			}
		}
	}
}

// A front-end reaches the features, the sandbox and the tools only through a session.
func TestFrontEndsStayBehindTheBoundary(t *testing.T) {
	const format = `{{.ImportPath}} {{join .Imports " "}}`
	for _, system := range []string{"linux", "darwin", "windows"} {
		list := exec.Command("go", "list", "-f", format, module+"tui/...", module+"exec/...", module+"acp/...")
		list.Env = append(list.Environ(), "GOOS="+system)
		listing, err := list.Output()
		if err != nil || len(listing) == 0 {
			t.Fatalf("go list: %v", err)
		}
		for line := range strings.Lines(string(listing)) {
			paths := strings.Fields(line)
			for _, imported := range paths[1:] {
				layer := layerOf(imported)
				isToolFamily := strings.HasPrefix(imported, module+"core/tool/")
				if layer == "core/feature" || layer == "core/sandbox" || isToolFamily {
					t.Errorf("%s imports %s", paths[0], imported)
				}
			}
		}
	}
}
