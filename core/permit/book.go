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

// A Book holds the rules and hosts that last, for the sessions in one directory: those that were configured,
// the repository's own, and those saved for the project. It is safe for concurrent use, by several processes too.
type Book struct {
	configured []*rule.Rule
	place      rule.Place
	store      func() store

	mu     sync.Mutex // held while reading the store
	source string     // what the store held then
	stamp  stamp      // how it looked before that
	valid  bool       // and whether the page has that
	page   atomic.Pointer[Page]

	repository atomic.Pointer[Repository]
}

// A Repository is what a project's own files put in force.
type Repository struct {
	Rules []*rule.Rule
	Hosts []GrantedHost
	// Guarded are the paths that confined tools may not change, as they decide what runs unconfined.
	Guarded []string
}

// A Page is what a [Book] holds at one time. It never changes.
type Page struct {
	Rules *rule.Set
	Hosts []proxy.Host // saved for the project

	saved []*rule.Rule
}

// NewBook returns a book that has read nothing yet.
func NewBook(config Config, place rule.Place) *Book {
	b := &Book{configured: config.Rules, place: place, store: sync.OnceValue(func() store {
		if config.Store == "" {
			return store{}
		}
		return storeIn(config.Store, fspath.ProjectBounds(place.Original(), place.Home))
	})}
	b.repository.Store(&Repository{})
	return b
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
	last, stamp := b.page.Load(), b.store().stamp()
	if b.valid && stamp.vouchesFor(b.stamp) {
		return last, nil
	}
	source, err := b.store().read()
	b.stamp = stamp
	b.stamp.settled = stamp.settled && err == nil
	if last != nil && (err != nil || source == b.source && b.valid) {
		return last, err
	}
	rules, hosts, invalid := b.store().parse(source)
	if invalid != nil && last != nil {
		b.stamp.settled = false
		return last, invalid
	}
	b.source, b.valid = source, invalid == nil
	return b.turnPage(rules, hosts), errors.Join(err, invalid)
}

// turnPage needs b.mu.
func (b *Book) turnPage(saved []*rule.Rule, hosts []proxy.Host) *Page {
	all := slices.Concat(b.configured, b.repository.Load().Rules, saved)
	page := &Page{rule.NewSet(b.place, all...), hosts, saved}
	b.page.Store(page)
	return page
}

// SetRepository replaces what the project's own files put in force. The book must have been read.
func (b *Book) SetRepository(now Repository) {
	b.mu.Lock()
	defer b.mu.Unlock()
	last := b.repository.Swap(&now)
	if len(last.Rules)+len(now.Rules) > 0 || !slices.Equal(last.Guarded, now.Guarded) {
		page := b.page.Load()
		b.turnPage(page.saved, page.Hosts) // A new page is also the sandbox's sign to look again.
	}
}

// RepositoryHosts returns the hosts that the project's own files grant.
func (b *Book) RepositoryHosts() []GrantedHost { return b.repository.Load().Hosts }

// Guarded returns the paths of the project's own that confined tools may not change.
func (b *Book) Guarded() []string { return b.repository.Load().Guarded }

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
