package files

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/deepseek/deepseek/core/tool/files/match"
)

// maxMatches bounds the memory that the edits of one call take.
const maxMatches = 1_000_000

// A replacement asks for one text in place of another. Both have LF line endings.
type replacement struct {
	old, new   string
	everywhere bool
	// For errors: what the tool calls the old text, and what to do if it has several places.
	subject, remedy string
}

// replace makes a replacement in memory. If the old text was not exact, the note says how it was read.
func (c *change) replace(r replacement) (note string, err error) {
	if err := c.needText(); err != nil {
		return "", err
	}
	plain := plainText{withEnding(c.after.content, "\n"), c.path}
	places := r.placesIn(plain.content)
	switch {
	case len(places) > maxMatches:
		return "", fsError("FS_TOO_LARGE",
			"%s matches more than the limit of %d places in %q; include more context, or use a command",
			r.subject, maxMatches, c.path)
	case len(places) == 0:
		return "", plain.notFound(r.subject, r.old, r.new)
	case len(places) > 1 && !r.everywhere:
		return "", plain.ambiguous(r.subject, places, r.remedy)
	case len(places) > 1:
		if err := c.needSight("replace several places in"); err != nil {
			return "", err
		}
	}
	switch err = c.editAt(plain.content, places); {
	case errors.Is(err, errOverlap):
		return "", plain.ambiguous(r.subject, places, "they overlap, so include more context")
	case errors.Is(err, errUnchanged):
		return "", plain.unchanged(places[0])
	}
	return plain.slips(r.subject, places), err
}

// placesIn returns the places that the old text may mean.
func (r replacement) placesIn(plain string) []match.Place {
	text := match.New(plain)
	places := occurrences(plain, r)
	if len(places) == 0 {
		return text.Loosely(r.old, r.new)
	}
	if len(places) > 1 && !r.everywhere || len(places) > maxMatches {
		return places
	}
	for i, exact := range places {
		var ok bool
		if places[i], ok = text.Deepen(exact); !ok {
			return nil
		}
	}
	return places
}

// occurrences returns the places that hold the old text exactly, up to one more than the limit.
func occurrences(plain string, r replacement) (places []match.Place) {
	for from := 0; len(places) <= maxMatches; {
		skip := strings.Index(plain[from:], r.old)
		if skip < 0 {
			break
		}
		start := from + skip
		places = append(places, match.Place{Start: start, End: start + len(r.old), New: r.new})
		from = start + len(r.old)
		if !r.everywhere && len(places) == 1 { // A second place counts even if it overlaps the first.
			from = start + 1
		}
	}
	return places
}

var (
	errOverlap   = errors.New("two changes overlap")
	errUnchanged = errors.New("the file would stay as it is")
)

// editAt puts new text in some places of the file's plain form.
func (c *change) editAt(plain string, places []match.Place) error {
	foreign := !utf8.ValidString(plain)
	edits := make([]udiff.Edit, 0, len(places))
	for _, place := range places {
		if foreign {
			if err := c.checkForeign(plain, place); err != nil {
				return err
			}
		}
		edits = appendChanged(edits, plain, place)
	}
	if len(edits) == 0 {
		return errUnchanged
	}
	udiff.SortEdits(edits)
	for i := 1; i < len(edits); i++ {
		if edits[i].Start < edits[i-1].End {
			return errOverlap
		}
	}
	return c.edit(withEndings(c.after.content, edits))
}

// appendChanged adds the edits for one place. Whole lines that stay the same are left out,
// so that they keep their endings, and two hunks can share their context.
func appendChanged(edits []udiff.Edit, plain string, place match.Place) []udiff.Edit {
	old := plain[place.Start:place.End]
	if !strings.HasSuffix(old, "\n") && place.Slips == nil {
		return append(edits, udiff.Edit{Start: place.Start, End: place.End, New: place.New})
	}
	for _, edit := range lineEdits(old, place.New) {
		edits = append(edits, udiff.Edit{Start: place.Start + edit.Start, End: place.Start + edit.End, New: edit.New})
	}
	return edits
}

// checkForeign refuses a change that could damage a file in an encoding other than UTF-8.
func (c *change) checkForeign(plain string, place match.Place) error {
	old := plain[place.Start:place.End]
	if !isASCII(place.New) && isASCII(old) {
		return fsError("FS_NOT_TEXT",
			"%q is not UTF-8, so text that is not ASCII would mix two encodings; use a command such as iconv", c.path)
	}
	// In Shift-JIS, GBK and Big5, the second byte of a character can be ASCII from '0' up.
	if old != "" && place.Start > 0 && plain[place.Start-1] >= utf8.RuneSelf && old[0] >= '0' {
		return fsError("FS_NOT_TEXT", "%q is not UTF-8, and the match in line %d may be the second half of a character; "+
			"start the old text earlier or later, or use a command such as iconv",
			c.path, 1+strings.Count(plain[:place.Start], "\n"))
	}
	return nil
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}
