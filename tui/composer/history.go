package composer

import (
	"slices"
	"strings"
)

// history holds earlier drafts. Place 0 is the draft being written, and place n is n drafts back.
type history struct {
	entries []entry // oldest first
	loaded  bool
	at      int
	left    map[int]string // what the editor held on leaving each place
}

type entry struct {
	Draft
	value string // with its folds, if it is from this session
}

func (c *Composer) remember(value string) {
	h := &c.history
	if h.at > 0 {
		h.add(entry{c.draft(h.left[0]), h.left[0]}) // It was set aside to browse.
	}
	draft := c.draft(value)
	private := c.options.Private != nil && c.options.Private(draft.Text)
	if !private && h.add(entry{draft, value}) && c.options.History != "" {
		_ = appendHistory(c.options.History, draft) // A prompt is sent even if it cannot be stored.
	}
	h.at, h.left = 0, nil
}

// add makes e the newest entry and the only one like it, unless it is blank.
func (h *history) add(e entry) bool {
	if strings.TrimSpace(e.Text) == "" {
		return false
	}
	h.entries = append(slices.DeleteFunc(h.entries, func(old entry) bool { return old.Text == e.Text }), e)
	return true
}

// earlier returns the entries, having read the stored ones the first time.
func (c *Composer) earlier() []entry {
	h := &c.history
	if !h.loaded && c.options.History != "" {
		all, seen := append(readHistory(c.options.History), h.entries...), map[string]bool{}
		h.entries, h.loaded = nil, true
		for _, e := range slices.Backward(all) {
			if !seen[e.Text] {
				h.entries, seen[e.Text] = append(h.entries, e), true
			}
		}
		slices.Reverse(h.entries)
	}
	return h.entries
}

// step moves a row up (-1) or down (1), and past the draft's edge into the history.
func (c *Composer) step(by int) {
	if place := c.history.at - by; !c.editor.Step(by) && place >= 0 && place <= len(c.earlier()) {
		c.recall(place)
	}
}

func (c *Composer) recall(place int) {
	h := &c.history
	if h.left == nil {
		h.left = map[int]string{}
	}
	h.left[h.at], h.at = c.editor.Value(), place
	value, visited := h.left[place]
	if !visited {
		e := h.entries[len(h.entries)-place]
		if value = e.value; value == "" {
			value = c.restore(e.Draft)
		}
	}
	c.editor.Reset(value)
	c.dismiss()
}
