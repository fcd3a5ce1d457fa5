package config

import (
	"encoding"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/profiles/config/jsexpr"
)

// A Target is where a piece of configuration goes. It is a pointer to a
// string, bool, float64, positive int, uint, duration in milliseconds, list of
// strings, [encoding.TextUnmarshaler] or raw [Value]; or one of the types below.
// What is left out, null or undefined leaves its target as it is.
type Target any

type (
	// Keys is a mapping with exactly these keys.
	Keys map[string]Target
	// Each gives the target of every item of a list, in turn.
	Each func() Target
	// Named gives the target of every member of a mapping with free keys.
	Named func(name string) Target
	// OneOf is a choice among words, each with its effect.
	OneOf map[string]func()
	// needless is a key of Harness's that has no bearing here, and restricts nothing.
	needless struct{}
)

// Unused is the target of a key that is accepted and has no effect.
var Unused = needless{}

// A Decoder fills targets, and names the file and line of any mistake.
type Decoder struct {
	Globals *jsexpr.Globals // nil where !!js is not allowed
}

// Decode fills a target from a value in which !!js is not allowed.
func Decode(v Value, into Target) error { return Decoder{}.Decode(v, into) }

// Decode fills a target from a value.
func (d Decoder) Decode(v Value, into Target) error {
	if raw, ok := into.(*Value); ok {
		*raw = Value{Node: v.Node, File: v.File}
		return nil
	}
	if _, skip := into.(needless); skip || v.Node == nil {
		return nil
	}
	v, err := d.Evaluate(v)
	if err != nil || v.Tag == "!!null" {
		return err
	}
	switch into := into.(type) {
	case Keys:
		return d.mapping(v, func(key Value) (Target, error) {
			if into[key.Value] == nil {
				return nil, key.Errorf("unknown key %q; %s", key.Value, into.advice())
			}
			return into[key.Value], nil
		})
	case Named:
		return d.mapping(v, func(key Value) (Target, error) { return into(key.Value), nil })
	case *[]string:
		*into = []string{}
		return d.Decode(v, Each(func() Target { return Appended(into, "") }))
	case Each:
		return d.list(v, into)
	}
	if v.Kind != yaml.ScalarNode {
		return v.Errorf("expected a single value, not a list or mapping")
	}
	if err := setScalar(v, into); err != nil {
		return v.Errorf("%w", err)
	}
	return nil
}

// Appended adds an element to a list, and returns it to be filled before the next is added.
func Appended[T any](list *[]T, element T) *T {
	*list = append(*list, element)
	return &(*list)[len(*list)-1]
}

// Ignoring adds keys that are accepted and have no effect.
func (k Keys) Ignoring(names ...string) Keys {
	for _, name := range names {
		k[name] = Unused
	}
	return k
}

func (k Keys) advice() string {
	var known []string
	for name, into := range k {
		if _, skip := into.(needless); !skip {
			known = append(known, name)
		}
	}
	if len(known) == 0 {
		return "this takes no keys"
	}
	slices.Sort(known)
	return "the keys are " + strings.Join(known, ", ")
}

func (d Decoder) mapping(v Value, targetOf func(key Value) (Target, error)) error {
	if v.Kind != yaml.MappingNode {
		return v.Errorf("expected a mapping of keys to values%s", lookalike(v.Value))
	}
	seen := map[string]bool{}
	for key, member := range v.Members() {
		if seen[key.Value] {
			return key.Errorf("the key %q is given twice; keep one", key.Value)
		}
		seen[key.Value] = true
		into, err := targetOf(key)
		if err == nil {
			err = d.Decode(member, into)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d Decoder) list(v Value, next Each) error {
	if v.Kind != yaml.SequenceNode {
		return v.Errorf("expected a list")
	}
	for _, item := range v.Items() {
		if err := d.Decode(item, next()); err != nil {
			return err
		}
	}
	return nil
}

func setScalar(v Value, into Target) (err error) {
	switch into := into.(type) {
	case encoding.TextUnmarshaler:
		return into.UnmarshalText([]byte(v.Value))
	case OneOf:
		if into[v.Value] == nil {
			return fmt.Errorf("expected %s, not %q", strings.Join(slices.Sorted(maps.Keys(into)), " or "), v.Value)
		}
		into[v.Value]()
	case *string:
		*into = v.Value
		if text.Intact(v.Value) != nil {
			return errors.New("the value is not UTF-8; save the file in that encoding")
		}
	case *bool:
		if v.unquoted().Decode(into) != nil {
			return fmt.Errorf("expected true or false, not %q", v.Value)
		}
	case *float64:
		if v.unquoted().Decode(into) != nil || !(*into >= 0) {
			return fmt.Errorf("expected a number from 0 up, not %q", v.Value)
		}
	case *int:
		*into, err = whole[int](v, 1)
	case *uint:
		*into, err = whole[uint](v, 0)
	case *time.Duration:
		*into, err = whole[time.Duration](v, 1)
		*into *= time.Millisecond
	default:
		panic(fmt.Sprintf("config: %T is not a target", into))
	}
	return err
}

func whole[T int | uint | time.Duration](v Value, least float64) (T, error) {
	const most = 1 << 40
	var n float64
	if v.unquoted().Decode(&n) != nil || n != math.Trunc(n) || n < least || n > most {
		return 0, fmt.Errorf("expected a whole number from %v up, not %q", least, v.Value)
	}
	return T(n), nil
}
