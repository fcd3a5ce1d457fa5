package session

import (
	"errors"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/core/event"
)

// A packed row stands for at least minRun consecutive deltas of one block.
// maxRun bounds the events held back while a run grows.
const minRun, maxRun = 3, 1024

// A packer encodes events, folding runs of deltas into packed rows.
type packer struct {
	out *event.Encoder
	off bool

	kind   runKind
	run    []event.Event
	pieces []string
}

// runKind is what the members of a run have in common.
type runKind struct {
	rowType string
	event.At
	Index int    `json:"index"`
	ID    string `json:"id,omitzero"`
	Name  string `json:"name,omitzero"`
}

const callRow = "tool-call-chunks"

// delta returns the zero runKind for an event that cannot be packed.
func delta(ev event.Event) (kind runKind, piece string) {
	chunk, _ := ev.Data.(event.AssistantChunk)
	switch c := chunk.Chunk.(type) {
	case event.TextDelta:
		return runKind{rowType: "text-chunks", At: chunk.At, Index: c.Index}, c.Text
	case event.ReasoningDelta:
		return runKind{rowType: "reasoning-chunks", At: chunk.At, Index: c.Index}, c.Text
	case event.CallDelta:
		return runKind{callRow, chunk.At, c.Index, c.ID, c.Name}, c.Arguments
	}
	return runKind{}, ""
}

func (p *packer) add(ev event.Event) (err error) {
	kind, piece := delta(ev)
	if kind != p.kind || len(p.run) == maxRun {
		err = p.flush()
	}
	if kind.rowType == "" || p.off {
		return errors.Join(err, p.out.Encode(ev))
	}
	p.kind, p.run, p.pieces = kind, append(p.run, ev), append(p.pieces, piece)
	return err
}

func (p *packer) flush() (err error) {
	run, pieces := p.run, p.pieces
	p.run, p.pieces = run[:0], pieces[:0]
	if len(run) < minRun {
		for _, ev := range run {
			err = errors.Join(err, p.out.Encode(ev))
		}
		return err
	}
	var row struct {
		Type  string `json:"type"`
		Seq0  int    `json:"seq0"`
		Time0 int64  `json:"time0"`
		Data  struct {
			runKind
			Gaps  []int64  `json:"dt"`
			Texts []string `json:"texts,omitzero"`
			Args  []string `json:"args,omitzero"`
		} `json:"data"`
	}
	row.Type, row.Seq0, row.Time0, row.Data.runKind = p.kind.rowType, run[0].Seq, run[0].Time, p.kind
	row.Data.Gaps = make([]int64, len(run)-1)
	for i := range row.Data.Gaps {
		row.Data.Gaps[i] = run[i+1].Time - run[i].Time
	}
	if row.Type == callRow {
		row.Data.Args = pieces
	} else {
		row.Data.Texts = pieces
	}
	return p.out.Encode(&row)
}

// packedCount returns how many events a packed row stands for.
func packedCount(data []byte) (int, error) {
	var row struct {
		Gaps []float64 `json:"dt"`
	}
	err := json.Unmarshal(data, &row, event.Lenient())
	return len(row.Gaps) + 1, err
}
