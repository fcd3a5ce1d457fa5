package attachment

import (
	"fmt"
	"image"

	"github.com/deepseek/deepseek/core/event"
)

// A Candidate is an image that is fit to store.
type Candidate struct {
	name  string
	size  image.Point // of the source, when upright
	parts []part      // the whole of it, or its slices from the top
}

type part struct {
	event.Attachment
	data []byte
}

func newPart(format string, size image.Point, data []byte) part {
	return part{event.Attachment{MediaType: "image/" + format, Width: size.X, Height: size.Y}, data}
}

// String describes the image for the model, with whatever was done to it.
func (c Candidate) String() string {
	first, bytes := c.parts[0], 0
	for _, part := range c.parts {
		bytes += part.Bytes
	}
	return fmt.Sprintf("%s image, %dx%d px, %d bytes%s", first.MediaType, c.size.X, c.size.Y, bytes, c.changes())
}

// Note is what the model must be told beside the image. It is empty unless
// the image was sliced, or reduced so far that text in it may be lost.
func (c Candidate) Note() string {
	if len(c.parts) == 1 && !c.blurred() {
		return ""
	}
	return fmt.Sprintf("[%s is %dx%d px%s]", c.name, c.size.X, c.size.Y, c.changes())
}

// percent is how much of its width the most reduced part has kept.
func (c Candidate) percent() int {
	width := c.size.X
	for _, part := range c.parts {
		width = min(width, part.Width)
	}
	return max(100*width/c.size.X, 1)
}

func (c Candidate) blurred() bool { return c.percent() < 50 }

func (c Candidate) changes() (said string) {
	if len(c.parts) > 1 {
		said = fmt.Sprintf("; shown from the top in %d slices that overlap a little", len(c.parts))
	}
	if c.percent() < 100 {
		said += fmt.Sprintf("; reduced to %d%% of its size", c.percent())
	}
	if c.blurred() {
		said += ", so small text may be unreadable: to see a part, crop a copy"
	}
	return said
}
