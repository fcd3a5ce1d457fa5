package config

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/deepseek/deepseek/profiles/config/jsexpr"
)

// JSTag marks a value as an expression.
const JSTag = "!!js"

// Evaluate replaces a !!js expression with its value.
func (d Decoder) Evaluate(v Value) (Value, error) {
	if v.Tag != JSTag {
		if !slices.Contains([]string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq", "!!timestamp"}, v.Tag) {
			return v, v.Errorf("the tag %s is not supported; the only one is !!js", v.Tag)
		}
		return v, nil
	}
	result, err := d.Run(v)
	if err != nil {
		return v, err
	}
	node := new(yaml.Node)
	if err := node.Encode(result); err != nil {
		return v, v.Errorf("%w", err)
	}
	PlaceAt(node, v.Line)
	return Value{node, v.File, v.Key}, nil
}

// Run returns the result of a !!js expression.
func (d Decoder) Run(v Value) (any, error) {
	if d.Globals == nil {
		return nil, v.Errorf("!!js is allowed only in a row's config and disabled")
	}
	globals := *d.Globals
	globals.File = v.File
	result, err := jsexpr.Eval(v.Value, globals)
	if err != nil {
		return nil, v.Errorf("in !!js, %w; write a plain value, or keep to literals, process.env.X, process.cwd(), "+
			"dshHomePath(…), Number, String, JSON.parse and the operators ! + === !== && || ?? ?:", err)
	}
	return result, nil
}

// PlaceAt has errors about a node that was built, not parsed, point to a line.
func PlaceAt(node *yaml.Node, line int) {
	node.Line = line
	for _, child := range node.Content {
		PlaceAt(child, line)
	}
}
