package mcpconfig

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/llm"
)

const maxServers = 256

var errTooMany = fmt.Errorf("it may list %d servers at most; remove some", maxServers)

// A Listed is one server of a file.
type Listed struct {
	Name string // as its tools and rules know it
	Line int
	Entry
	Written jsontext.Value // the entry as the file has it, without comments
	Remarks []string       // on what has no effect here
	Err     error          // why it cannot be used

	section, key string // where it is; the section is empty in a bare map
}

// Parse reads a file of servers, which may have comments and trailing commas. They may be under
// "mcpServers", "servers" or "mcp_servers" (Codex's table, as JSON), or be the whole file.
// The result is in order of name. A mistake in one entry is that entry's Err, and spoils no other.
func Parse(content string) ([]Listed, error) {
	top, err := readTop(content)
	if err != nil {
		return nil, err
	}
	return top.servers(content, nil)
}

// An object is JSON's, with its members as they were written.
type object map[string]member

// A member is a piece of JSON, and where in its file it starts.
type member struct {
	jsontext.Value
	offset int
}

func (m *member) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	raw, err := decoder.ReadValue()
	m.Value = raw.Clone()
	m.offset = int(decoder.InputOffset()) - len(raw)
	return err
}

// object returns the members of a value that is an object, and otherwise nil.
func (m member) object() (members object) {
	if json.Unmarshal(m.Value, &members) != nil {
		return nil
	}
	for key, inner := range members {
		inner.offset += m.offset
		members[key] = inner
	}
	return members
}

func (m member) line(content string) int { return 1 + strings.Count(content[:m.offset], "\n") }

func readTop(content string) (top object, err error) {
	if strings.TrimSpace(content) == "" {
		return nil, nil
	}
	err = json.Unmarshal([]byte(content), &top)
	if err != nil {
		if standard, unreadable := StandardJSON(content); unreadable == nil {
			top = nil
			err = json.Unmarshal([]byte(standard), &top)
		} else if atComment(content, err) {
			return nil, fmt.Errorf("it is not valid JSON (%s); correct it", strings.TrimPrefix(unreadable.Error(), "hujson: "))
		}
	}
	if _, otherKind := errors.AsType[*json.SemanticError](err); otherKind {
		return nil, errors.New(`it must be an object, such as {"mcpServers": {}}`)
	}
	return top, text.Locate(content, err)
}

// StandardJSON turns comments and trailing commas into spaces, so that every line keeps its number.
// With an error, it returns the content as it is.
func StandardJSON(content string) (string, error) {
	const mostBrackets = 10_000 // hujson has no limit on nesting.
	if strings.Count(content, "[")+strings.Count(content, "{") >= mostBrackets {
		return content, nil
	}
	standard, err := hujson.Standardize([]byte(content + "\n"))
	if err != nil {
		return content, err
	}
	return string(standard), nil
}

// atComment reports whether an error is only that JSON has no comments.
func atComment(content string, err error) bool {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	return ok && strings.HasPrefix(content[syntax.ByteOffset:], "/")
}

// servers reads the entries. own is set for the user's mcp.json, the one file that may have our own form.
func (o object) servers(content string, own Lookup) (servers []Listed, err error) {
	sections, err := o.sections(content)
	if err != nil {
		return nil, err
	}
	for section, entries := range sections {
		if len(servers)+len(entries) > maxServers {
			return nil, errTooMany
		}
		for key, written := range entries {
			l := Listed{Name: safeName(key), Line: written.line(content), Written: written.Value, section: section, key: key}
			if l.Name != key {
				l.Remarks = []string{fmt.Sprintf("the file calls it %q", text.Brief(key, 80))}
			}
			l.read(content, written.object(), own)
			servers = append(servers, l)
		}
	}
	slices.SortFunc(servers, func(a, b Listed) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Line, b.Line),
			cmp.Compare(b.section, a.section), cmp.Compare(a.key, b.key))
	})
	for i := 1; i < len(servers); i++ {
		if earlier := servers[i-1]; earlier.Name == servers[i].Name {
			servers[i].Err = fmt.Errorf("the server on line %d has that name too; rename one", earlier.Line)
		}
	}
	return servers, nil
}

// sections returns the file's lists of servers, by their keys. Those at the top have the empty one.
func (o object) sections(content string) (map[string]object, error) {
	sections := map[string]object{"": {}}
	for _, key := range slices.Sorted(maps.Keys(o)) {
		members := o[key].object()
		switch isSection := key == "servers" || text.Alike(key, "mcpServers"); {
		case isSection && members == nil && o[key].Kind() != 'n':
			return nil, fmt.Errorf("line %d: %q must be an object, with a key for each server", o[key].line(content), key)
		case isSection:
			maps.DeleteFunc(members, func(name string, m member) bool { return isComment(name) && !m.object().isServer() })
			sections[key] = members
		case members.isServer():
			sections[""][key] = o[key]
		case members.holdsServers():
			const misplaced = `line %d: servers are not read from %q; put them under "mcpServers"`
			return nil, fmt.Errorf(misplaced, o[key].line(content), key)
		}
	}
	if o.isServer() {
		return nil, errors.New(`its server has no name; write {"mcpServers": {"a-name": {...}}}`)
	}
	return sections, nil
}

func (o object) isServer() bool {
	return slices.ContainsFunc([]string{"command", "url", "serverUrl", "httpUrl", "transport"}, func(key string) bool {
		return o[key].Kind() == '"' || o[key].Kind() == '['
	})
}

func (o object) holdsServers() bool {
	for key, m := range o {
		if key == "servers" || text.Alike(key, "mcpServers") || m.object().isServer() {
			return true
		}
	}
	return false
}

// isComment reports whether a key is of the kind that stands in for a comment.
func isComment(key string) bool { return strings.IndexAny(key, "_$/#") == 0 || key == "comment" }

// safeName makes a name fit for a tool's. One in another script would be all underscores, so it gets a hash.
func safeName(key string) string {
	name := llm.SafeName(key)
	if name != key && strings.Trim(name, "_-") == "" {
		return fmt.Sprintf("server-%.3x", sha256.Sum256([]byte(key)))
	}
	return name
}
