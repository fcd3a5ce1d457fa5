package profiles

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/deepseek/deepseek/profiles/config"
	"github.com/deepseek/deepseek/profiles/rows"
)

// An entry is an item of a patch file, or a row to insert.
type entry struct {
	at                       config.Value
	id, name                 string
	config, disabled, insert config.Value
	group                    bool
}

func parseEntry(v config.Value) (entry, error) {
	e := entry{at: v}
	if v.Kind != yaml.MappingNode {
		return e, v.Errorf("expected a mapping, such as {id: llm-deepseek, config: {...}}")
	}
	err := config.Decode(v, config.Keys{
		"id": &e.id, "name": &e.name, "config": &e.config, "disabled": &e.disabled, "insert": &e.insert, "group": &e.group,
		"inject": config.Unused, "isolate": config.Unused,
	})
	if e.name == rows.Prefix+"llm-deepseek-api-key" { // Harness 0.2's name for it
		e.name = rows.Prefix + "llm-deepseek"
	}
	return e, err
}

// apply lays one patch file over the rows.
func (p *Profile) apply(file, content string) error {
	list, err := config.Parse(file, content)
	if err != nil {
		return err
	}
	if list.Node == nil {
		return fmt.Errorf("%s is empty; a patch that changes nothing is written []", file)
	}
	if list.Kind != yaml.SequenceNode {
		return list.Errorf(`a patch is a list; start each entry with "- "`)
	}
	for _, item := range list.Items() {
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
	target, changes := p.rows.Find(e.id), e.config.Node != nil && len(e.config.Content) > 0 || e.disabled.Node != nil
	switch {
	case e.insert.Node != nil && changes:
		return e.at.Errorf("config and disabled do nothing beside insert; indent them under their row")
	case e.id == "" && e.insert.Node != nil:
		return p.insert(&p.rows, e.insert)
	case e.id == "" && changes:
		return e.at.Errorf("this entry names no row; give it the id of one to change, or put it under insert")
	case e.id == "":
		p.Warn(e.at.Errorf("skipped an entry that has neither id nor insert").Error())
	case e.name == rows.Prefix+"settings": // Harness 0.2's row by that id is for its browser app, and reads no file.
	case target == nil:
		return p.missed(e)
	case e.name != "" && e.name != target.Name:
		_, another := rows.KindOf(e.name)
		if mistyped := !another && rows.Meant(e.name, target.Name); mistyped || e.guards(target) {
			return e.at.Errorf("the name of the row %q is %q; correct it here, or leave it out", e.id, target.Name)
		}
		p.Warn(e.at.Errorf("skipped the entry for %q, as that row's name is %q", e.id, target.Name).Error())
	case e.insert.Node != nil && !target.Group:
		return e.at.Errorf("cannot insert into %q, which is not a group; leave out the id", e.id)
	case e.insert.Node != nil:
		return p.insert(&target.Children, e.insert)
	default:
		target.Patched = append(target.Patched, e.at.File)
		return p.change(target, e)
	}
	return nil
}

// A vitalKey says where requests go, or restricts the agent. An entry that has one is never skipped.
type vitalKey struct {
	name   string
	values []string // with which it does, or nil for any
	loss   string   // what would come of it in a skipped entry
	row    string   // where it belongs
}

func (e entry) vitalKey() (_ vitalKey, has bool) {
	confining := []string{"read-only", "workspace-write"}
	for _, key := range []vitalKey{
		{"mode", confining, "confine nothing", `"sandbox-policy"`},
		{"defaultPreset", confining, "confine nothing", `"sandbox-policy"`},
		{"policy", []string{"never"}, "refuse nothing", `"approval"`},
		{"deny", nil, "refuse nothing", `"permission"`},
		{"ask", nil, "ask nothing", `"permission"`},
		{"baseURL", nil, "be lost", `"llm-deepseek", or "web-search-deepseek" for the web tools`},
	} {
		if v := e.config.Member(key.name); v.Node != nil && (key.values == nil || slices.Contains(key.values, v.Value)) {
			return key, true
		}
	}
	return vitalKey{}, false
}

// guards reports whether skipping an entry that is aimed at a row could leave the agent with more than was meant.
func (e entry) guards(target *rows.Row) bool {
	kind, _ := rows.KindOf(target.Name)
	_, vital := e.vitalKey()
	switchesOff := e.disabled.Node != nil && e.disabled.Value != "false"
	setsLimits := kind.Concern >= rows.Permissions || strings.HasPrefix(kind.Name, "tool-")
	return vital || switchesOff || setsLimits && e.config.Node != nil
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
		for r := range p.rows.All() {
			if rows.Meant(e.id, r.ID) && r.ID != "" {
				likely = append(likely, strconv.Quote(r.ID))
			}
		}
		if len(likely) > 0 {
			return e.at.Errorf("no row has the id %q; did you mean %s? Correct or remove the entry", e.id,
				strings.Join(likely, " or "))
		}
		if key, has := e.vitalKey(); has {
			return e.at.Errorf("no row has the id %q, so its %s would %s; the row for that is %s",
				e.id, key.name, key.loss, key.row)
		}
	}
	p.Warn(e.at.Errorf("skipped the entry for %q, as no row has that id; --dump-config lists them", e.id).Error())
	return nil
}

// needlessRows are the ids of Harness's rows that have no counterpart here. A
// patch aimed at one is accepted and does nothing.
const needlessRows = `timer hmr llm deepseek-llm-api-extensions plugin-package-inventory-deepseek session session-log-deepseek
	session-title session-title-llm session-query-sqlite session-projection session-projection-cache
	session-checkpoint-policy typert typert-loader typert-gateway agent storage storage-json storage-domain
	shell-env skill-badge command-feedback token-meter workflow-worker-thread timeout-policy tools tool-workflow
	tool-ralph code-runtime headless-startup tool-plugin-manager plugin-manager remote-access config-editor authorization
	deepseek-account llm-deepseek-account working-directory tool-working-directory otel ptc-runtime workflow-ptc
	image-offload workspace-dependencies skill-office`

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
func (p *Profile) change(r *rows.Row, e entry) error {
	if e.disabled.Node != nil {
		r.Disabled = e.disabled
	}
	if e.config.Node == nil {
		return nil
	}
	if r.Group {
		r.Children = nil
		return p.insert(&r.Children, e.config)
	}
	r.Config = e.config
	return nil
}

func (p *Profile) insert(into *rows.List, list config.Value) error {
	const maxRows = 1000 // Aliases can make a short file hold endless rows.
	if list.Kind != yaml.SequenceNode {
		return list.Errorf("expected a list of rows")
	}
	for _, item := range list.Items() {
		e, err := parseEntry(item)
		p.inserted++
		switch {
		case err != nil:
			return err
		case p.inserted > maxRows:
			return item.Errorf("there are more rows than the limit of %d", maxRows)
		case e.name == "" && !e.group:
			return item.Errorf("a row needs a name")
		}
		if other := p.rows.Find(e.id); other != nil {
			return item.Errorf("the id %q is taken by the row at %s; to change that row, leave out insert", e.id,
				other.Origin.Position())
		}
		r := &rows.Row{ID: e.id, Name: e.name, Group: e.group, Origin: item}
		*into = append(*into, r)
		if err := p.change(r, e); err != nil {
			return err
		}
	}
	return nil
}
