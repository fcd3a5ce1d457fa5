package messages

import (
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
}

// A thought is one block, of the next Bytes of the reasoning, or else redacted.
type thought struct {
	Bytes     int    `json:"bytes,omitzero"`
	Signature string `json:"signature,omitzero"`
	Redacted  string `json:"redacted,omitzero"`
}

// thoughts returns the blocks that open a reply. One that came by another
// protocol, or was interrupted, has no signatures.
func (c Codec) thoughts(entry llm.Entry) []block {
	var state replay
	if json.Unmarshal(entry.Replay, &state, event.Lenient()) != nil || state.Version != replayVersion || len(state.Thoughts) == 0 {
		state.Thoughts = []thought{{Bytes: len(entry.Reasoning)}}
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
