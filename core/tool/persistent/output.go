package persistent

import (
	"io"
	"strings"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/digest"
)

const clipNotice = "<response clipped><NOTE>That was the start. The end follows, after any lines that look " +
	"like failures. For more, send the output to a file and search that.</NOTE>"

// An output is a writer that collects what one command prints.
type output struct {
	*digest.Terminal
	clip *tool.Clip
	rest *digest.Text
	hide tool.Hider
}

func newOutput(chars int, hide tool.Hider) *output {
	clip, rest := &tool.Clip{Limit: chars}, digest.Limits{Whole: chars, Hide: hide.Secrets}.Text()
	return &output{digest.NewTerminal(io.MultiWriter(clip, rest)), clip, rest, hide}
}

// close returns the output without a final newline. Past the limit, a quarter
// as much again is spent on failures and the end.
func (o *output) close() string {
	o.Flush()
	start, cut := o.clip.Start()
	if !cut {
		return text.Valid(start)
	}
	rest := o.rest.CloseAfter(start, o.clip.Limit/4)
	return strings.TrimSuffix(o.hide.Secrets(text.Valid(start))+clipNotice+"\n"+rest, "\n")
}
