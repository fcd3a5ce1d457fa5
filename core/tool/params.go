package tool

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deepseek/deepseek/assets"
	"github.com/deepseek/deepseek/core/base/schema"
	"github.com/deepseek/deepseek/core/event"
)

// Params is the struct that a built-in tool's arguments decode into. Its
// fields are the schema: those without omitzero are required, and a jsonschema
// tag is a description. It may also be a [Refiner].
type Params interface {
	View(dir string) View
}

// A Refiner adds to its schema what struct tags cannot say.
type Refiner interface {
	Refine(*jsonschema.Schema)
}

// New returns the built-in tool with the given name, described by its file in
// assets. Arguments have been validated by the time run sees them. The
// parameters named in omit are not offered.
func New[P Params](name string, run func(context.Context, *Call, P) (Result, error), omit ...string) Tool {
	built := definitionOf[P](name, omit)
	return Tool{
		ToolSpec: built.ToolSpec,
		BuiltIn:  true,
		Run:      withParams(built, run),
		Describe: func(dir, arguments string) View {
			var params P
			_ = json.Unmarshal([]byte(arguments), &params, event.Lenient()) // Show as much as there is.
			return params.View(dir)
		},
	}
}

// NewPrepared is [New] for a tool whose calls may need permission. See [Tool.Prepare].
func NewPrepared[P Params](
	name string,
	prepare func(context.Context, *Call, P) (Intent, error),
	run func(context.Context, *Call, P) (Result, error),
	omit ...string,
) Tool {
	t := New(name, run, omit...)
	t.Prepare = withParams(definitionOf[P](name, omit), prepare)
	return t
}

// decoded spares a call's second stage from checking the same arguments again.
type decoded struct {
	arguments string
	params    any
}

// withParams returns a stage of a call that validates and decodes its arguments, and then calls f.
func withParams[P, R any](built *definition, f func(context.Context, *Call, P) (R, error)) func(context.Context, *Call) (R, error) {
	return func(ctx context.Context, call *Call) (none R, err error) {
		params, ok := call.decoded.params.(P)
		if !ok || call.decoded.arguments != call.Arguments {
			if params, err = decode[P](built, call.Arguments); err != nil {
				return none, err
			}
			call.decoded = decoded{call.Arguments, params}
		}
		return f(ctx, call, params)
	}
}

func decode[P any](built *definition, arguments string) (params P, err error) {
	checker, err := built.checker()
	if err != nil {
		return params, err
	}
	err = Validate(arguments, func(value any) []string { return checker.Violations(withoutNulls(value)) })
	if err != nil {
		return params, err
	}
	if err := json.Unmarshal(orEmpty(arguments), &params); err != nil {
		return params, outOfRange(err)
	}
	return params, nil
}

// outOfRange words the only failure to decode that the schema lets through: a number too large for its field.
func outOfRange(err error) error {
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return Invalid("the number in %q is out of range", strings.TrimPrefix(string(semantic.JSONPointer), "/"))
	}
	return Invalid("%v", err)
}

// A definition is the part of a tool that is the same for every agent.
type definition struct {
	event.ToolSpec
	checker func() (*schema.Checker, error)
}

// definitions spare each further session of a process the time and the room.
var definitions sync.Map

func definitionOf[P any](name string, omit []string) *definition {
	key := [3]any{reflect.TypeFor[P](), name, strings.Join(omit, " ")}
	if known, ok := definitions.Load(key); ok {
		return known.(*definition)
	}
	parameters := infer[P]()
	for _, parameter := range omit {
		delete(parameters.Properties, parameter)
	}
	encoded, err := parameters.MarshalJSON()
	if err != nil {
		panic(err)
	}
	built := &definition{
		event.ToolSpec{Name: name, Description: assets.Tool(name), Parameters: encoded},
		sync.OnceValues(func() (*schema.Checker, error) { return schema.Compile(parameters) }),
	}
	definitions.Store(key, built)
	return built
}

// Concurrent returns the tool marked as one that changes nothing.
func (t Tool) Concurrent() Tool {
	t.Parallel = true
	return t
}

// Validate checks that arguments are a JSON object without violations.
func Validate(arguments string, violations func(any) []string) error {
	var object map[string]any
	err := json.Unmarshal(orEmpty(arguments), &object)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return Invalid("not valid JSON at byte %d (%v); send the call again", syntax.ByteOffset, syntax.Err)
	}
	if errors.Is(err, strconv.ErrRange) {
		return outOfRange(err)
	}
	if err != nil || object == nil {
		return Invalid("they must be a JSON object")
	}
	if found := violations(object); len(found) > 0 {
		return Invalid("%s", strings.Join(found, "; "))
	}
	return nil
}

// Compact returns arguments on one line, with the order of members and the
// digits of numbers as the model wrote them. Invalid ones stay as they are.
func Compact(arguments string) string {
	value := jsontext.Value(orEmpty(arguments))
	if value.Compact() != nil {
		return arguments
	}
	return string(value)
}

func orEmpty(arguments string) []byte {
	if strings.TrimSpace(arguments) == "" {
		return []byte("{}")
	}
	return []byte(arguments)
}

// withoutNulls forgives a null that stands for an omitted parameter.
func withoutNulls(value any) any {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, member any) bool { return withoutNulls(member) == nil })
	case []any:
		for _, element := range value {
			withoutNulls(element)
		}
	}
	return value
}

func infer[P any]() *jsonschema.Schema {
	parameters, err := jsonschema.For[P](nil)
	if err != nil {
		panic(err)
	}
	simplify(parameters)
	if refiner, ok := any(*new(P)).(Refiner); ok {
		refiner.Refine(parameters)
	}
	return parameters
}

// simplify spares the model nullable types, and a refusal for a stray member.
func simplify(s *jsonschema.Schema) {
	s.AdditionalProperties = nil
	if len(s.Types) == 2 && s.Types[0] == "null" {
		s.Type, s.Types = s.Types[1], nil
	}
	for _, property := range s.Properties {
		simplify(property)
	}
	if s.Items != nil {
		simplify(s.Items)
	}
}

// Required returns an error if a parameter is blank.
func Required(name, value string) error {
	if strings.TrimSpace(value) == "" {
		return Invalid("%q must not be blank", name)
	}
	return nil
}
