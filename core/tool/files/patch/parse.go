// Package patch reads the patch text of OpenAI's Codex, and finds where its hunks go.
//
//	*** Begin Patch
//	*** Add File: docs/new.md
//	+every line
//	*** Update File: old.py
//	*** Move to: new.py
//	@@ def area(r):
//	 a line that stays
//	-one that goes
//	+one that comes
//	*** Delete File: unused.py
//	*** End Patch
package patch

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core/base/text"
)

// An Action is what a patch does to a file.
type Action string

// The actions, as their headers name them.
const (
	Add    Action = "Add File"
	Update Action = "Update File"
	Delete Action = "Delete File"
)

// A File is one section of a patch.
type File struct {
	Action  Action
	Path    string
	Content string // of a file that is added
	MoveTo  string // for an update, if it renames the file
	Hunks   []Hunk
}

// A Hunk replaces some whole lines. Its context is part of both Old and New.
type Hunk struct {
	Anchors  []string // lines that come before it, the outermost first
	Old, New string
	AtEnd    bool // it reaches the end of the file
	// The same, if its context was written without the space that should start each line.
	bareOld, bareNew string
}

// Parse returns the sections of a patch. With an error come those that were read before it.
func Parse(input string) ([]File, error) {
	p := &parser{}
	number := 0
	for line := range strings.Lines(strings.ReplaceAll(input, "\r\n", "\n")) {
		number++
		if err := p.read(strings.TrimSuffix(line, "\n")); err != nil {
			return p.files, fmt.Errorf("line %d of the patch, %q, %w", number, text.Brief(line, 80), err)
		}
	}
	switch {
	case len(p.files) == 0:
		return nil, errors.New(`the patch names no file; start a section with "*** Update File: PATH", ` +
			`"*** Add File: PATH" or "*** Delete File: PATH"`)
	case p.open:
		return p.files, errors.New(`the patch may have been cut short, as its last line is not "*** End Patch"`)
	}
	return p.files, nil
}

type parser struct {
	files []File
	open  bool // the last file's section has not ended

	// Of the hunk that is being read.
	anchors          []string
	numbered         bool // its header has a diff's line numbers
	old, new         strings.Builder
	bareOld, bareNew strings.Builder
	// blanks counts the empty lines just read. Between lines they are content whose prefix
	// was lost, and before a header they are only layout.
	blanks int
}

// marker matches the lines that give a patch its structure.
var marker = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\*\*\* *(Begin Patch|End Patch|End of File|(?:Add|Update|Delete) File:|Move to:) *(.*?)[ *]*$`)
})

// header matches what may be meant for the start of a section, so that none is passed over.
var header = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^\W*((add|update|delete) file|move to)`) })

func (p *parser) read(line string) error {
	if strings.HasPrefix(line, "***") || !p.open && header().MatchString(line) {
		return p.readMarker(line)
	}
	switch {
	case !p.open && line != "" && strings.Contains("+-@", line[:1]):
		return errors.New(`is in no file's section; start one with "*** Update File: PATH", not with a diff's headers`)
	case !p.open: // A code fence or a here-document's delimiter.
		return nil
	case line == "":
		p.blanks++
		return nil
	}
	switch p.file().Action {
	case Add:
		return p.readAdded(line)
	case Update:
		return p.readHunk(line)
	default:
		if line[0] == '-' { // What is deleted need not be listed, but may be.
			return nil
		}
		return errors.New(`follows "*** Delete File", which takes no lines`)
	}
}

func (p *parser) file() *File { return &p.files[len(p.files)-1] }

