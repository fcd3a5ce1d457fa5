package repair

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deepseek/deepseek/core/base/text"
)

// A mender fits one call's arguments to its tool's schema.
//
// A built-in tool's schema lists all that it reads, so every other member must be accounted for.
// Another tool's may not, so what cannot be placed is passed on, and less is assumed of its values.
type mender struct {
	root           *jsonschema.Schema
	builtIn        bool
	changesNothing bool // so running it without a member can do no harm

	depth    int // of the value being mended
	position int // of that value in its list, from 1

	renamed, ignored, unknown []string
}

// maxMembers bounds an object that is repaired. One with more is data, not parameters.
const maxMembers = 200

func (m *mender) notes() (notes []string) {
	const most = 20
	if len(m.renamed) > 0 {
		notes = append(notes, "took "+strings.Join(m.renamed[:min(len(m.renamed), most)], ", "))
	}
	if len(m.ignored) > 0 {
		notes = append(notes, "ignored "+quoteAll(m.ignored)+", which this tool does not take")
	}
	return notes
}

func note(list *[]string, entry string) {
	if len(*list) < maxMembers && !slices.Contains(*list, entry) {
		*list = append(*list, entry)
	}
}

// object mends the members of the arguments, or of an object within them.
func (m *mender) object(given object, schema *jsonschema.Schema) object {
	position := m.position
	if len(given) > maxMembers {
		if m.builtIn {
			note(&m.unknown, fmt.Sprint(len(given), " members"))
		}
		return given
	}
	var mended, strays object
	for _, member := range given {
		if schema.Properties[member.name] == nil && m.mayRename(schema) {
			strays = append(strays, member)
		} else {
			mended = append(mended, member)
		}
	}
	var doubtful object // Once the rest are placed, one that had two meanings may have one left.
	for len(strays) > 0 {
		stray := strays[0]
		strays = strays[1:]
		if placed, ok := m.place(stray, mended, given, schema); ok {
			mended = placed
		} else if inner, ok := m.unwrap(stray, schema); ok {
			strays = append(strays, inner...)
		} else {
			doubtful = append(doubtful, stray)
		}
	}
	for _, stray := range doubtful {
		if placed, ok := m.place(stray, mended, given, schema); ok {
			mended = placed
		} else if !m.dismiss(stray, schema != m.root) {
			mended = mended.with(stray.name, stray.value)
		}
	}
	if !m.builtIn && len(m.renamed) == 0 {
		mended = slices.Clone(given) // Its members keep their order.
	}
	for i, member := range mended {
		mended[i].value = m.value(member.value, schema.Properties[member.name], member.name)
	}
	if m.builtIn {
		return withLabels(mended, schema, position)
	}
	return mended
}

// mayRename is false for a schema that gives a meaning to members that it does not list.
func (m *mender) mayRename(schema *jsonschema.Schema) bool {
	open := schema.AdditionalProperties != nil && schema.AdditionalProperties.Not == nil
	return !open && schema.PatternProperties == nil && len(schema.AllOf)+len(schema.AnyOf)+len(schema.OneOf) == 0
}

// place returns the mended members with a stray one under its right name, if it has one.
func (m *mender) place(stray member, mended, given object, schema *jsonschema.Schema) (object, bool) {
	var placed object
	if m.builtIn {
		placed = translate(stray, mended, given, schema)
	}
	if placed == nil {
		name, ok := m.meaning(stray, mended, schema)
		if !ok {
			return nil, false
		}
		placed = object{{name, stray.value}}
	}
	for _, member := range placed {
		mended = mended.with(member.name, member.value)
		if member.name != stray.name { // Or else it was only unwrapped.
			note(&m.renamed, fmt.Sprintf("%q as %q", text.Brief(stray.name, longestName), member.name))
		}
	}
	return mended, true
}

// meaning returns the one parameter that a stray member can stand for. One that
// has another value already is no candidate.
func (m *mender) meaning(stray member, mended object, schema *jsonschema.Schema) (string, bool) {
	var alike, synonyms []string
	for name := range schema.Properties {
		switch taken := mended.get(name); {
		case taken != "" && taken != stray.value:
		case text.Alike(stray.name, name):
			alike = append(alike, name)
		case synonymous(stray.name, name) && (m.builtIn || taken == "" && slices.Contains(schema.Required, name)):
			synonyms = append(synonyms, name)
		}
	}
	if alike == nil {
		alike = synonyms
	}
	if len(alike) != 1 {
		return "", false
	}
	return alike[0], true
}

// unwrap returns the members of a stray object that only wraps the arguments, alone or in a list of one.
func (m *mender) unwrap(stray member, schema *jsonschema.Schema) (object, bool) {
	if !m.builtIn || schema != m.root || !among(stray.name, wrappers) {
		return nil, false
	}
	wrapped := stray.value
	if elements, ok := split(string(wrapped), '['); ok && len(elements) == 1 {
		wrapped = elements[0]
	}
	inner, ok := parseObject(string(wrapped))
	return inner, ok && len(inner) <= maxMembers
}

// dismiss accounts for a member that has no place, and reports whether the call can go without it.
func (m *mender) dismiss(stray member, nested bool) bool {
	switch {
	case !m.builtIn:
		return false
	case stray.value == "null", stray.name == "description" && !nested: // That only labels the call.
		return true
	case m.changesNothing || nested || asksNothing(stray):
		note(&m.ignored, stray.name)
		return true
	}
	note(&m.unknown, stray.name)
	return false
}

// withLabels supplies a required member that only names the call, or an item of a list.
func withLabels(o object, schema *jsonschema.Schema, position int) object {
	const longest = 60
	missing := func(name string) bool { return slices.Contains(schema.Required, name) && o.get(name) == "" }
	if missing("description") {
		subject, _ := cmp.Or(o.get("command"), o.get("prompt")).text() // The tool reports one that is no string.
		o = o.with("description", quote(text.Brief(subject, longest)))
	}
	if missing("id") && position > 0 {
		o = o.with("id", quote(strconv.Itoa(position)))
	}
	return o
}
