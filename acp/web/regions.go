package web

import (
	"path/filepath"
	"strings"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/view"
)

// A place is where a session works, and for whom, as templates need to know it.
type place struct {
	Session, Dir, Home string
	Agent              string // the id of the subagent that is being watched, if one is
	Guest              bool
}

// Own reports whether the app may take the session back, copy it and so on.
func (p place) Own() bool { return !p.Guest && p.Agent == "" }

// Path shortens the path of a file.
func (p place) Path(path string) string { return fspath.Relative(p.Dir, path) }

// Folder shortens the path of a directory.
func (p place) Folder(path string) string {
	if rest, below := strings.CutPrefix(path, p.Home); below && p.Home != "" {
		if rest == "" || rest[0] == filepath.Separator {
			return "~" + rest
		}
	}
	return path
}

func (v *visit) place() place {
	p := place{Home: v.app.engine.Sandbox.UserHome, Agent: v.agent, Guest: v.app.sessions.opts.Guest}
	if v.session != nil {
		p.Session = v.session.ID()
		p.Dir = v.session.Dir()
	}
	return p
}

// A scene is what most templates are given: their own data, and the place.
type scene struct {
	place
	ID int // of the item
	It any
}

// With returns the scene for another template.
func (s scene) With(data any) scene { return scene{s.place, s.ID, data} }

func (v *visit) render(name string, data any) string {
	return render(v.language, name, scene{place: v.place(), It: data})
}

func (v *visit) renderItem(name string, one item) string {
	if one.Template == "" {
		return ""
	}
	return render(v.language, name, scene{v.place(), one.ID, one.Data})
}

// These are the data of the templates with the same names.
type (
	heading struct {
		Title    string // empty while nothing has been said
		Subagent string // the label of the one that is being watched
	}
	activity struct {
		progress
		Operating bool
		Asking    bool
	}
	controls struct {
		Mode    core.Mode
		Network bool
		Model   core.Choice
		Figures figures
	}
	figures struct {
		Context, Cache int // per cent; negative until there has been a request
		Cost           string
		Background     int
	}
)

// surroundings returns the data of each region around the transcript, by the name of its template and its element.
func (t *tab) surroundings() map[string]any {
	now := t.session.Snapshot()
	top := heading{Title: t.conversation.summary().Title}
	if subagent, err := t.conversation.subagent(t.agent); err == nil {
		top.Subagent = subagent.Label
		now.Waiting = view.Waiting{}
	}
	doing, asked := t.activity()
	key := ""
	if t.conversation.keyless.Load() {
		key = t.app.endpoint(t.conversation).Origin()
	}
	regions := map[string]any{
		"heading": top, "welcome": top, "activity": doing, "todos": doing.progress, "request": asked, "key": key,
		"queue": now.Waiting, "controls": controlsOf(t.session, now),
	}
	around := scene{place: t.place()}
	for name, data := range regions {
		regions[name] = around.With(data)
	}
	return regions
}

// activity returns what the watched agent is doing, and the session's oldest request.
func (t *tab) activity() (doing activity, asked *request) {
	t.feed.mu.Lock()
	doing.progress = t.feed.progress
	t.feed.mu.Unlock()

	c := t.conversation
	doing.Operating = c.operations.Load() > 0
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.requests) > 0 {
		doing.Asking = true
		asked = c.requests[0]
	}
	return doing, asked
}

func controlsOf(session *core.Session, now core.Snapshot) controls {
	c := controls{Network: now.Settings.Permissions.Network, Model: now.Settings.Model}
	for _, mode := range session.Modes() {
		if mode.Name == now.Settings.Mode() {
			c.Mode = mode
		}
	}
	c.Figures = figuresOf(now.Spending.Session, now.Settings.Window)
	c.Figures.Background = len(now.Background)
	return c
}

func figuresOf(spent llm.Meter, window int) figures {
	f := figures{Context: -1, Cache: -1, Cost: spent.Cost()}
	if spent.Context > 0 && window > 0 {
		f.Context = 100 * spent.Context / window
	}
	if sent := spent.Usage.Prompt(); sent > 0 {
		f.Cache = 100 * spent.Usage.CacheRead / sent
	}
	return f
}
