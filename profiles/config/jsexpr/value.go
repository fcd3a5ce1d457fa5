package jsexpr

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
)

// undefined is the one value that JSON lacks.
type undefined struct{}

func constant(value any) expr { return func() any { return value } }

func (p *parser) variable(name string) any {
	if value, set := p.globals.Env(name); set {
		return value
	}
	return undefined{}
}

func (p *parser) name(name string) any {
	if variable, ok := strings.CutPrefix(name, "process.env."); ok && !strings.Contains(variable, ".") {
		return p.variable(variable)
	}
	if strings.HasPrefix(name, "ctx.") { // a service of Harness's, none of which is here
		return undefined{}
	}
	if name == "__dirname" {
		dir, err := filepath.Abs(filepath.Dir(p.globals.File))
		if err != nil {
			return p.fail(err)
		}
		return dir
	}
	value, known := map[string]any{
		"true": true, "false": false, "null": nil, "undefined": undefined{},
		"process.platform": p.globals.Platform, "process.execPath": p.globals.ExecutablePath,
	}[name]
	if !known {
		return p.fail(fmt.Errorf("%s is not supported", name))
	}
	return value
}

func (p *parser) call(function string, arguments []expr) expr {
	first := append(arguments, constant(undefined{}))[0]
	switch function {
	case "process.cwd":
		return constant(p.globals.Cwd)
	case "Number":
		return func() any { return toNumber(first()) }
	case "String":
		return func() any { return toString(first()) }
	case "dshHomePath":
		return func() any {
			path := p.globals.Home
			for _, element := range arguments {
				path = filepath.Join(path, toString(element()))
			}
			return path
		}
	case "JSON.parse":
		return func() (value any) {
			if err := json.Unmarshal([]byte(toString(first())), &value); err != nil {
				return p.fail(errors.New("JSON.parse was given something that is not JSON"))
			}
			return value
		}
	}
	return constant(p.fail(fmt.Errorf("%s() is not supported", function)))
}

func combine(operator string, left, right expr) expr {
	return func() any {
		x := left()
		switch operator {
		case "+":
			return add(x, right())
		case "===", "!==":
			return identical(x, right()) == (operator == "===")
		case "??":
			if x != nil && x != (undefined{}) {
				return x
			}
		default:
			if Truthy(x) == (operator == "||") {
				return x
			}
		}
		return right()
	}
}

func identical(x, y any) bool {
	switch x.(type) {
	case []any, map[string]any: // Each is a new object.
		return false
	}
	return x == y
}

func add(x, y any) any {
	_, xIsString := x.(string)
	_, yIsString := y.(string)
	if xIsString || yIsString {
		return toString(x) + toString(y)
	}
	return toNumber(x) + toNumber(y)
}

// Truthy reports whether JavaScript takes a value as true.
func Truthy(value any) bool {
	switch v := value.(type) {
	case nil, undefined:
		return false
	case bool:
		return v
	case string:
		return v != ""
	case float64:
		return v != 0 && !math.IsNaN(v)
	}
	return true
}

func toString(value any) string {
	switch v := value.(type) {
	case nil:
		return "null"
	case undefined:
		return "undefined"
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

func toNumber(value any) float64 {
	switch value {
	case nil, false:
		return 0
	case true:
		return 1
	}
	number, err := strconv.ParseFloat(cmp.Or(strings.TrimSpace(toString(value)), "0"), 64)
	if err != nil {
		return math.NaN()
	}
	return number
}