func (p *parser) readMarker(line string) error {
	found := marker().FindStringSubmatch(strings.TrimSpace(line))
	if found == nil {
		return errors.New("is not a known header; if it is part of the file, start it with a space, + or -")
	}
	name, target := strings.ToLower(strings.TrimSuffix(found[1], ":")), found[2]
	if strings.HasSuffix(found[1], ":") && target == "" {
		return errors.New("lacks its path")
	}
	if err := p.endHunk(name == "end of file"); err != nil {
		return err
	}
	switch name {
	case "begin patch", "end patch":
		p.open = false
	case "end of file":
	case "move to":
		if !p.open || p.file().Action != Update || p.file().MoveTo != "" {
			return errors.New(`must follow "*** Update File", once`)
		}
		p.file().MoveTo = target
	default:
		action := map[string]Action{"add file": Add, "update file": Update, "delete file": Delete}[name]
		p.files = append(p.files, File{Action: action, Path: target})
		*p = parser{files: p.files, open: true}
	}
	return nil
}

func (p *parser) readAdded(line string) error {
	added, ok := strings.CutPrefix(line, "+")
	if !ok && strings.HasPrefix(line, "@@") && p.new.Len() == 0 {
		return nil
	}
	if !ok {
		return errors.New("must start with +, as does every line of a file that is added")
	}
	p.new.WriteString(strings.Repeat("\n", p.blanks) + added + "\n")
	p.blanks = 0
	return nil
}

// ranges matches the line numbers of a unified diff's header, which say nothing here.
var ranges = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ *-\d+(,\d+)? \+\d+(,\d+)? *(@@)?`) })

func (p *parser) readHunk(line string) error {
	if rest, ok := strings.CutPrefix(line, "@@"); ok {
		err := p.endHunk(false)
		p.numbered = ranges().MatchString(rest)
		anchor := strings.TrimSuffix(ranges().ReplaceAllString(rest, ""), "@@")
		if anchor = strings.TrimSpace(anchor); anchor != "" {
			p.anchors = append(p.anchors, anchor)
		}
		return err
	}
	begun := p.old.Len()+p.new.Len() > 0
	for ; p.blanks > 0; p.blanks-- {
		if begun {
			p.addContext("")
		}
	}
	switch {
	case strings.HasPrefix(line, `\ No newline`):
	case !begun && p.file().Hunks == nil && p.namesTheFile(line):
	case line[0] == '-':
		p.old.WriteString(line[1:] + "\n")
		p.bareOld.WriteString(line[1:] + "\n")
	case line[0] == '+':
		p.new.WriteString(line[1:] + "\n")
		p.bareNew.WriteString(line[1:] + "\n")
	default: // Context that lacks its space is safe to take, as it must still match.
		p.addContext(line)
	}
	return nil
}

// namesTheFile reports whether a line is the header of a unified diff, as in "--- a/main.go".
func (p *parser) namesTheFile(line string) bool {
	mark, name, _ := strings.Cut(line, " ")
	return (mark == "---" || mark == "+++") && path.Base(name) == path.Base(p.file().Path)
}

func (p *parser) addContext(line string) {
	p.old.WriteString(strings.TrimPrefix(line, " ") + "\n")
	p.new.WriteString(strings.TrimPrefix(line, " ") + "\n")
	p.bareOld.WriteString(line + "\n")
	p.bareNew.WriteString(line + "\n")
}

// endHunk stores the lines that have been read. Anchors with none yet wait for the next hunk.
func (p *parser) endHunk(atEnd bool) error {
	p.blanks = 0
	if p.old.Len()+p.new.Len() == 0 {
		return nil
	}
	h := Hunk{p.anchors, p.old.String(), p.new.String(), atEnd, p.bareOld.String(), p.bareNew.String()}
	numbered := p.numbered
	*p = parser{files: p.files, open: p.open}

	file := p.file()
	last := len(file.Hunks) - 1
	placeless := h.Old == "" && h.Anchors == nil && !atEnd
	switch {
	case file.Action == Add:
		file.Content += h.New
	case placeless && last >= 0 && file.Hunks[last].Old == file.Hunks[last].New: // That one only says where.
		file.Hunks[last].New += h.New
		file.Hunks[last].bareNew += h.New
	case placeless && numbered:
		return errors.New("ends a hunk that has only line numbers to say where it goes; give it a line of context")
	default:
		file.Hunks = append(file.Hunks, h)
	}
	return nil
}
