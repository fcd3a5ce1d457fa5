package llm

import (
	"testing"

	"github.com/deepseek/deepseek/core/event"
)

func TestACallWithoutANameIsLoggedAsItIsSentBack(t *testing.T) {
	b := Builder{emit: func(event.Chunk) {}}
	b.Call(0, "c", "", "{}")
	if got, want := b.blocks[0].whole(), (event.ToolCall{ID: "c", Name: "_", Arguments: "{}"}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
