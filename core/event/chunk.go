package event

// A Chunk is a piece of a streamed reply. Index numbers the reply's blocks in
// the order that they began.
type Chunk interface{ ChunkType() string }

type (
	// BlockStart opens a block.
	BlockStart struct {
		Index     int    `json:"index"`
		BlockType string `json:"blockType"`
	}
	// TextDelta extends a [Text] block.
	TextDelta struct {
		Index int    `json:"index"`
		Text  string `json:"text"`
	}
	// ReasoningDelta extends a [Reasoning] block.
	ReasoningDelta struct {
		Index int    `json:"index"`
		Text  string `json:"text"`
	}
	// CallDelta extends the arguments of a [ToolCall].
	CallDelta struct {
		Index     int    `json:"index"`
		ID        string `json:"id"`
		Name      string `json:"name,omitzero"`
		Arguments string `json:"argumentsDelta"`
	}
	// BlockEnd gives a block whole.
	BlockEnd struct {
		Index int   `json:"index"`
		Block Block `json:"block"`
	}
	// UsageChunk reports what the request used.
	UsageChunk struct {
		Usage Usage `json:"usage"`
	}
	// Finish is the last chunk of every attempt.
	Finish struct {
		Reason FinishReason `json:"reason"`
	}
)

// A FinishReason says why a reply ended.
type FinishReason struct {
	Kind    string   `json:"kind"`
	Failure *Failure `json:"failure,omitzero"` // with Failed and Aborted
}

func (BlockStart) ChunkType() string     { return "block-start" }
func (TextDelta) ChunkType() string      { return "text-delta" }
func (ReasoningDelta) ChunkType() string { return "reasoning-delta" }
func (CallDelta) ChunkType() string      { return "tool-call-delta" }
func (BlockEnd) ChunkType() string       { return "block-end" }
func (UsageChunk) ChunkType() string     { return "usage" }
func (Finish) ChunkType() string         { return "finish" }
