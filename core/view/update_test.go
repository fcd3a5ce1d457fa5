package view_test

import (
	"testing"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
)

func TestThePiecesOfOneCallAreJoined(t *testing.T) {
	piece := func(delta event.CallDelta) view.Update { return view.Signal(event.AssistantChunk{Chunk: delta}) }
	first := piece(event.CallDelta{ID: "a", Name: "write", Arguments: `{"file`})
	if !first.Absorb(piece(event.CallDelta{ID: "a", Arguments: `_path"`})) {
		t.Error("the next piece was not joined")
	}
	if first.Absorb(piece(event.CallDelta{Index: 1, ID: "b", Arguments: "{"})) {
		t.Error("a piece of another call was joined")
	}
	want := event.CallDelta{ID: "a", Name: "write", Arguments: `{"file_path"`}
	if got := first.Data.(event.AssistantChunk).Chunk; got != want {
		t.Errorf("they came to %+v", got)
	}
}
