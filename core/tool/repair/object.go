package repair

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A value is some JSON, as the model wrote it. So numbers keep every digit.
type value string

func (v value) kind() jsontext.Kind { return jsontext.Value(v[:min(len(v), 1)]).Kind() }

// text returns what a string holds, and false for any other value.
func (v value) text() (string, bool) {
	unquoted, err := jsontext.AppendUnquote(nil, string(v))
	return string(unquoted), err == nil
}

// texts returns what a list of strings holds, and nil for any other value.
func (v value) texts() []string {
	elements, _ := split(string(v), '[')
	var texts []string
	for _, element := range elements {
		text, ok := element.text()
		if !ok {
			return nil
		}
		texts = append(texts, text)
	}
	return texts
}

func quote(s string) value {
	quoted, _ := jsontext.AppendQuote(nil, s) // What is not UTF-8 is replaced.
	return value(quoted)
}

// An object is a JSON object's members, in their order.
type object []member

type member struct {
	name  string
	value value
}

// parseObject also takes an object that has been put in a string, and nothing for an empty one.
func parseObject(source string) (object, bool) {
	source = strings.TrimSpace(source)
	if source == "" {
		return nil, true
	}
	if inner, ok := value(source).text(); ok {
		source = inner
	}
	parts, ok := split(source, '{')
	var members object
	for i := 0; i+1 < len(parts); i += 2 {
		name, _ := parts[i].text()
		members = append(members, member{name, parts[i+1]})
	}
	return members, ok
}

// split returns the elements of an array, or the names and values of an object in turn.
func split(source string, opening jsontext.Kind) (parts []value, ok bool) {
	decoder := jsontext.NewDecoder(strings.NewReader(source))
	if first, err := decoder.ReadToken(); err != nil || first.Kind() != opening {
		return nil, false
	}
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		part, err := decoder.ReadValue()
		if err != nil {
			return nil, false
		}
		end := int(decoder.InputOffset())
		parts = append(parts, value(source[end-len(part):end]))
	}
	if _, err := decoder.ReadToken(); err != nil {
		return nil, false
	}
	_, err := decoder.ReadToken()
	return parts, errors.Is(err, io.EOF)
}

// get returns "" for a member that is absent or null.
func (o object) get(name string) value {
	if i := slices.IndexFunc(o, func(m member) bool { return m.name == name }); i >= 0 && o[i].value != "null" {
		return o[i].value
	}
	return ""
}

func (o object) without(name string) object {
	return slices.DeleteFunc(slices.Clone(o), func(m member) bool { return m.name == name })
}

func (o object) with(name string, v value) object { return append(o.without(name), member{name, v}) }

func (o object) String() string {
	members := make([]value, len(o))
	for i, m := range o {
		members[i] = quote(m.name) + ":" + m.value
	}
	return string(join("{", members, "}"))
}

func join(opening string, parts []value, closing string) value {
	var joined strings.Builder
	joined.WriteString(opening)
	for i, part := range parts {
		if i > 0 {
			joined.WriteByte(',')
		}
		joined.WriteString(string(part))
	}
	return value(joined.String() + closing)
}
