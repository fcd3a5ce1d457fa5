// Package rows builds an engine from rows. A table maps each row's name to the
// code that reads its keys and adds what it describes. What has no row is never constructed.
package rows

import (
	"iter"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/profiles/config"
	"github.com/deepseek/deepseek/profiles/config/jsexpr"
)

// Prefix begins the name of every built-in row and bundle.
const Prefix = "@deepseek-ai/dsh-"

// A Row is one part of a profile.
type Row struct {
	ID, Name         string
	Config, Disabled config.Value
	Group            bool
	Children         List // of a group

	Origin  config.Value // the entry that inserted it
	Patched []string     // the files that changed it since
}

// A List is rows, some of which may be groups of more.
type List []*Row

// All yields the rows at every depth, disabled ones too.
func (l List) All() iter.Seq[*Row] {
	return func(yield func(*Row) bool) {
		for pending := slices.Clone(l); len(pending) > 0 && yield(pending[0]); {
			pending = append(pending[1:], pending[0].Children...)
		}
	}
}

// Find returns the row with an id, or nil.
func (l List) Find(id string) *Row {
	for r := range l.All() {
		if r.ID == id && id != "" {
			return r
		}
	}
	return nil
}

// Has reports whether any row is of the named kind.
func (l List) Has(kind string) bool {
	for r := range l.All() {
		if r.Name == Prefix+kind {
			return true
		}
	}
	return false
}

// HasFrontEnd reports whether any row names a front-end, even a disabled one.
func (l List) HasFrontEnd() bool {
	return slices.ContainsFunc(kinds(), func(k Kind) bool { return k.app != "" && l.Has(k.Name) })
}

// active returns the rows that are not disabled, by the name of their kind.
func (l List) active(d config.Decoder) (map[string]List, error) {
	active := map[string]List{}
	table := kinds()
	for pending := slices.Clone(l); len(pending) > 0; pending = pending[1:] {
		r := pending[0]
		disabled, err := r.isDisabled(d)
		kind, builtIn := kindIn(table, r.Name)
		switch {
		case err != nil:
			return nil, err
		case disabled:
		case r.Group:
			pending = append(pending, r.Children...)
		case !builtIn:
			return nil, r.Origin.Errorf("%q is not built in, and JavaScript plugins cannot be loaded; "+
				"an MCP server or a hook does that job here. Remove or disable the row", r.Name)
		default:
			active[kind.Name] = append(active[kind.Name], r)
		}
	}
	return active, nil
}

func (r *Row) isDisabled(d config.Decoder) (disabled bool, err error) {
	written := r.Disabled
	written.Key = "disabled"
	if written.Node != nil && written.Tag == config.JSTag {
		result, err := d.Run(written)
		return jsexpr.Truthy(result), err
	}
	err = d.Decode(written, &disabled)
	return disabled, err
}

// Meant reports whether what is written is an id or name with a slip, or only some of its words.
func Meant(written, name string) bool {
	written = strings.TrimPrefix(written, Prefix)
	name = strings.TrimPrefix(name, Prefix)
	words := "-" + strings.ReplaceAll(written, "_", "-") + "-"
	return text.Resembles(written, name) || strings.Contains("-"+name+"-", words)
}
