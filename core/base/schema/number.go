package schema

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"
)

// decode reads JSON. An integer too long for a float, such as an id, becomes an int64 or a uint64 if it fits.
func decode(data []byte) (value any, err error) {
	const safeLength = 15 // the digits that a float always keeps
	keepDigits := json.UnmarshalFromFunc(func(dec *jsontext.Decoder, into *any) error {
		if dec.PeekKind() != '0' {
			return errors.ErrUnsupported
		}
		token, err := dec.ReadToken()
		if err != nil {
			return err
		}
		digits := token.String()
		if len(digits) > safeLength {
			if *into, err = strconv.ParseInt(digits, 10, 64); err == nil {
				return nil
			}
			if *into, err = strconv.ParseUint(digits, 10, 64); err == nil {
				return nil
			}
		}
		*into, err = strconv.ParseFloat(digits, 64)
		return err
	})
	err = json.Unmarshal(data, &value, json.WithUnmarshalers(keepDigits))
	return value, err
}

// long reports whether a decoded value is an integer that the library would round if it read it in a schema.
func long(value any) bool {
	switch value.(type) {
	case int64, uint64:
		return true
	}
	return false
}

// decimal returns the number that was written, rather than the nearest float; nil for any other value.
func decimal(value any) *big.Rat {
	if _, isFloat := value.(float64); !isFloat && !long(value) {
		return nil
	}
	exact, _ := new(big.Rat).SetString(fmt.Sprint(value))
	return exact
}

// numberApart is [Document.apart] for the keywords about numbers.
func numberApart(node object) (fails func(any) bool) {
	take := func(keyword, wording string, breaks func(n, given *big.Rat) bool) func(any) bool {
		given := decimal(node[keyword])
		node[ownCheck] = fmt.Sprint(wording, " ", node[keyword])
		delete(node, keyword)
		return func(value any) bool {
			n := decimal(value)
			return n != nil && breaks(n, given)
		}
	}
	switch step := decimal(node["multipleOf"]); {
	case step != nil && step.Sign() > 0:
		return take("multipleOf", "is not a multiple of", func(n, step *big.Rat) bool { return !n.Quo(n, step).IsInt() })
	case long(node["minimum"]):
		return take("minimum", "is less than", func(n, bound *big.Rat) bool { return n.Cmp(bound) < 0 })
	case long(node["maximum"]):
		return take("maximum", "is more than", func(n, bound *big.Rat) bool { return n.Cmp(bound) > 0 })
	case long(node["exclusiveMinimum"]):
		return take("exclusiveMinimum", "is not more than", func(n, bound *big.Rat) bool { return n.Cmp(bound) <= 0 })
	case long(node["exclusiveMaximum"]):
		return take("exclusiveMaximum", "is not less than", func(n, bound *big.Rat) bool { return n.Cmp(bound) >= 0 })
	}
	return nil
}

// exactEnums are those that hold long integers. They reach the library as Go
// values, which the schema refers to, and not as JSON.
type exactEnums map[string]*jsonschema.Schema

// of returns the schema that only some values satisfy.
func (e exactEnums) of(values []any) object {
	if !slices.ContainsFunc(leaves(nil, values), long) {
		return object{"enum": values}
	}
	name := fmt.Sprint("exact-enum-", len(e))
	e[name] = &jsonschema.Schema{ID: "schema://" + name + "/", Enum: values}
	return object{"$ref": e[name].ID}
}

// take moves a schema's enum and const here, if they need it.
func (e exactEnums) take(node object) {
	listed, _ := node["enum"].([]any)
	for keyword, values := range map[string][]any{"enum": listed, "const": {node["const"]}} {
		if exact := e.of(values); exact["$ref"] != nil {
			delete(node, keyword)
			demand(node, exact)
		}
	}
}

// define puts the enums where the library finds them. It takes only one kind of definitions.
func (e exactEnums) define(root *jsonschema.Schema) {
	switch {
	case len(e) == 0:
	case root.Definitions != nil:
		maps.Copy(root.Definitions, e)
	default:
		maps.Copy(e, root.Defs)
		root.Defs = e
	}
}
