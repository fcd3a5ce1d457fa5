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
	"regexp"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core/text"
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

	anchors  []string
	old, new strings.Builder
	// blanks counts the empty lines just read. Between lines they are content whose prefix
	// was lost, and before a header they are only layout.
	blanks int
}

// marker matches the lines that give a patch its structure.
var marker = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\*\*\* *(Begin Patch|End Patch|End of File|(?:Add|Update|Delete) File:|Move to:) *(.*?)[ *]*$`)
})

func (p *parser) read(line string) error {
	if strings.HasPrefix(line, "***") {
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
		p.readHunk(line)
		return nil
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
	name, path := strings.ToLower(strings.TrimSuffix(found[1], ":")), found[2]
	if strings.HasSuffix(found[1], ":") && path == "" {
		return errors.New("lacks its path")
	}
	p.endHunk(name == "end of file")
	switch name {
	case "begin patch", "end patch":
		p.open = false
	case "end of file":
	case "move to":
		if !p.open || p.file().Action != Update || p.file().MoveTo != "" {
			return errors.New(`must follow "*** Update File", once`)
		}
		p.file().MoveTo = path
	default:
		action := map[string]Action{"add file": Add, "update file": Update, "delete file": Delete}[name]
		p.files = append(p.files, File{Action: action, Path: path})
		p.open, p.anchors = true, nil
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

func (p *parser) readHunk(line string) {
	if header, ok := strings.CutPrefix(line, "@@"); ok {
		p.endHunk(false)
		anchor := strings.TrimSuffix(ranges().ReplaceAllString(header, ""), "@@")
		if anchor = strings.TrimSpace(anchor); anchor != "" {
			p.anchors = append(p.anchors, anchor)
		}
		return
	}
	if p.old.Len()+p.new.Len() > 0 {
		p.old.WriteString(strings.Repeat("\n", p.blanks))
		p.new.WriteString(strings.Repeat("\n", p.blanks))
	}
	p.blanks = 0
	switch {
	case strings.HasPrefix(line, `\ No newline`):
	case line[0] == '-':
		p.old.WriteString(line[1:] + "\n")
	case line[0] == '+':
		p.new.WriteString(line[1:] + "\n")
	default: // Context that lacks its space is safe to take, as it must still match.
		context := strings.TrimPrefix(line, " ") + "\n"
		p.old.WriteString(context)
		p.new.WriteString(context)
	}
}

// endHunk stores the lines that have been read. Anchors with none yet wait for the next hunk.
func (p *parser) endHunk(atEnd bool) {
	p.blanks = 0
	if p.old.Len()+p.new.Len() == 0 {
		return
	}
	if file := p.file(); file.Action == Add {
		file.Content += p.new.String()
	} else {
		file.Hunks = append(file.Hunks, Hunk{p.anchors, p.old.String(), p.new.String(), atEnd})
	}
	p.anchors = nil
	p.old.Reset()
	p.new.Reset()
}
