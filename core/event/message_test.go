package event_test

import (
	"testing"

	"github.com/deepseek/deepseek/core/event"
)

func TestEachImageIsLabelledOnce(t *testing.T) {
	image := event.Image{Attachment: event.Attachment{Name: "a.png"}}
	got := event.Blocks{event.Text{Text: "See [image a.png] here"}, image, image}.Display()
	if got != "See [image a.png] here [image a.png]" {
		t.Errorf("it reads %q", got)
	}
}
