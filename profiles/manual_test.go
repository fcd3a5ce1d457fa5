package profiles

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/feature/mcp"
	"github.com/deepseek/deepseek/profiles/rows"
)

// A listedRow is a line of docs/rows.md. Its keys are paths, such as retryPolicy.mode.
type listedRow struct{ ids, keys []string }

// anyKey stands in a path for a key that the user chooses.
const anyKey = "<name>"

func TestRowsPageListsEveryNameAndID(t *testing.T) {
	listed := readRowsPage(t)
	var ids, bundled []string
	if diff := cmp.Diff(sortedSet(rows.KindNames()), slices.Sorted(maps.Keys(listed))); diff != "" {
		t.Errorf("names (-code +page):\n%s", diff)
	}

	for name, row := range listed {
		for _, id := range row.ids {
			ids = append(ids, id+": "+name)
		}
	}
	bundles, _ := filepath.Glob("../assets/bundles/*.yml") // With none, the ids differ.
	for _, path := range bundles {
		var patch []struct{ Insert []struct{ ID, Name string } }
		if err := yaml.Unmarshal([]byte(contentOf(t, path)), &patch); err != nil {
			t.Fatal(err)
		}
		for _, entry := range patch {
			for _, row := range entry.Insert {
				bundled = append(bundled, row.ID+": "+strings.TrimPrefix(row.Name, "@deepseek-ai/dsh-"))
			}
		}
	}
	if diff := cmp.Diff(sortedSet(bundled), sortedSet(ids)); diff != "" {
		t.Errorf("ids (-bundles +page):\n%s", diff)
	}
}

func TestRowsPageListsEveryKey(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"DSH_HOME", "HOME", "USERPROFILE"} {
		t.Setenv(name, home)
	}
	t.Setenv("DEEPSEEK_BASE_URL", "http://127.0.0.1:1")
	for name, row := range readRowsPage(t) {
		refusal := func(config string) string { return refusalOf(t, home, name, config) }
		if diff := cmp.Diff(sortedSet(keysAt("", "%s", refusal)), sortedSet(row.keys)); diff != "" {
			t.Errorf("keys of %s (-code +page):\n%s", name, diff)
		}
	}
}

// keysAt learns keys as a user does, from the refusal of a wrong one. The
// format puts a value at the place in a config that prefix names.
func keysAt(prefix, format string, refusal func(config string) string) (paths []string) {
	for _, shape := range []struct{ format, step string }{{"%s", ""}, {"[%s]", ""}, {"{some: %s}", anyKey + "."}} {
		inner := fmt.Sprintf(format, shape.format)
		_, advice, refused := strings.Cut(refusal(fmt.Sprintf(inner, "{wrong: 1}")), `unknown key "wrong"; `)
		if !refused {
			continue
		}
		advice, _, _ = strings.Cut(advice, "\n")
		known, takesAny := strings.CutPrefix(advice, "the keys are ")
		if !takesAny {
			return nil
		}
		for key := range strings.SplitSeq(known, ", ") {
			path := prefix + shape.step + key
			paths = append(append(paths, path), keysAt(path+".", fmt.Sprintf(inner, "{"+key+": %s}"), refusal)...)
		}
		break
	}
	return paths
}

// refusalOf returns what is said of a row with this config, beside every row that another needs.
func refusalOf(t *testing.T, home, name, config string) string {
	t.Helper()
	const server = "mcp-client" // Its mistakes stop nothing, and show only when it is tried.
	if name == server && !strings.Contains(config, "serverName") {
		config = strings.Replace(config, "{", "{serverName: some, ", 1)
	}
	patch := filepath.Join(home, "probe.yml")
	err := os.WriteFile(patch, fmt.Appendf(nil, `- insert:
    - {name: '@deepseek-ai/dsh-bash-sandbox'}
    - {name: '@deepseek-ai/dsh-pwsh-sandbox'}
    - {name: '@deepseek-ai/dsh-terminal'}
    - {name: '@deepseek-ai/dsh-terminal-bash'}
    - {name: '@deepseek-ai/dsh-terminal-bash', config: {shellDialect: pwsh}}
    - {name: '@deepseek-ai/dsh-%s', config: %s}
`, name, config), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	profile, err := Load(Options{Profile: Headless, Patches: []string{patch}, Dir: home, Warn: func(string) {}})
	if err != nil {
		t.Fatal(err)
	}
	built, err := profile.Assemble(home)
	if err != nil || name != server {
		return fmt.Sprint(err)
	}
	var agent *core.Agent
	keep := func(a *core.Agent) core.Parts {
		agent = a
		return core.Parts{}
	}
	opened, _, err := built.Engine.Open(t.Context(), core.Options{Dir: home, Ephemeral: true, Features: []core.Feature{keep}})
	if err != nil {
		t.Fatal(err)
	}
	var said string
	for _, health := range mcp.Probe(t.Context(), agent) {
		said += fmt.Sprint(health.Problem)
	}
	if err := opened.Close(); err != nil {
		t.Fatal(err)
	}
	return said
}

// readRowsPage returns the rows by name. The columns are ids, name, purpose and keys.
func readRowsPage(t *testing.T) map[string]listedRow {
	t.Helper()
	span := regexp.MustCompile("`([^`]+)`")
	code := func(cell string) (spans []string) {
		for _, match := range span.FindAllStringSubmatch(cell, -1) {
			spans = append(spans, match[1])
		}
		return spans
	}
	rows := map[string]listedRow{}
	for line := range strings.Lines(contentOf(t, "../docs/rows.md")) {
		cells := strings.Split(line, "|")
		if len(cells) != 6 || code(cells[1]+cells[2]) == nil {
			continue
		}
		var keys any
		if err := yaml.Unmarshal([]byte("{"+strings.Join(code(cells[4]), ", ")+"}"), &keys); err != nil {
			t.Fatalf("%s%v", line, err)
		}
		name := code(cells[2] + cells[1])[0]
		if _, twice := rows[name]; twice {
			t.Errorf("%s is listed twice", name)
		}
		rows[name] = listedRow{code(cells[1]), pathsIn("", keys)}
	}
	return rows
}

func pathsIn(prefix string, keys any) (paths []string) {
	switch keys := keys.(type) {
	case []any:
		return pathsIn(prefix, keys[0])
	case map[string]any:
		for key, inner := range keys {
			if key != anyKey {
				paths = append(paths, prefix+key)
			}
			paths = append(paths, pathsIn(prefix+key+".", inner)...)
		}
	}
	return paths
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func sortedSet(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }
