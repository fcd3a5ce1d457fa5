package session

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/event"
)

// A renumbering maps the Seq of each surviving event to its new one.
type renumbering map[int]int

// apply gives a line a new Seq, and corrects its references to other events.
func (moved renumbering) apply(line []byte, seq int) []byte {
	return editObject(line, func(name string, value jsontext.Value) any {
		switch name {
		case "seq", "seq0":
			return seq
		case "data":
			return jsontext.Value(editObject(value, moved.reference))
		}
		return moved.reference(name, value)
	})
}

// reference returns the new value of a member that refers to events, or nil for any other.
func (moved renumbering) reference(name string, value jsontext.Value) any {
	switch name {
	case "sourceEventSeq":
		if seqs := moved.survivors(slices.Concat([]byte("["), value, []byte("]"))); len(seqs) > 0 {
			return seqs[0]
		}
	case "sourceEventSeqs", "messageSeqs", "shadowedSeqs":
		return moved.survivors(value)
	case "surfaceOp", "shadowedRange":
		return jsontext.Value(editObject(value, func(_ string, end jsontext.Value) any {
			var old int
			if json.Unmarshal(end, &old) != nil {
				return nil
			}
			if seq, ok := moved[old]; ok {
				return seq
			}
			return event.Unlogged // A span with a lost end replaces nothing.
		}))
	}
	return nil
}

// survivors renumbers a list of single events and [first,last] pairs.
func (moved renumbering) survivors(list jsontext.Value) []int {
	var items []jsontext.Value
	_ = json.Unmarshal(list, &items) // What is not a list refers to nothing.
	seqs := []int{}
	for _, item := range items {
		var run [2]int
		if json.Unmarshal(item, &run[0]) == nil {
			run[1] = run[0]
		} else if json.Unmarshal(item, &run) != nil {
			continue
		}
		for i := 0; i <= run[1]-run[0] && i < len(moved); i++ {
			if seq, ok := moved[run[0]+i]; ok {
				seqs = append(seqs, seq)
			}
		}
	}
	return seqs
}

// editObject replaces the members for which edit returns a value, and keeps
// their order. What is not an object stays as it is.
func editObject(object []byte, edit func(name string, value jsontext.Value) any) []byte {
	dec := jsontext.NewDecoder(bytes.NewBuffer(object), event.Lenient())
	if open, _ := dec.ReadToken(); open.Kind() != '{' {
		return object
	}
	var edited []byte
	copied := 0
	for dec.PeekKind() == '"' {
		token, _ := dec.ReadToken() // The object has been decoded once.
		name := token.String()
		value, _ := dec.ReadValue()
		if replacement := edit(name, value); replacement != nil {
			end := int(dec.InputOffset())
			edited = append(append(edited, object[copied:end-len(value)]...), must(json.Marshal(replacement, event.Lenient()))...)
			copied = end
		}
	}
	return append(edited, object[copied:]...)
}
