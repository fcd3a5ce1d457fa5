package chat

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/event"
)

// details are OpenRouter's reasoning_details. They stream in fragments of a
// word or so, but must go back as whole blocks, since a signature covers a block.
type details []*detail

type detail struct {
	first   jsontext.Value // the fragment that began it
	members map[string]jsontext.Value
	text    []byte // of all its fragments, as JSON without the quotes
	merged  bool
}

// textMember names where a fragment has its text, or is "" if it is a whole block.
func textMember(members map[string]jsontext.Value) string {
	switch string(members["type"]) {
	case `"reasoning.text"`:
		return "text"
	case `"reasoning.summary"`:
		return "summary"
	}
	return ""
}

func blank(value jsontext.Value) bool {
	return len(value) == 0 || string(value) == "null" || string(value) == `""`
}

// add takes the next fragment, and returns by how many bytes the details grew.
func (ds *details) add(fragment jsontext.Value) (grown int) {
	next := &detail{first: fragment}
	_ = json.Unmarshal(fragment, &next.members, event.Lenient()) // One of another shape is kept as it is.
	if text := next.members[textMember(next.members)]; text.Kind() == '"' {
		next.text = bytes.Clone(text[1 : len(text)-1])
	}
	if n := len(*ds); n > 0 && (*ds)[n-1].continuesIn(next) {
		return (*ds)[n-1].merge(next)
	}
	*ds = append(*ds, next)
	return len(fragment)
}

// continuesIn cannot go by the index alone, as some providers give every block the same.
func (d *detail) continuesIn(next *detail) bool {
	signed := !blank(d.members["signature"])
	if textMember(next.members) == "" || signed && len(next.text) > 0 && blank(next.members["signature"]) {
		return false
	}
	for _, name := range []string{"index", "id", "signature"} {
		ours, theirs := d.members[name], next.members[name]
		if !blank(ours) && !blank(theirs) && !bytes.Equal(ours, theirs) {
			return false
		}
	}
	return textMember(d.members) == textMember(next.members)
}

func (d *detail) merge(next *detail) (grown int) {
	d.text = append(d.text, next.text...)
	d.merged = true
	for name, value := range next.members {
		if blank(d.members[name]) && !blank(value) {
			d.members[name] = value
			grown += len(name) + len(value)
		}
	}
	return grown + len(next.text)
}

// MarshalJSONTo implements [json.MarshalerTo].
func (d *detail) MarshalJSONTo(enc *jsontext.Encoder) error {
	if !d.merged {
		return enc.WriteValue(d.first)
	}
	d.members[textMember(d.members)] = jsontext.Value(`"` + string(d.text) + `"`)
	return json.MarshalEncode(enc, d.members, json.Deterministic(true))
}

// UnmarshalJSONFrom merges the fragments that a log may hold.
func (ds *details) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	var fragments []jsontext.Value
	err := json.UnmarshalDecode(dec, &fragments)
	for _, fragment := range fragments {
		ds.add(fragment)
	}
	return err
}
