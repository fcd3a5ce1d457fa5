package profiles

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/profiles/mcpconfig"
	"github.com/deepseek/deepseek/profiles/rows"
)

func (p *Profile) plan(dir string) rows.Plan {
	return rows.Plan{
		Rows: p.rows, Home: p.home, Dir: dir, Warn: p.Warn,
		Files:         slices.Concat(p.files, []string{p.home.Path(mcpconfig.FileName), p.manifest}),
		Packages:      p.packages,
		ListedServers: p.listedServers,
		Settings:      []string{patchName, mcpconfig.FileName, "profiles"},
	}
}

// App returns the front-end that the profile mounts.
func (p *Profile) App() (rows.App, error) {
	apps, err := p.plan(p.Dir).Apps()
	if err != nil {
		return "", err
	}
	if len(apps) == 1 {
		return apps[0], nil
	}
	var names []string
	for _, app := range apps {
		names = append(names, string(app))
	}
	return "", fmt.Errorf("the profile %q needs exactly one front-end, and has %s; "+
		"list a bundle such as %sheadless in its manifest",
		p.Profile, cmp.Or(strings.Join(names, " and "), "none"), rows.Prefix)
}

// Assemble constructs what the rows describe, for work in dir. It starts nothing.
func (p *Profile) Assemble(dir string) (rows.Assembly, error) { return p.plan(dir).Assemble() }

// KeySource names the place that a key in use came from.
func (p *Profile) KeySource(key string) string { return p.home.KeySource(key, p.Dir) }
