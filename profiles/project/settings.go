package project

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/feature/hook"
	"github.com/deepseek/deepseek/core/feature/trust"
)

// settings are a file's values by their dotted keys. A reader takes out those that it knows.
type settings map[string]jsontext.Value

// flatten replaces each of some objects with its members.
func (s settings) flatten(keys ...string) {
	for _, key := range keys {
		var members settings
		if json.Unmarshal(s[key], &members) == nil {
			delete(s, key)
			for name, value := range members {
				s[key+"."+name] = value
			}
		}
	}
}

// take removes a key, and returns its value. One of the wrong type is left out by itself.
func take[T any](f *file, s settings, key string) (value T) {
	if written, found := s[key]; found && json.Unmarshal(written, &value) != nil {
		f.refuse(key, wrongType)
		value = *new(T)
	}
	delete(s, key)
	return value
}

func isEmpty(value jsontext.Value) bool {
	return slices.Contains([]string{"", "null", "[]", "{}"}, strings.Join(strings.Fields(string(value)), ""))
}

// omitRest names the keys that no reader took, together where they share a reason.
func (f *file) omitRest(s settings, explain func(key string) trust.Omission) {
	keys := map[trust.Omission][]string{}
	var reasons []trust.Omission
	for _, key := range slices.Sorted(maps.Keys(s)) {
		if isEmpty(s[key]) || hook.IsRemark(key) {
			continue
		}
		reason := explain(key)
		if keys[reason] == nil {
			reasons = append(reasons, reason)
		}
		keys[reason] = append(keys[reason], text.Brief(key, 80))
	}
	for _, reason := range reasons {
		reason.What = strings.Join(keys[reason], ", ")
		f.LeftOut = append(f.LeftOut, reason)
	}
}
