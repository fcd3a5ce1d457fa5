package home

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/profiles/config"
)

// A settingsFile is the text of one, and what that says.
type settingsFile struct {
	config.Value
	text   string
	exists bool
}

func readSettings(path string) (settingsFile, error) {
	content, err := text.ReadFile(path, config.MaxFileSize)
	if err != nil && !config.Absent(err) {
		return settingsFile{}, fmt.Errorf("cannot read %s: %w", path, err)
	}
	file, parseErr := parseSettings(path, content)
	file.exists = err == nil
	return file, parseErr
}

func parseSettings(path, content string) (settingsFile, error) {
	value, err := config.ParseMapping(path, content)
	return settingsFile{Value: value, text: content}, err
}

// settingsOf returns a file that says what a node does. A nil one says nothing.
func settingsOf(path string, node *yaml.Node) settingsFile {
	var out strings.Builder
	if node != nil {
		encoder := yaml.NewEncoder(&out)
		encoder.SetIndent(2)
		_, _ = encoder.Encode(node), encoder.Close() // It is made of what was parsed.
	}
	file, _ := parseSettings(path, out.String())
	return file
}

// keys names the settings in the file.
func (f settingsFile) keys() string {
	var names []string
	for _, section := range f.Members() {
		if section.Kind != yaml.MappingNode {
			names = append(names, section.Key)
			continue
		}
		for _, setting := range section.Members() {
			names = append(names, setting.Key)
		}
	}
	return strings.Join(names, ", ")
}

// with returns the file, under the name of rest, with those settings of rest that lie beneath it.
func (f settingsFile) with(rest settingsFile) settingsFile {
	if rest.Node == nil {
		f.File = rest.File
		return f
	}
	return settingsOf(rest.File, joined(rest.Value, f.Value))
}

// beneath returns the older settings that still hold under newer ones.
//
// A file written after Harness has taken the last one may be meant as an addition, or as the whole. So what it
// leaves out stays. But one that is empty, or has a section of the older, is taken to withdraw what those granted.
func (s *Settings) beneath(older, newer settingsFile) settingsFile {
	if !isMapping(older.Value) {
		return settingsOf(older.File, nil)
	}
	rewritten := !isMapping(newer.Value) || len(newer.Content) == 0
	for key := range older.Members() {
		rewritten = rewritten || newer.Member(key.Value).Node != nil
	}
	if !rewritten {
		return older
	}

	var withdrawn []string
	rest := remainder(older.Value, newer.Value, func(setting config.Value) bool {
		if isGrant(setting, older.Value) {
			withdrawn = append(withdrawn, setting.Key)
			return false
		}
		return true
	})
	if withdrawn != nil {
		s.note("what earlier settings granted under %s no longer holds, as the newer %s leaves it out; "+
			"add it there to keep it", strings.Join(withdrawn, ", "), SettingsName)
	}
	if rest == older.Node {
		return older
	}
	return settingsOf(older.File, rest)
}

// isGrant reports whether one of a file's settings lets the agent do more.
func isGrant(setting, file config.Value) bool {
	switch setting.Key {
	case "permission.allow", "permission.hosts":
		return true
	case "permission.network":
		allowed := true
		_ = config.Decode(setting, &allowed) // What cannot be read is withdrawn too.
		return allowed
	case "permission.defaultPreset":
		mode := file.Member("permission").Member("presets").Member(setting.Value).Member("sandbox")
		return setting.Value == "danger-full-access" || mode.Node != nil && mode.Value == "danger-full-access"
	}
	return false
}

func isMapping(v config.Value) bool { return v.Node != nil && v.Kind == yaml.MappingNode }

// addsUp reports whether two values are lists of rules or hosts, where a newer one replaces no older.
func addsUp(older, newer config.Value) bool {
	list, ok := strings.CutPrefix(older.Key, "permission.")
	return ok && slices.Contains([]string{"allow", "ask", "deny", "hosts"}, list) &&
		older.Kind == yaml.SequenceNode && newer.Kind == yaml.SequenceNode
}

// redirects reports whether a newer mapping names a server, and an older key of it was meant for the server before.
func redirects(newer config.Value, key string) bool {
	names := newer.Member("baseURL").Node != nil || newer.Member("provider").Node != nil
	return names && slices.Contains([]string{"api", "apiKeyEnv", "headers", "model", "reasoningEffort"}, key)
}

// remainder returns what a newer value does not override of an older one, as far as it may stay.
// That is the older node itself if it is whole, and nil if nothing is left.
func remainder(older, newer config.Value, mayStay func(config.Value) bool) *yaml.Node {
	rest := &yaml.Node{Kind: older.Kind}
	switch unset := newer.Node == nil || newer.Tag == "!!null"; {
	case isMapping(older) && (unset || isMapping(newer)):
		for key, member := range older.Members() {
			left := remainder(member, newer.Member(key.Value), mayStay)
			if left != nil && !redirects(newer, key.Value) {
				rest.Content = append(rest.Content, key.Node, left)
			}
		}
	case unset && mayStay(older):
		return older.Node
	case !unset && addsUp(older, newer):
		rest.Content = slices.DeleteFunc(slices.Clone(older.Content), func(item *yaml.Node) bool {
			return slices.ContainsFunc(newer.Content, func(other *yaml.Node) bool { return other.Value == item.Value })
		})
		if len(rest.Content) > 0 && !mayStay(older) {
			return nil
		}
	}
	switch {
	case len(rest.Content) == 0:
		return nil
	case slices.Equal(rest.Content, older.Content):
		return older.Node
	}
	return rest
}

// joined returns a newer value together with what remains of an older one.
func joined(rest, newer config.Value) *yaml.Node {
	switch {
	case rest.Node == nil:
		return newer.Node
	case newer.Node == nil || newer.Kind != rest.Kind:
		return rest.Node
	case newer.Kind == yaml.SequenceNode:
		return &yaml.Node{Kind: newer.Kind, Content: slices.Concat(rest.Content, newer.Content)}
	}
	both := &yaml.Node{Kind: newer.Kind}
	for key, member := range newer.Members() {
		both.Content = append(both.Content, key.Node, joined(rest.Member(key.Value), member))
	}
	for key, member := range rest.Members() {
		if newer.Member(key.Value).Node == nil {
			both.Content = append(both.Content, key.Node, member.Node)
		}
	}
	return both
}
