// Package repair turns a call that a model plainly meant into one that its tool accepts.
//
// Models carry over the names and habits of other agents, and each refusal costs a round trip.
// Where a call has one reading, it is taken and noted. Where it has two, or an argument
// would be lost, the call is refused with what the next try needs.
package repair

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/tool"
)

// A Roster repairs calls to a fixed set of tools. It is safe for concurrent use.
type Roster map[string]entry

type entry struct {
	tool.Tool
	schema func() *jsonschema.Schema // nil if it cannot be read
}

// NewRoster returns the roster of some tools. It reads no schema before it is needed.
func NewRoster(tools map[string]tool.Tool) Roster {
	r := make(Roster, len(tools))
	for name, t := range tools {
		r[name] = entry{t, sync.OnceValue(func() *jsonschema.Schema {
			schema := &jsonschema.Schema{}
			if schema.UnmarshalJSON(t.Parameters) != nil {
				return nil
			}
			return schema
		})}
	}
	return r
}

// A Call is what the model meant.
type Call struct {
	Name, Arguments string
	Notes           []string // what was changed or ignored, for the model
	Refusal         error    // why it must not run, if so
}

// Repair returns a call as it was meant. One that needs nothing comes back byte for byte, as
// do arguments that are not JSON, which the tool reports. A repaired call needs no further repair.
func (r Roster) Repair(name, arguments string) Call {
	call := Call{Name: name, Arguments: arguments}
	if _, known := r[name]; !known {
		r.rename(&call)
	}
	if patch, ok := patchIn(call.Name, call.Arguments); ok && r["apply_patch"].BuiltIn {
		call.Name, call.Arguments = "apply_patch", object{{"input", quote(patch)}}.String()
		call.Notes = []string{`took the patch as apply_patch's "input"`}
	}
	t := r[call.Name]
	if call.Refusal != nil || t.schema() == nil {
		return call
	}
	members, ok := parseObject(call.Arguments)
	if !ok {
		return call
	}
	m := &mender{root: t.schema(), builtIn: t.BuiltIn, changesNothing: t.BuiltIn && t.Describe("", "").Kind.Harmless()}
	mended := m.object(members, m.root)
	if !slices.Equal(mended, members) || strings.HasPrefix(strings.TrimSpace(call.Arguments), `"`) {
		call.Arguments = mended.String()
	}
	call.Notes = append(call.Notes, m.notes()...)
	if len(m.unknown) > 0 {
		call.Refusal = tool.Invalid("%s does not take %s, so nothing was done; its parameters are %s",
			call.Name, quoteAll(m.unknown), quoteAll(slices.Sorted(maps.Keys(m.root.Properties))))
	}
	return call
}

// Note returns the line that tells the model of the repairs, or "".
func (c Call) Note() string {
	if len(c.Notes) == 0 {
		return ""
	}
	return "[" + strings.Join(c.Notes, "; ") + "]"
}

// rename finds the one tool that an unknown name can mean.
func (r Roster) rename(call *Call) {
	written := call.Name
	bare := written[strings.LastIndexAny(written, ".:/")+1:] // Some chat templates put a namespace first.
	if command, rest, ok := editorCommand(bare, call.Arguments); ok && r["str_replace_editor"].Run == nil {
		bare, call.Arguments = command, rest
	}
	names := slices.Sorted(maps.Keys(r))
	meant := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !text.Alike(bare, name) })
	if len(meant) == 0 {
		meant = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !knownAs(name, bare) })
	}
	switch len(meant) {
	case 1:
		call.Name = meant[0]
		call.Notes = append(call.Notes, fmt.Sprintf("took the tool %q as %q", text.Brief(written, longestName), call.Name))
	case 0:
		call.Refusal = unknownTool(written, "the tools are", names)
	default:
		call.Refusal = unknownTool(written, "choose from", meant)
	}
}

// knownAs reports whether a tool goes by another name elsewhere, or by its own without its MCP server's.
func knownAs(name, other string) bool {
	if parts := strings.SplitN(name, "__", 3); len(parts) == 3 && parts[0] == "mcp" {
		return text.Alike(other, parts[2]) || text.Alike(other, parts[1]+parts[2])
	}
	return among(other, toolNames(name))
}

func unknownTool(name, advice string, names []string) error {
	const most = 60
	listed := strings.Join(names[:min(len(names), most)], ", ")
	if len(names) > most {
		listed += ", ..."
	}
	return tool.Errorf("ToolNotFoundError", "UNKNOWN_TOOL", "unknown tool %q; %s %s", text.Brief(name, longestName),
		advice, listed)
}

// longestName bounds a name of the model's that is quoted back to it.
const longestName = 80

func quoteAll(names []string) string {
	const most = 20
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%q", text.Brief(name, longestName)))
	}
	if len(names) > most {
		quoted = append(quoted, "...")
	}
	return strings.Join(quoted, ", ")
}

// among reports whether a name is one of some that are separated by spaces, case and punctuation aside.
func among(name, list string) bool {
	return slices.ContainsFunc(strings.Fields(list), func(other string) bool { return text.Alike(name, other) })
}
