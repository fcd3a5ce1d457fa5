package pager

import "github.com/deepseek/deepseek/tui/theme"

// A place is a line of a block.
type place struct{ block, line int }

// A window is the part of a document that is on the screen.
type window struct {
	Document
	width, rows int
	whole       bool
	top         place
	following   bool // it stays at the end

	drawn map[int][]string // by block
	// fresh is for the last block, which may still change, and lasts until the next frame.
	fresh map[int][]string
}

// reshape changes how the document is drawn. The same block stays at the top.
func (w *window) reshape(width, rows int, whole bool) {
	if width != w.width || whole != w.whole || w.drawn == nil {
		w.drawn, w.fresh = map[int][]string{}, map[int][]string{}
		w.top.line = 0
	}
	w.width, w.rows, w.whole = width, rows, whole
}

func (w *window) lines(block int) []string {
	const mostKept = 512
	kept := w.drawn
	if block == w.Len()-1 {
		kept = w.fresh
	}
	lines, ok := kept[block]
	if ok {
		return lines
	}
	for _, line := range w.Draw(block, w.width, w.whole) {
		lines = append(lines, theme.Fit(line, w.width)...)
	}
	if len(kept) == mostKept {
		clear(kept)
	}
	kept[block] = lines
	return lines
}

// from returns the place that lies some lines on, or back. It stops at the start, and just past the end.
func (w *window) from(at place, lines int) place {
	at.line += lines
	for at.line < 0 && at.block > 0 {
		at.block--
		at.line += len(w.lines(at.block))
	}
	at.line = max(at.line, 0)
	for ; at.block < w.Len(); at.block++ {
		size := len(w.lines(at.block))
		if at.line < size {
			return at
		}
		at.line -= size
	}
	return place{block: w.Len()}
}

func (w *window) lastTop() place { return w.from(place{block: w.Len()}, -w.rows) }

func (w *window) atEnd() bool { return w.following || w.from(w.top, w.rows).block == w.Len() }

// visible returns the place of each line on the screen.
func (w *window) visible() (places []place) {
	clear(w.fresh)
	if w.following {
		w.top = w.lastTop()
	}
	for at := w.from(w.top, 0); at.block < w.Len() && len(places) < w.rows; at = w.from(at, 1) {
		places = append(places, at)
	}
	return places
}

// moveTo puts a place at the top, or as near as the document's end allows.
func (w *window) moveTo(top place) {
	w.top, w.following = top, false
	w.following = w.atEnd()
}

func (w *window) scroll(lines int) {
	w.visible()
	w.moveTo(w.from(w.top, lines))
}

// jump goes to the next part of the document, or the previous one.
func (w *window) jump(by int) {
	w.visible()
	block := w.top.block + by
	if by < 0 && w.top.line > 0 {
		block = w.top.block
	}
	for 0 < block && block < w.Len() && !w.Heads(block) {
		block += by
	}
	w.moveTo(place{block: max(block, 0)})
}
