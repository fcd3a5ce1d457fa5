package tool

import (
	"strings"
	"unicode/utf8"

	"github.com/deepseek/deepseek/core/base/text"
)

// DefaultClip is the limit that the models expect of a [Clip].
const DefaultClip = 16_000

const clipNotice = "<response clipped><NOTE>Only the start is shown. Ask for less: find the lines that you need with a narrower search, then view that range.</NOTE>"

// A Clip is a writer that keeps the first Limit characters of a stream.
type Clip struct {
	Limit int
	kept  []byte
}

// room is a little over what Limit characters can take, so that having more is told from having that many.
func (c *Clip) room() int { return (c.Limit+2)*utf8.UTFMax - len(c.kept) }

// Full reports whether further writes would change nothing.
func (c *Clip) Full() bool { return c.room() == 0 }

// Write never fails.
func (c *Clip) Write(p []byte) (int, error) {
	c.kept = append(c.kept, p[:min(len(p), c.room())]...)
	return len(p), nil
}

// String returns the stream as valid text, with a notice if that is not all of
// it. A final newline does not count towards the limit.
func (c *Clip) String() string {
	if start, cut := c.Start(); cut {
		return text.Valid(start) + clipNotice
	}
	return text.Valid(string(c.kept))
}

// Start returns what is kept, as it was written but for a final newline, and whether there was more.
func (c *Clip) Start() (start string, cut bool) {
	return text.Characters(strings.TrimSuffix(string(c.kept), "\n"), c.Limit)
}
