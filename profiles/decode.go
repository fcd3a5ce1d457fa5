package profiles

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

// A target is where a piece of configuration goes. It is a pointer to a
// string, bool, float64, positive int, uint, duration in milliseconds, list of
// strings, [encoding.TextUnmarshaler] or raw [value]; or one of the types below.
// What is left out, null or undefined leaves its target as it is.
type target any

type (
	// keys is a mapping with exactly these keys.
	keys map[string]target
	// each gives the target of every item of a list, in turn.
	each func() target
	// named gives the target of every member of a mapping with free keys.
	named func(name string) target
	// oneOf is a choice among words, each with its effect.
	oneOf map[string]func()
	// needless is a key of Harness's that has no bearing here, and restricts nothing.
	needless struct{}
)

var unused = needless{}

// A decoder fills targets, and names the file and line of any mistake.
type decoder struct {
	globals *jsexpr.Globals // nil where !!js is not allowed
}

func (d decoder) decode(v value, into target) error {
	if raw, ok := into.(*value); ok {
		*raw = value{Node: v.Node, file: v.file}
		return nil
	}
	if _, skip := into.(needless); skip || v.Node == nil {
		return nil
	}
	v, err := d.evaluate(v)
	if err != nil || v.Tag == "!!null" {
		return err
	}
	switch into := into.(type) {
	case keys:
		return d.mapping(v, func(key value) (target, error) {
			if into[key.Value] == nil {
				return nil, key.errorf("unknown key %q; %s", key.Value, into.advice())
			}
			return into[key.Value], nil
		})
	case named:
		return d.mapping(v, func(key value) (target, error) { return into(key.Value), nil })
	case *[]string:
		*into = []string{}
		return d.decode(v, each(func() target { return appended(into, "") }))
	case each:
		return d.list(v, into)
	}
	if v.Kind != yaml.ScalarNode {
		return v.errorf("expected a single value, not a list or mapping")
	}
	if err := setScalar(v, into); err != nil {
		return v.errorf("%w", err)
	}
	return nil
}

// appended adds an element to a list, and returns it to be filled before the next is added.
func appended[T any](list *[]T, element T) *T {
	*list = append(*list, element)
	return &(*list)[len(*list)-1]
}

func (k keys) advice() string {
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

func (d decoder) mapping(v value, targetOf func(key value) (target, error)) error {
	if v.Kind != yaml.MappingNode {
		return v.errorf("expected a mapping of keys to values%s", lookalike(v.Value))
	}
	seen := map[string]bool{}
	for key, member := range v.members() {
		if seen[key.Value] {
			return key.errorf("the key %q is given twice; keep one", key.Value)
		}
		seen[key.Value] = true
		into, err := targetOf(key)
		if err == nil {
			err = d.decode(member, into)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d decoder) list(v value, next each) error {
	if v.Kind != yaml.SequenceNode {
		return v.errorf("expected a list")
	}
	for _, item := range v.items() {
		if err := d.decode(item, next()); err != nil {
			return err
		}
	}
	return nil
}

func setScalar(v value, into target) (err error) {
	switch into := into.(type) {
	case encoding.TextUnmarshaler:
		return into.UnmarshalText([]byte(v.Value))
	case oneOf:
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
		panic(fmt.Sprintf("profiles: %T is not a target", into))
	}
	return err
}

func whole[T int | uint | time.Duration](v value, least float64) (T, error) {
	const most = 1 << 40
	var n float64
	if v.unquoted().Decode(&n) != nil || n != math.Trunc(n) || n < least || n > most {
		return 0, fmt.Errorf("expected a whole number from %v up, not %q", least, v.Value)
	}
	return T(n), nil
}
