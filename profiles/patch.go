package profiles

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/deepseek/deepseek/core/base/text"
)

// A row is one part of a profile.
type row struct {
	id, name         string
	config, disabled value
	group            bool
	children         []*row // of a group

	origin  value    // the entry that inserted it
	patched []string // the files that changed it since
}

// An entry is an item of a patch file, or a row to insert.
type entry struct {
	at                       value
	id, name                 string
	config, disabled, insert value
	group                    bool
}

func parseEntry(v value) (entry, error) {
	e := entry{at: v}
	if v.Kind != yaml.MappingNode {
		return e, v.errorf("expected a mapping, such as {id: llm-deepseek, config: {...}}")
	}
	err := decoder{}.decode(v, keys{
		"id": &e.id, "name": &e.name, "config": &e.config, "disabled": &e.disabled, "insert": &e.insert, "group": &e.group,
		"inject": unused, "isolate": unused,
	})
	return e, err
}

// apply lays one patch file over the rows.
func (p *Profile) apply(file, content string) error {
	list, err := parseYAML(file, content)
	if err != nil {
		return err
	}
	if list.Node == nil {
		return fmt.Errorf("%s is empty; a patch that changes nothing is written []", file)
	}
	if list.Kind != yaml.SequenceNode {
		return list.errorf(`a patch is a list; start each entry with "- "`)
	}
	for _, item := range list.items() {
		e, err := parseEntry(item)
		if err == nil {
			err = p.applyEntry(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *Profile) applyEntry(e entry) error {
	target, changes := p.find(e.id), e.config.Node != nil && len(e.config.Content) > 0 || e.disabled.Node != nil
	switch {
	case e.insert.Node != nil && changes:
		return e.at.errorf("config and disabled do nothing beside insert; indent them under their row")
	case e.id == "" && e.insert.Node != nil:
		return p.insert(&p.rows, e.insert)
	case e.id == "" && changes:
		return e.at.errorf("this entry names no row; give it the id of one to change, or put it under insert")
	case e.id == "":
		p.Warn(e.at.errorf("skipped an entry that has neither id nor insert").Error())
	case target == nil:
		return p.missed(e)
	case e.name != "" && e.name != target.name:
		if _, another := (&row{name: e.name}).pluginIn(plugins()); !another && meant(e.name, target.name) {
			return e.at.errorf("the name of the row %q is %q; correct it here, or leave it out", e.id, target.name)
		}
		p.Warn(e.at.errorf("skipped the entry for %q, as that row's name is %q", e.id, target.name).Error())
	case e.insert.Node != nil && !target.group:
		return e.at.errorf("cannot insert into %q, which is not a group; leave out the id", e.id)
	case e.insert.Node != nil:
		return p.insert(&target.children, e.insert)
	default:
		target.patched = append(target.patched, e.at.file)
		return p.change(target, e)
	}
	return nil
}

// missed deals with an entry whose id no row has. One patch may serve many
// profiles, so that is an error only if it looks like a mistake, which could
// leave the agent with more than it was meant to have.
func (p *Profile) missed(e entry) error {
	if slices.Contains(strings.Fields(needlessRows), e.id) {
		return nil
	}
	if !shippedRows()[e.id] {
		var likely []string
		for r := range allRows(p.rows) {
			if meant(e.id, r.id) && r.id != "" {
				likely = append(likely, strconv.Quote(r.id))
			}
		}
		if len(likely) > 0 {
			return e.at.errorf("no row has the id %q; did you mean %s? Correct or remove the entry", e.id, strings.Join(likely, " or "))
		}
		for _, key := range []string{"mode", "defaultPreset"} {
			if mode := e.config.member(key); mode.Node != nil && (mode.Value == "read-only" || mode.Value == "workspace-write") {
				return e.at.errorf(`no row has the id %q, so its %s would confine nothing; the row for that is "sandbox-policy"`, e.id, key)
			}
		}
	}
	p.Warn(e.at.errorf("skipped the entry for %q, as no row has that id; --dump-config lists them", e.id).Error())
	return nil
}

// meant reports whether what is written is an id or name with a slip, or only some of its words.
func meant(written, name string) bool {
	written, name = strings.TrimPrefix(written, packagePrefix), strings.TrimPrefix(name, packagePrefix)
	return text.Resembles(written, name) || strings.Contains("-"+name+"-", "-"+strings.ReplaceAll(written, "_", "-")+"-")
}

// shippedRows holds the ids that any shipped profile has.
var shippedRows = sync.OnceValue(func() map[string]bool {
	ids := map[string]bool{}
	for profile := range templates() {
		for _, bundle := range shipped(profile) {
			patch, _ := builtIn(bundle)
			for _, match := range regexp.MustCompile(`\bid: ([\w-]+)`).FindAllStringSubmatch(patch, -1) {
				ids[match[1]] = true
			}
		}
	}
	return ids
})

// change replaces each key that the entry has. Config is never merged.
func (p *Profile) change(r *row, e entry) error {
	if e.disabled.Node != nil {
		r.disabled = e.disabled
	}
	if e.config.Node == nil {
		return nil
	}
	if r.group {
		r.children = nil
		return p.insert(&r.children, e.config)
	}
	r.config = e.config
	return nil
}

func (p *Profile) insert(into *[]*row, list value) error {
	const maxRows = 1000 // Aliases can make a short file hold endless rows.
	if list.Kind != yaml.SequenceNode {
		return list.errorf("expected a list of rows")
	}
	for _, item := range list.items() {
		e, err := parseEntry(item)
		p.inserted++
		switch {
		case err != nil:
			return err
		case p.inserted > maxRows:
			return item.errorf("there are more rows than the limit of %d", maxRows)
		case e.name == "" && !e.group:
			return item.errorf("a row needs a name")
		}
		if other := p.find(e.id); other != nil {
			return item.errorf("the id %q is taken by the row at %s; to change that row, leave out insert", e.id, other.origin.position())
		}
		r := &row{id: e.id, name: e.name, group: e.group, origin: item}
		*into = append(*into, r)
		if err := p.change(r, e); err != nil {
			return err
		}
	}
	return nil
}

func (p *Profile) find(id string) *row {
	for r := range allRows(p.rows) {
		if r.id == id && id != "" {
			return r
		}
	}
	return nil
}

func allRows(rows []*row) iter.Seq[*row] {
	return func(yield func(*row) bool) {
		for pending := slices.Clone(rows); len(pending) > 0 && yield(pending[0]); {
			pending = append(pending[1:], pending[0].children...)
		}
	}
}
