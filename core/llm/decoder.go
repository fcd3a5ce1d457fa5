package llm

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/event"
)

// A Piece is a string in an event that carries the next bit of a reply.
type Piece struct {
	Text       string
	start, end int // its place in the JSON
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (p *Piece) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	raw, err := dec.ReadValue()
	switch *p = (Piece{}); raw.Kind() {
	case '"':
		p.end = int(dec.InputOffset())
		p.start = p.end - len(raw)
		p.unquote(raw)
	case 'n', 0: // null, or an error
	default:
		return fmt.Errorf("%.40s is not text", raw)
	}
	return err
}

// unquote reports whether quoted is one valid string.
func (p *Piece) unquote(quoted []byte) bool {
	var small [64]byte
	text, err := jsontext.AppendUnquote(small[:0], quoted)
	p.Text = string(text)
	return err == nil
}

// A Decoder decodes the events of one stream. Nearly all differ from the one
// before in a single [Piece], and then only that is decoded.
type Decoder[Event any] struct {
	// Pieces returns an event's. The first that has text is expected to be the one that varies.
	Pieces func(*Event) []*Piece

	last          Event
	varying       *Piece // in last
	before, after []byte // the rest of its JSON
}

// Decode returns an event, which is good until the next call and must not be changed.
func (d *Decoder[Event]) Decode(data []byte) (*Event, error) {
	rest, begins := bytes.CutPrefix(data, d.before)
	quoted, ends := bytes.CutSuffix(rest, d.after)
	if d.varying != nil && begins && ends && d.varying.unquote(quoted) {
		return &d.last, nil
	}

	d.last, d.varying = *new(Event), nil
	if err := json.Unmarshal(data, &d.last, event.Lenient()); err != nil {
		return nil, fmt.Errorf("unreadable event: %w", err)
	}
	for _, piece := range d.Pieces(&d.last) {
		if piece.Text != "" && piece.end > 0 {
			d.varying, d.before, d.after = piece, append(d.before[:0], data[:piece.start]...), append(d.after[:0], data[piece.end:]...)
			break
		}
	}
	return &d.last, nil
}
