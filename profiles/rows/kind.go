package rows

import (
	"slices"
	"strings"

	"github.com/deepseek/deepseek/profiles/config"
)

// A Kind is what rows with one name configure.
type Kind struct {
	Name string // without the [Prefix]
	// Needs are the kinds without which it is left out, as if disabled.
	Needs []string
	// Concern is what a person is told of it before installing a bundle that has such a row.
	Concern Concern

	// section is its part of settings.yaml, which overrides the row's config.
	section string
	build   func(*builder, reader) error
	app     App
}

// A reader fills in a row's keys.
type reader func(target) error

// These are how a row's builder describes its keys.
type (
	target = config.Target
	keys   = config.Keys
	each   = config.Each
	named  = config.Named
	oneOf  = config.OneOf
	value  = config.Value
)

// An App is a front-end that a row can mount.
type App string

// The front-ends.
const (
	AppTerminal App = "terminal"
	AppBrowser  App = "browser"
	AppExec     App = "exec"
	AppSDK      App = "sdk"
	AppACP      App = "acp"
)

// A Concern is why a person should know of a row.
type Concern int

// The concerns, gravest last.
const (
	Other Concern = iota
	Endpoints
	Permissions
	Commands
)

// KindOf returns the kind that a row's name stands for, if it is built in.
func KindOf(name string) (Kind, bool) { return kindIn(kinds(), name) }

// KindNames lists every kind.
func KindNames() (names []string) {
	for _, kind := range kinds() {
		names = append(names, kind.Name)
	}
	return names
}

func kindIn(table []Kind, name string) (Kind, bool) {
	name, ours := strings.CutPrefix(name, Prefix)
	i := slices.IndexFunc(table, func(kind Kind) bool { return kind.Name == name })
	if !ours || i < 0 {
		return Kind{}, false
	}
	return table[i], true
}
