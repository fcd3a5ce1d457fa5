package imports

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/feature/trust"
	"github.com/deepseek/deepseek/profiles/mcpconfig"
	"github.com/deepseek/deepseek/profiles/project"
)

// kept is a file of the [Folder]. It is in the format of Claude Code's settings, with only what has an effect.
type kept struct {
	Version     int                         `json:"version"`
	Hooks       map[string][]jsontext.Value `json:"hooks,omitempty"`
	Env         map[string]jsontext.Value   `json:"env,omitempty"`
	Permissions map[string][]string         `json:"permissions,omitempty"`
	Sandbox     struct {
		Network struct {
			Hosts []string `json:"allowedDomains,omitempty"`
		} `json:"network,omitzero"`
	} `json:"sandbox,omitzero"`
}

const keptVersion = 1

// Load reads what has been imported. It fails for a mistake in any of it, which may be a guard.
func Load(r project.Reader) (files []project.Own, err error) {
	for _, path := range project.Matching(r.Home.Path(Folder), "*.json") {
		f := r.ReadOwn(path, "settings.json")
		var stored kept
		_ = json.Unmarshal([]byte(f.Content), &stored) // Any mistake is among what is left out.
		if stored.Version > keptVersion {
			return nil, fmt.Errorf("%s was written by a later release; upgrade, or move the file away", path)
		}
		if at := slices.IndexFunc(f.LeftOut, func(o trust.Omission) bool { return o.Grave }); at >= 0 {
			return nil, fmt.Errorf("%s: %v; nothing runs without it, so fix or remove the file", path, f.LeftOut[at])
		}
		if f.Grant.Hooks != nil && strings.HasPrefix(filepath.Base(path), "codex") {
			f.Grant.Hooks.Dialect = "codex"
		}
		files = append(files, f)
	}
	return files, nil
}

// read reads those of some files that exist, and plans for their servers.
func (p *Plan) read(paths ...string) (files []project.Own) {
	for _, path := range paths {
		if exists(path) {
			files = append(files, p.take(p.reader.ReadOwn(path, filepath.Base(path))))
		}
	}
	return files
}

// take plans for a file's servers, and names what the file loses.
func (p *Plan) take(f project.Own) project.Own {
	for _, omission := range f.LeftOut {
		p.leave(f.Path, omission)
	}
	if f.Mode != "" {
		p.leave(f.Path, "its mode: for that, put permission: {defaultPreset: "+f.Mode+"} in your settings.yaml")
	}
	for _, entry := range f.Entries {
		p.server(f.Path, entry)
	}
	return f
}

// settings plans one file for the hooks, rules and hosts of some.
func (p *Plan) settings(name string, files []project.Own) {
	all := kept{Version: keptVersion, Hooks: map[string][]jsontext.Value{}, Permissions: map[string][]string{}}
	var from string
	var details []string
	for _, f := range files {
		if added := all.add(f); added != nil {
			from = f.Path
			details = append(details, added...)
		}
	}
	if details == nil {
		return
	}
	if len(files) > 1 {
		from = filepath.Dir(from)
	}
	content, err := json.Marshal(all, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		p.leave(from, err)
		return
	}
	p.write(from, filepath.Join(Folder, name), string(content)+"\n", details...)
}

// add returns a line for each thing that it takes from a file.
func (k *kept) add(f project.Own) (lines []string) {
	if f.Grant.Hooks != nil {
		var source struct {
			Hooks map[string]jsontext.Value `json:"hooks"`
			Env   map[string]jsontext.Value `json:"env"`
		}
		_ = json.Unmarshal([]byte(f.HooksSource), &source) // It has been parsed once.
		if source.Hooks == nil {                           // The points stand at the top.
			_ = json.Unmarshal([]byte(f.HooksSource), &source.Hooks)
		}
		for point, written := range source.Hooks {
			var groups []jsontext.Value
			if json.Unmarshal(written, &groups) == nil { // Any other is a remark.
				k.Hooks[point] = append(k.Hooks[point], groups...)
			}
		}
		maps.DeleteFunc(source.Env, func(name string, _ jsontext.Value) bool { return project.OfProvider(name) })
		k.Env = source.Env
		for _, command := range f.Grant.Hooks.File.Commands() {
			lines = append(lines, "hook "+command)
		}
	}
	for _, r := range slices.Concat(f.Rules, f.Grant.Rules) {
		k.Permissions[string(r.Effect)] = append(k.Permissions[string(r.Effect)], r.Text)
		lines = append(lines, fmt.Sprint(r.Effect, " ", r.Text))
	}
	for _, granted := range f.Grant.Hosts {
		k.Sandbox.Network.Hosts = append(k.Sandbox.Network.Hosts, granted.Host.String())
		lines = append(lines, "let commands reach "+granted.Host.String())
	}
	return lines
}

// claudeServers reads those in the file in which Claude Code keeps its state, and nothing else of that.
func (p *Plan) claudeServers(path string) {
	const maxStateSize = 256 << 20 // It has held whole histories.
	if !exists(path) {
		return
	}
	var state struct {
		Servers  jsontext.Value `json:"mcpServers"`
		Projects map[string]struct {
			Servers map[string]jsontext.Value `json:"mcpServers"`
		} `json:"projects"`
	}
	content, err := text.ReadRegular(path, maxStateSize)
	if err == nil && strings.TrimSpace(content) != "" {
		lenient := json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		err = text.Locate(content, json.Unmarshal([]byte(content), &state, lenient))
	}
	if err != nil {
		p.leave(path, err)
		return
	}
	if state.Servers != nil {
		p.take(p.reader.ReadOwnServers(path, fmt.Sprintf(`{"mcpServers": %s}`, state.Servers)))
	}
	for _, dir := range slices.Sorted(maps.Keys(state.Projects)) {
		for _, name := range slices.Sorted(maps.Keys(state.Projects[dir].Servers)) {
			p.leave(path, fmt.Sprintf("the server %s: it is for %s alone; put it in .mcp.json there", name, p.short(dir)))
		}
	}
}

func (p *Plan) server(from string, entry mcpconfig.Listed) {
	what := "the server " + entry.Name
	ours, err := mcpconfig.Open(p.home)
	if err != nil {
		p.leave(from, fmt.Sprintf("%s: %v", what, err))
		return
	}
	switch there, absent := ours.Find(entry.Name); {
	case p.planned[what]:
		p.leave(from, what+": another by that name comes first")
	case absent == nil && slices.Equal(project.DescribeServer(there), project.DescribeServer(entry)):
		p.Present++
	case absent == nil:
		p.leave(from, what+": you have a different one by that name")
	default:
		p.planned[what] = true
		adopt := func() error { return ours.Adopt(entry) }
		p.Steps = append(p.Steps, Step{p.short(from) + " → " + p.short(ours.Path), project.DescribeServer(entry), adopt})
	}
}
