package files

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/aymanbagabas/go-udiff"
)

// marker matches what stands for text that the model was not shown.
var marker = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`\.\.\. \(line truncated to \d+ chars\)`, `Showing lines \d+-\d+[ of\d]*\. Use offset=\d+`, // read
		` \(line truncated\)\n`, `\(line is not valid UTF-8\)\n`, // grep
		`<response clipped><NOTE>`,          // str_replace_editor, and the persistent shell
		`\[output truncated; full output: `, // a digest
		`\[\.\.\. (line cut|lines \d+-\d+ omitted|\d+ or more other lines look like failures) \.\.\.\]`,
		`\[\.\.\. the line above repeats \d+ more times \.\.\.\]`, // a command's output
		`\d bytes\. Full formatted result stored `,                // a long result in an earlier release's session
		`\[\.\.\. tool result middle pruned \.\.\.\]`,             // compaction
	}, "|"))
})

// markerWords are in every marker. Looking for them first is much quicker.
var markerWords = []string{"truncated", "Use offset=", "not valid UTF-8", "response clipped", "result stored", " ...]"}

func markerIn(content string) string {
	for line := range strings.Lines(content + "\n") {
		if slices.ContainsFunc(markerWords, func(word string) bool { return strings.Contains(line, word) }) {
			if found := marker().FindString(line); found != "" {
				return strings.TrimSpace(found)
			}
		}
	}
	return ""
}

// checkMarkers refuses edits that would store a marker in place of what it stands for.
func (c *change) checkMarkers(edits []udiff.Edit) error {
	for i, edit := range edits {
		if i > 0 && edit.New == edits[i-1].New {
			continue
		}
		found := markerIn(withEnding(edit.New, "\n"))
		if found == "" {
			continue
		}
		if markerIn(withEnding(c.before.content, "\n")) != "" { // The file is about such markers.
			return nil
		}
		return fsError("FS_TRUNCATED_TEXT", "cannot %s %q: the new text holds %q, which marks where a tool left something out; "+
			"replace only text that you have seen whole, or use a command if you do mean those words", c.verb, c.path, found)
	}
	return nil
}
