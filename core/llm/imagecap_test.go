package llm

import (
	"slices"
	"testing"

	"github.com/deepseek/deepseek/core/event"
)

func TestTheCapOnImagesIsLearnt(t *testing.T) {
	picture := event.NewMessage(event.Source{}, event.Image{})
	history := append(slices.Repeat([]*event.Message{picture}, 11), &event.Message{Role: event.RoleAssistant}, picture)
	for refusal, want := range map[string]int{
		"answered 400: at most 5 image(s) may be provided in one prompt":  5,
		"too many images: got 12, and the maximum is 10":                  10,
		"messages.11.content: the number of images is over the limit (8)": 8,
		"only one image is supported":                                     1,
		"too many images":                                                 11,
		".messages[5].image[0]: you have uploaded an unsupported image":   0,
		"image exceeds the 5 mb maximum":                                  0,
		"failed to decode image 3":                                        0,
		"at most 0 image(s) may be provided in one prompt":                0,
	} {
		s := transcript{messages: history, seen: 12}
		if capped := s.capImages(refusal); s.imageCap != want || capped != (want > 0) {
			t.Errorf("%q gave a cap of %d, want %d", refusal, s.imageCap, want)
		}
	}
}
