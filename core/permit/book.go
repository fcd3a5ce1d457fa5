package permit

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/permit/rule"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/sandbox/proxy"
)

// Config is what a profile says of rules.
type Config struct {
	Rules []*rule.Rule
	// Hosts say where the profile grants each of its hosts. The sandbox is given those by itself.
	Hosts []GrantedHost
	// Store is the directory that keeps what the user saves for each project. Without it, nothing can be saved.
	Store string
}

// A GrantedHost is a host, and where its grant came from, for the user.
type GrantedHost struct {
	Host   proxy.Host
	Origin string
}

// A Book holds the rules and hosts that last, for the sessions in one directory: those that were
// configured, and those saved for the project. It is safe for concurrent use, by several processes too.
type Book struct {
	configured []*rule.Rule
	place      rule.Place
	store      func() store

	mu     sync.Mutex // held while reading the store
	source string     // what the store held then
	valid  bool       // and whether the page has that
	page   atomic.Pointer[Page]
}

// A Page is what a [Book] holds at one time. It never changes.
type Page struct {
	Rules *rule.Set
	Hosts []proxy.Host // saved for the project
}

// NewBook returns a book that has read nothing yet.
func NewBook(config Config, place rule.Place) *Book {
	return &Book{configured: config.Rules, place: place, store: sync.OnceValue(func() store {
		if config.Store == "" {
			return store{}
		}
		return storeIn(config.Store, fspath.ProjectBounds(place.Original(), place.Home))
	})}
}

// Place returns where its sessions work.
func (b *Book) Place() rule.Place {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.place
}

// Cover has the rules hold in further worktrees, from the next [Book.Read] on.
func (b *Book) Cover(copies ...rule.Copy) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.place.Copies = slices.Concat(b.place.Copies, copies)
	b.valid = false
}

// File returns the path of the project's store, or nothing if there is none to save to.
func (b *Book) File() string { return b.store().path }

// Read returns what the book holds now, with what other processes have saved. If the store
// cannot be used, it returns the last good page along with the error.
func (b *Book) Read() (*Page, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	source, err := b.store().read()
	last := b.page.Load()
	if last != nil && (err != nil || source == b.source && b.valid) {
		return last, err
	}
	rules, hosts, invalid := b.store().parse(source)
	if invalid != nil && last != nil {
		return last, invalid
	}
	b.source, b.valid = source, invalid == nil
	page := &Page{rule.NewSet(b.place, slices.Concat(b.configured, rules)...), hosts}
	b.page.Store(page)
	return page, errors.Join(err, invalid)
}

// Denials returns the rules as last read, for the sandbox, which asks about each file of a search.
func (b *Book) Denials() sandbox.Denials {
	page := b.page.Load()
	if page == nil {
		page, _ = b.Read() // The error is for whoever decides on a call.
	}
	return page.Rules
}

// AddRules saves rules for the project.
func (b *Book) AddRules(ctx context.Context, effect rule.Effect, written ...string) error {
	return b.change(ctx, func(content *saved) error {
		for _, one := range written {
			r, err := rule.Parse(effect, one, b.store().origin())
			if err != nil {
				return err
			}
			include(content.list(effect), r.Text)
		}
		return nil
	})
}

// AddHost saves a host for the project.
func (b *Book) AddHost(ctx context.Context, host proxy.Host) error {
	return b.change(ctx, func(content *saved) error {
		include(&content.Hosts, host.String())
		return nil
	})
}

// ErrNotSaved is returned for removing what was not saved for the project.
var ErrNotSaved = errors.New("no such rule or host is saved for this project")

// Remove takes a rule or host out of what is saved for the project.
func (b *Book) Remove(ctx context.Context, written string) error {
	written = strings.TrimSpace(written)
	host, notHost := proxy.Parse(written)
	return b.change(ctx, func(content *saved) error {
		err := ErrNotSaved
		for _, list := range []*[]string{&content.Allow, &content.Ask, &content.Deny, &content.Hosts} {
			*list = slices.DeleteFunc(*list, func(item string) bool {
				same := strings.TrimSpace(item) == written
				if list == &content.Hosts && notHost == nil {
					other, _ := proxy.Parse(item) // The store has been checked.
					same = other == host
				}
				if same {
					err = nil
				}
				return same
			})
		}
		return err
	})
}

func (b *Book) change(ctx context.Context, edit func(*saved) error) error {
	if err := b.store().change(ctx, edit); err != nil {
		return err
	}
	_, err := b.Read()
	return err
}
