package profiles

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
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
	if e.id == "" && e.insert.Node != nil {
		return p.insert(&p.rows, e.insert)
	}
	target := p.find(e.id)
	switch {
	case e.id == "":
		p.Warn(e.at.errorf("skipped an entry that has neither id nor insert").Error())
	case target == nil && slices.Contains(strings.Fields(needlessRows), e.id):
	case target == nil:
		p.Warn(e.at.errorf("skipped the entry for %q, as no row has that id; --dump-config lists them", e.id).Error())
	case e.name != "" && e.name != target.name:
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
