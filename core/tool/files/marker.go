package files

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

const lineCut = "... (line truncated to "

// markers stand for text that the model was not shown.
var markers = []string{
	lineCut, "(Output capped. Showing lines ", "(Showing lines ", // read
	" (line truncated)\n", "(line is not valid UTF-8)\n", // grep
	"<response clipped><NOTE>",             // str_replace_editor, and the persistent shell
	"[output truncated; full output: ",     // commands and jobs
	"bytes. Full formatted result stored ", // any long result
	"[... tool result middle pruned ...]",  // compaction
}

// checkMarkers refuses edits that would store a marker in place of what it stands for.
func (c *change) checkMarkers(edits []udiff.Edit) error {
	for i, edit := range edits {
		if i > 0 && edit.New == edits[i-1].New {
			continue
		}
		added := withEnding(edit.New, "\n") + "\n"
		for _, marker := range markers {
			if words := strings.TrimSpace(marker); strings.Contains(added, marker) && !strings.Contains(c.old, words) {
				return fsError("FS_TRUNCATED_TEXT", "cannot %s %q: the new text holds %q, which marks where a tool left something out; "+
					"replace only text that you have seen whole, or use a command if you do mean those words", c.verb, c.path, words)
			}
		}
	}
	return nil
}
