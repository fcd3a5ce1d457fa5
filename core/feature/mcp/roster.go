package mcp

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/tool"
)

const (
	maxName        = 64
	stemLength     = maxName - len("_01234567") // of a name, before its hash
	maxDescription = 2 << 10
	maxSchema      = 64 << 10
)

// roster returns the servers' tools, sorted by name. A server that is down
// keeps those that it had in the session's last request, so that the next one
// still extends it.
func roster(a *core.Agent, listings []listing) []tool.Tool {
	earlier := a.Top().State().Header.Tools
	claims := map[string]int{}
	for _, l := range listings {
		for _, remote := range l.tools {
			plain, _ := l.names(remote.Name)
			claims[plain]++
		}
	}
	tools := map[string]tool.Tool{}
	for _, l := range listings {
		for _, remote := range l.tools {
			name, hashed := l.names(remote.Name)
			if claims[name] > 1 {
				name = hashed
			}
			spec := event.ToolSpec{Name: name, Description: description(remote), Parameters: parameters(remote.InputSchema)}
			if len(spec.Parameters) > maxSchema {
				const tooLarge = "going on without the tool %s, whose schema is larger than the limit of %s"
				a.Warn(fmt.Sprintf(tooLarge, name, text.Size(maxSchema)))
				continue
			}
			tools[name] = l.tool(a, spec, remote.Name, readOnly(remote))
		}
	}
	for _, l := range slices.Backward(listings) { // so that "a__b" has its pick before "a"
		missed := l.err != nil
		for _, spec := range earlier {
			label, its := strings.CutPrefix(spec.Name, text.Head(llm.SafeName(l.prefix()), stemLength))
			if _, taken := tools[spec.Name]; its && !taken && l.err != nil {
				tools[spec.Name], missed = l.tool(a, spec, label, false), false
			}
		}
		l.missed.Store(missed)
	}
	return slices.SortedFunc(maps.Values(tools), func(x, y tool.Tool) int { return cmp.Compare(x.Name, y.Name) })
}

func (s *Server) prefix() string { return "mcp__" + s.Name + "__" }

// names returns what the model calls a tool, and what it does if another has a claim to that.
func (s *Server) names(remote string) (plain, hashed string) {
	plain = llm.SafeName(s.prefix() + remote)
	sum := sha256.Sum256([]byte(s.Name + "\x00" + remote))
	hashed = fmt.Sprintf("%s_%x", text.Head(plain, stemLength), sum[:4])
	if len(s.prefix()+remote) > maxName {
		return hashed, hashed
	}
	return plain, hashed
}

// withholds reports whether the server's entry keeps a tool from the model.
func (s *Server) withholds(remote *sdk.Tool) bool {
	names := func(pattern string) bool {
		matched, _ := path.Match(pattern, remote.Name) // A bad pattern is only a name.
		return matched || pattern == remote.Name || pattern == "*"
	}
	return s.EnabledTools != nil && !slices.ContainsFunc(s.EnabledTools, names) || slices.ContainsFunc(s.DisabledTools, names)
}

func readOnly(remote *sdk.Tool) bool {
	return remote.Annotations != nil && remote.Annotations.ReadOnlyHint
}

func description(remote *sdk.Tool) string {
	whole := text.Valid(cmp.Or(strings.TrimSpace(remote.Description), remote.Title, remote.Name))
	if len(whole) > maxDescription {
		return text.Head(whole, maxDescription) + "…"
	}
	return whole
}

// parameters returns a schema with the root that APIs insist on: one bad
// schema would have every request refused.
func parameters(schema any) jsontext.Value {
	root := map[string]any{}
	if given, ok := schema.(map[string]any); ok {
		maps.Copy(root, given)
	}
	root["type"] = "object"
	delete(root, "$schema")
	if _, ok := root["properties"].(map[string]any); !ok {
		root["properties"] = map[string]any{}
	}
	if _, ok := root["required"].([]any); !ok {
		delete(root, "required")
	}
	return encode(root)
}

// encode returns decoded JSON as text again, the same each time.
func encode(decoded any) jsontext.Value {
	encoded, _ := json.Marshal(decoded, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // What was JSON can be JSON.
	return encoded
}
