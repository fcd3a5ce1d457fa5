// Package web is the browser app.
//
// The server does the thinking. It folds each session's updates into numbered items, renders those as HTML, and
// streams to each tab the ones that have changed since the tab last heard. The page's script only puts them
// in their places, and posts what the user does as named actions.
package web

import (
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/crash"
)

// Options describe one run of the app.
type Options struct {
	// Session is what each session is opened with. Its directory is the first to be offered.
	Session core.Options
	// Task, if set, is sent to the first new session.
	Task string
	// Guest has the app open no sessions, and show only the one that is given to [App.Follow].
	Guest bool
}

// An App serves an engine's sessions to browsers. Its methods are safe for concurrent use.
type App struct {
	engine   *core.Engine
	sessions *sessions
	ctx      context.Context //nolint:containedctx // Work that a request begins outlasts the request.
	stop     context.CancelFunc
	handling sync.RWMutex   // read-locked by each handler
	running  sync.WaitGroup // every other goroutine

	gate   atomic.Pointer[gate] // nil until it listens
	server *http.Server
}

// New returns an app that is not yet listening. It must be called before the engine opens a session,
// as it adds the app's secrets to those that are kept from the model.
func New(ctx context.Context, engine *core.Engine, opts Options) *App {
	a := &App{engine: engine}
	a.ctx, a.stop = context.WithCancel(ctx)
	a.sessions = &sessions{app: a, opts: opts, open: map[string]*conversation{}, released: map[string]bool{}}
	a.server = &http.Server{ReadHeaderTimeout: 30 * time.Second, ErrorLog: log.New(io.Discard, "", 0)}
	apiKeys := engine.Sandbox.Keys
	engine.Sandbox.Keys = func() (keys []string) {
		if g := a.gate.Load(); g != nil {
			keys = append(keys, g.token)
		}
		return append(keys, apiKeys()...)
	}
	return a
}

// Listen begins to serve. It may succeed only once.
func (a *App) Listen(address Address) error {
	listener, err := address.listen(a.ctx)
	if err != nil {
		return err
	}
	g := newGate(address, listener.Addr())
	a.gate.Store(g)
	routes := a.routes(g)
	a.server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.handling.RLock()
		defer a.handling.RUnlock()
		routes.ServeHTTP(w, r)
	})
	a.spawn(func() { _ = a.server.Serve(listener) }) // It ends only when it is closed.
	return nil
}

func (a *App) routes(g *gate) http.Handler {
	api := http.NewServeMux()
	api.HandleFunc("POST /api/stream", a.stream)
	api.HandleFunc("POST /api/image", a.image)
	for name, act := range actions() {
		api.Handle("POST /api/"+name, a.handle(act))
	}
	all := http.NewServeMux()
	all.HandleFunc("GET /{$}", a.shell)
	all.Handle("GET /static/{file}", http.FileServerFS(files))
	all.Handle("/api/", api)
	return g.guard(all)
}

// Link returns the address that lets a browser in, or "" if the app is not listening. It is a secret.
func (a *App) Link() string {
	if g := a.gate.Load(); g != nil {
		return g.link(g.token)
	}
	return ""
}

// Follow gives a guest the session to show, in place of any earlier one. The caller still owns it.
func (a *App) Follow(session *core.Session) { a.sessions.follow(session) }

// Close hangs up on every tab, and closes the sessions that the app has opened.
func (a *App) Close() error {
	a.stop()
	err := errors.Join(a.server.Close(), a.sessions.close())
	a.handling.Lock() // Once the handlers have returned, nothing starts another goroutine.
	defer a.handling.Unlock()
	a.running.Wait()
	return err
}

// spawn runs work that [App.Close] waits for.
func (a *App) spawn(work func()) {
	a.running.Go(func() {
		defer crash.Guard()
		work()
	})
}
