package llm

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/event"
)

// schemas answers a server that cannot use a tool's schema. The schema moves to
// the tool's description, where only the model reads it. A tool that is refused
// even so is left out.
func (r refusal) schemas() concessions {
	// A server names one tool at a time, and past this many the rest are not waited for.
	const mostOneByOne = 3
	if !r.mentions("schema", "regex", "grammar", "tools[", "tools.", "function_declarations") {
		return nil
	}
	named := r.namedTool()
	var found concessions
	for _, spec := range r.request.Tools {
		switch {
		case spec.Name == named && strings.Contains(spec.Description, schemaHeading):
			return concessions{replaceTool(spec.Name, nil, "is left out")}
		case spec.Name == named, (named == "" || r.earlier >= mostOneByOne) && elaborate(spec):
			found = append(found, replaceTool(spec.Name, []event.ToolSpec{described(spec)}, "has it in its description"))
		}
	}
	return found
}

func replaceTool(name string, with []event.ToolSpec, outcome string) concession {
	return concession{
		notice: fmt.Sprintf("the server refuses a schema, so the tool %s %s", name, outcome),
		opening: func(req *Request) {
			if at := slices.IndexFunc(req.Tools, func(spec event.ToolSpec) bool { return spec.Name == name }); at >= 0 {
				req.Tools = slices.Concat(req.Tools[:at], with, req.Tools[at+1:])
			}
		},
	}
}

// namedTool returns the tool that the refusal gives the name or index of, if any.
func (r refusal) namedTool() string {
	tools := r.request.Tools
	// Gemini's declarations are inside tools[0], so they are looked for first.
	for _, list := range []string{"function_declarations", "tools"} {
		match := regexp.MustCompile(list + `[\[.](\d+)`).FindStringSubmatch(r.message)
		if match == nil {
			continue
		}
		if at, err := strconv.Atoi(match[1]); err == nil && at < len(tools) {
			return tools[at].Name
		}
	}
	for _, match := range regexp.MustCompile(`(?:function|tool) \W*([\w-]+)`).FindAllStringSubmatch(r.message, -1) {
		if slices.ContainsFunc(tools, func(spec event.ToolSpec) bool { return spec.Name == match[1] }) {
			return match[1]
		}
	}
	return ""
}

// A plainSchema has only the keywords that every server takes.
type plainSchema struct {
	Type        string                 `json:"type,omitzero"`
	Description string                 `json:"description,omitzero"`
	Properties  map[string]plainSchema `json:"properties,omitzero"`
	Required    []string               `json:"required,omitzero"`
	Items       *plainSchema           `json:"items,omitzero"`
	Enum        []string               `json:"enum,omitzero"`
}

// typed reports whether the schema, and each within it, says what it holds.
func (s plainSchema) typed() bool {
	for _, property := range s.Properties {
		if !property.typed() {
			return false
		}
	}
	if s.Type == "array" {
		return s.Items != nil && s.Items.typed()
	}
	return knownType(s.Type)
}

func knownType(name string) bool {
	return slices.Contains([]string{"object", "array", "string", "number", "integer", "boolean", "null"}, name)
}

// elaborate reports whether a tool could be the one meant by a refusal that names none.
func elaborate(spec event.ToolSpec) bool {
	var schema plainSchema
	plain := json.Unmarshal(spec.Parameters, &schema, json.RejectUnknownMembers(true)) == nil && schema.typed()
	return !plain && !strings.Contains(spec.Description, schemaHeading)
}

const schemaHeading = "\n\nThe arguments must follow this JSON Schema: "

// described returns a tool with its schema in its description. The parameters
// keep their names and types, by which servers read the model's calls.
func described(spec event.ToolSpec) event.ToolSpec {
	var whole struct {
		Properties map[string]jsontext.Value `json:"properties"`
	}
	_ = json.Unmarshal(spec.Parameters, &whole) // What cannot be read is left to the description.
	outline := plainSchema{Type: "object", Properties: map[string]plainSchema{}}
	for name, written := range whole.Properties {
		var property struct {
			Type string `json:"type"`
		}
		var kept plainSchema
		if json.Unmarshal(written, &property) == nil && knownType(property.Type) {
			kept.Type = property.Type
		}
		if kept.Type == "array" {
			kept.Items = &plainSchema{}
		}
		outline.Properties[name] = kept
	}
	spec.Description += schemaHeading + string(spec.Parameters)
	spec.Parameters, _ = json.Marshal(outline, json.Deterministic(true)) // It holds only what was JSON.
	return spec
}
