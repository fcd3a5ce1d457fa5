package skill

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/deepseek/deepseek/core/feature/promptfile"
	"github.com/deepseek/deepseek/core/feature/usercommand"
)

// bundle is the file that makes a directory a skill.
const bundle = "SKILL.md"

type entry = promptfile.Entry[skill]

type skill struct {
	aliases             []string
	hint                string
	userOnly, invocable bool
}

func load(e *entry, document *promptfile.Document) (err error) {
	place := filepath.Base(filepath.Dir(e.Path))
	if !strings.EqualFold(filepath.Base(e.Path), bundle) {
		place = e.Stem()
		if !document.Has("description") || strings.EqualFold(place, "README") {
			return promptfile.ErrOtherFile
		}
	}
	e.Description = strings.TrimSpace(document.Description() + " " + document.Text("when_to_use"))
	if e.Description == "" {
		return errors.New("it is empty")
	}
	e.Value = skill{
		hint:      document.Text("argument-hint"),
		userOnly:  document.Bool("disable-model-invocation", false),
		invocable: document.Bool("user-invocable", true),
	}

	// Claude Code names a skill after its directory, and others by its name field. The user may type either.
	name, alias := document.Text("name"), promptfile.Hyphenated(place)
	forClaude := filepath.Base(filepath.Dir(e.Folder.Path)) == ".claude"
	if !promptfile.ValidName(name) || forClaude && promptfile.ValidName(alias) {
		name, alias = alias, name
	}
	e.Name = name
	if alias != name && promptfile.ValidName(alias) {
		e.Value.aliases = []string{alias}
	}
	e.Remarks, err = usercommand.Check(document)
	return err
}
