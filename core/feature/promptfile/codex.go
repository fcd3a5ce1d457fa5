package promptfile

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/deepseek/deepseek/core/base/text"
)

// CodexAgents is the one folder of a project whose files are TOML.
const CodexAgents = ".codex/agents"

func (f Folder) holdsCodexAgent(path string) bool {
	return filepath.Ext(path) == ".toml" && strings.HasSuffix(filepath.ToSlash(f.Path), "/"+CodexAgents)
}

// FromCodexAgent rewrites one of Codex's custom agents as a named agent's Markdown, and returns the keys that it lost.
func FromCodexAgent(content string) (markdown string, lost []string, err error) {
	var values map[string]any
	if err := text.DecodeTOML(content, &values); err != nil {
		return "", nil, err
	}
	front := map[string]any{}
	var body string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		switch value, isText := values[key].(string); {
		case isText && (key == "name" || key == "description"):
			front[key] = value
		case isText && key == "developer_instructions":
			body = strings.TrimSpace(value)
		case key == "sandbox_mode" && value == "read-only":
			front["permissionMode"] = "plan"
		default:
			lost = append(lost, text.Brief(key, 80))
		}
	}
	encoded, err := yaml.Marshal(front)
	return fmt.Sprintf("---\n%s---\n%s\n", encoded, body), lost, err
}

func parseCodexAgent(content string) (*Document, error) {
	markdown, lost, err := FromCodexAgent(content)
	if err != nil {
		return nil, err
	}
	document, err := Parse(markdown)
	if err == nil {
		document.lost = lost
	}
	return document, err
}
