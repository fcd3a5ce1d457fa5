package telemetry

import (
	"crypto/rand"
	"encoding/hex"
	"strconv"
	"time"
)

// The numbers of OTLP's enumerations.
const (
	kindInternal = 1
	kindClient   = 3
	statusError  = 2
)

// A span is one piece of work, in the shape of OTLP's JSON encoding.
type span struct {
	TraceID    string      `json:"traceId"`
	ID         string      `json:"spanId"`
	ParentID   string      `json:"parentSpanId,omitzero"`
	Name       string      `json:"name"`
	Kind       int         `json:"kind"`
	Start      int64       `json:"startTimeUnixNano,string"`
	End        int64       `json:"endTimeUnixNano,string"`
	Attributes []attribute `json:"attributes"`
	Status     struct {
		Code    int    `json:"code,omitzero"`
		Message string `json:"message,omitzero"`
	} `json:"status,omitzero"`
}

// A place is where in a trace new spans go. The zero place begins a new trace.
type place struct{ traceID, spanID string }

// begin starts a span for one of the conventions' operations, which is named for its subject.
func (p place) begin(operation, subject string, kind int) *span {
	s := &span{
		TraceID: p.traceID, ID: randomID(8), ParentID: p.spanID,
		Name: operation + " " + subject, Kind: kind, Start: time.Now().UnixNano(),
	}
	if s.TraceID == "" {
		s.TraceID = randomID(16)
	}
	s.add(words("gen_ai.operation.name", operation))
	return s
}

func randomID(size int) string {
	id := make([]byte, size)
	_, _ = rand.Read(id) // It never fails.
	return hex.EncodeToString(id)
}

// inside returns the place for the span's children.
func (s *span) inside() place { return place{s.TraceID, s.ID} }

func (s *span) add(attributes ...attribute) { s.Attributes = append(s.Attributes, attributes...) }

// An attribute's value has one member, whose name gives its type.
type attribute struct {
	Key   string         `json:"key"`
	Value map[string]any `json:"value"`
}

func words(key, value string) attribute {
	return attribute{key, map[string]any{"stringValue": value}}
}

func count(key string, value int) attribute {
	return attribute{key, map[string]any{"intValue": strconv.Itoa(value)}}
}

func amount(key string, value float64) attribute {
	return attribute{key, map[string]any{"doubleValue": value}}
}

func truth(key string) attribute {
	return attribute{key, map[string]any{"boolValue": true}}
}

// listOf is a list with one text in it.
func listOf(key, value string) attribute {
	values := []any{words("", value).Value}
	return attribute{key, map[string]any{"arrayValue": map[string]any{"values": values}}}
}
