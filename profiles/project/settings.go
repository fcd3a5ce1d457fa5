package project

import (
	"bytes"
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

// parseSettings reads an object. A list or an object that is given twice, as a careless
// merge leaves it, is the two together, so that no rule is lost.
func parseSettings(object []byte) (s settings, err error) {
	join := json.UnmarshalFunc(func(again []byte, value *jsontext.Value) error {
		*value = joined(*value, again)
		return nil
	})
	err = json.Unmarshal(object, &s, jsontext.AllowDuplicateNames(true), json.WithUnmarshalers(join))
	return s, err
}

// joined appends the contents of a list or an object to an earlier one. Of any other two values, the later counts.
func joined(earlier, later jsontext.Value) jsontext.Value {
	holdsAny := func(v jsontext.Value) bool { return len(bytes.TrimSpace(v[1:len(v)-1])) > 0 }
	switch kind := later.Kind(); {
	case kind != '[' && kind != '{', kind != earlier.Kind(), !holdsAny(earlier):
		return later.Clone()
	case !holdsAny(later):
		return earlier
	}
	earlier[len(earlier)-1] = ','
	return append(earlier, later[1:]...)
}

// flatten replaces each of some objects with its members.
func (s settings) flatten(keys ...string) {
	for _, key := range keys {
		if members, err := parseSettings(s[key]); err == nil {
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

// takeTexts is [take] for a list of texts. An entry that is not one costs no other.
func takeTexts(f *file, s settings, key string) (texts []string) {
	for _, entry := range take[[]any](f, s, key) {
		if written, ok := entry.(string); ok {
			texts = append(texts, written)
		} else {
			f.refuse("an entry of "+key, wrongType)
		}
	}
	return texts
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
