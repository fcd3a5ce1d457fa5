// Package match finds the text that an edit means, when the model has not copied it exactly.
//
// It forgives only what leaves the words and their structure the same: spacing, the depth of
// a whole block, look-alike characters, copied line numbers and doubled escapes. It never matches
// by similarity. The new text is fitted to the file, and whatever the edit does not change keeps
// the file's own bytes.
//
// All text has LF line endings.
package match

import (
	"slices"
	"strings"
	"sync"
)

// maxPlaces bounds the places that a loose search considers. With more it finds nothing, as a part would mislead.
const maxPlaces = 2000

// maxExact bounds the exact places that a search returns.
const maxExact = 100_000

// A Text is a file's content, ready for any number of searches, one at a time.
type Text struct {
	content string
	exact   haystack
	folded  func() *folded // built when an exact search first fails
}

// New returns content as a Text.
func New(content string) *Text {
	return &Text{content, haystack{text: content}, sync.OnceValue(func() *folded { return fold(content) })}
}

// A Place is a part of a [Text] that an edit may mean, and what the edit would put there.
type Place struct {
	Start, End int
	New        string
	Slips      []Slip // empty for an exact match
}

// A Slip is a way in which an edit's old text differs from the file.
type Slip string

// The slips that are forgiven.
const (
	Indentation Slip = "indentation"
	Spacing     Slip = "spacing"
	LookAlikes  Slip = "look-alike characters"
	LineNumbers Slip = "line numbers"
	Escapes     Slip = "doubled escapes"
)

// An edit is a request to replace one text by another.
type edit struct {
	old, new string
	// These say that old is known to begin a line, and to end one.
	startsLine, endsLine bool
	line                 int // the number that was copied with its first line, if any
}

func (e edit) wholeLines() bool { return e.startsLine && e.endsLine }

// Loosely returns, in order, the places that old may mean, given that the text does not hold it exactly.
// The places may overlap.
func (t *Text) Loosely(old, replacement string) []Place {
	return t.loosely(edit{old: old, new: replacement})
}

// ExactLines returns the places of an old text of whole lines, each with its newline.
func (t *Text) ExactLines(old, replacement string) []Place {
	return t.exactly(edit{old: old, new: replacement, startsLine: true, endsLine: true})
}

// LooseLines is [Text.Loosely] for whole lines.
func (t *Text) LooseLines(old, replacement string) []Place {
	return t.loosely(edit{old: old, new: replacement, startsLine: true, endsLine: true})
}

// Mentions returns the start of each line that holds a phrase, spacing aside. If the phrase
// is the whole of some lines, only those count.
func (t *Text) Mentions(phrase string) []int {
	var whole, partial []int
	lineStart, searched := 0, 0
	for start, end := range t.folded().spans(fold(phrase).text, false) {
		if newline := strings.LastIndexByte(t.content[searched:start], '\n'); newline >= 0 {
			lineStart = searched + newline + 1
		}
		searched = start
		partial = append(partial, lineStart)
		if t.beginsLine(start) && t.endsLine(end) {
			whole = append(whole, lineStart)
		}
	}
	if whole != nil {
		return whole
	}
	return slices.Compact(partial)
}

func (t *Text) loosely(e edit) []Place {
	if places := t.despiteSpacing(e); places != nil {
		return places
	}
	for _, search := range []func(edit) []Place{t.exactly, t.despiteSpacing} {
		for slip, respelt := range respellings(e) {
			places := t.numbered(search(respelt), respelt)
			for i := range places {
				places[i].Slips = append(places[i].Slips, slip)
			}
			if places != nil {
				return places
			}
		}
	}
	return nil
}

func (t *Text) exactly(e edit) (places []Place) {
	for start := range t.exact.find(e.old, e.wholeLines() && strings.HasSuffix(e.old, "\n")) {
		end := start + len(e.old)
		startsLine := start == 0 || t.content[start-1] == '\n'
		endsLine := t.content[end-1] == '\n' || t.endsLine(end)
		if (startsLine || !e.startsLine) && (endsLine || !e.endsLine) {
			places = append(places, Place{Start: start, End: end, New: e.new})
		}
		if len(places) == maxExact {
			break
		}
	}
	return places
}

// despiteSpacing compares folded text, and then checks what folding hides.
func (t *Text) despiteSpacing(e edit) (places []Place) {
	old, replacement := parse(e.old), parse(e.new)
	tried := 0
	for start, end := range t.folded().spans(fold(e.old).text, e.wholeLines()) {
		if tried++; tried > maxPlaces {
			return nil
		}
		found, ok := t.around(start, end, e, old)
		if !ok || !found.agrees(old, replacement) {
			continue
		}
		fit, ok := found.fitting(old, replacement, found.cutStart || old.first().indent == "")
		if !ok {
			continue
		}
		fitted, ok := found.rewrite(old, replacement, fit)
		if !ok {
			return nil // Leaving out just this place could make another seem the only one.
		}
		places = append(places, Place{Start: found.start, End: found.end, New: fitted, Slips: found.slips(old)})
	}
	return places
}

// beginsLine reports whether only spaces come before an offset in its line.
func (t *Text) beginsLine(at int) bool {
	before := strings.TrimRightFunc(t.content[:at], isSpace)
	return before == "" || strings.HasSuffix(before, "\n")
}

// endsLine reports whether only spaces follow an offset in its line.
func (t *Text) endsLine(at int) bool {
	after := strings.TrimLeftFunc(t.content[at:], isSpace)
	return after == "" || strings.HasPrefix(after, "\n")
}
