package messages

import (
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
)

const replayVersion = 1

// A replay is what rebuilds a reply's thinking blocks from its reasoning,
// which the log holds as one text.
type replay struct {
	Version  int       `json:"version"`
	Thoughts []thought `json:"thoughts"`
	// Blocks is what Harness keeps instead: an entry for each block of the reply, with no length.
	Blocks []thought `json:"blocks,omitzero"`
}

// A thought is one block, of the next Bytes of the reasoning, or else redacted.
type thought struct {
	Bytes     int    `json:"bytes,omitzero"`
	Signature string `json:"signature,omitzero"`
	Redacted  string `json:"redacted,omitzero"`
}

// onlySignature returns the signature of a reply of Harness's that has one, which is then that of all its reasoning.
func (r replay) onlySignature() string {
	signed := slices.DeleteFunc(r.Blocks, func(t thought) bool { return t.Signature == "" })
	if len(signed) != 1 {
		return ""
	}
	return signed[0].Signature
}

// thoughts returns the blocks that open a reply. One that came by another
// protocol, or was interrupted, has no signatures.
func (c Codec) thoughts(entry llm.Entry) []block {
	var state replay
	if json.Unmarshal(entry.Replay, &state, event.Lenient()) != nil || state.Version != replayVersion || len(state.Thoughts) == 0 {
		state.Thoughts = []thought{{Bytes: len(entry.Reasoning), Signature: state.onlySignature()}}
	}
	var all []block
	rest := entry.Reasoning
	for _, t := range state.Thoughts {
		text := rest[:min(max(t.Bytes, 0), len(rest))]
		switch rest = rest[len(text):]; {
		case t.Redacted != "":
			all = append(all, block{Type: "redacted_thinking", Data: t.Redacted})
		case t.Signature != "" || !c.SignedOnly:
			all = append(all, block{Type: "thinking", Thinking: &text, Signature: &t.Signature})
		}
	}
	return all
}
