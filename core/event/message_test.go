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

func TestAFailuresCauseDropsOnlyItsNextStep(t *testing.T) {
	for message, want := range map[string]string{
		"busy":                                 "busy",
		"429: Slow down. Please; wait a bit":   "429: Slow down. Please",
		"too long; send less. It is set aside": "too long. It is set aside",
	} {
		if got := (&event.Failure{Message: message}).Cause(); got != want {
			t.Errorf("the cause of %q is %q, not %q", message, got, want)
		}
	}
}
