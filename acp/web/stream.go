package web

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/deepseek/deepseek/core/base/phrase"
)

const (
	// frameTime is the least time between two frames.
	frameTime = time.Second / 30
	// heartbeat is the most, so that a tab can tell a quiet session from a dead connection.
	heartbeat = 15 * time.Second
	// patience is how long a tab may take over a frame. After that it must connect again, and misses nothing.
	patience = 30 * time.Second
	// pageItems is how many items a tab is sent at first, and each time that it asks for earlier ones.
	pageItems = 100
)

// A frame is a line of a stream: what has changed since the last.
type frame struct {
	Sessions []summary `json:"sessions,omitzero"`
	// Cursor is where the tab stands once it has placed this frame. With a new epoch, it drops the items that it has.
	Cursor  cursor            `json:"cursor,omitzero"`
	Items   []placed          `json:"items,omitzero"`
	Regions map[string]string `json:"regions,omitzero"` // HTML, by the id of the element that holds it
}

// A cursor says what a tab has: the items from First on, as they were at a revision.
type cursor struct {
	Session  string `json:"session"`
	Epoch    string `json:"epoch"`
	First    int    `json:"first"`
	Revision int    `json:"revision"`
	// Draft names where the tab keeps what is being typed.
	Draft string `json:"draft"`
}

type placed struct {
	ID   int    `json:"id"`
	HTML string `json:"html"` // empty if it has been taken away
}

// A tab is one stream, and what it has been sent.
type tab struct {
	visit
	cursor   cursor
	earlier  bool // it wants the page before its first item
	sessions []summary
	regions  map[string]any // the data that each was last rendered from

	looked, sent time.Time // when a frame was last made, and last sent
}

// stream sends frames for as long as a tab listens. One that names no session is only told how they all stand.
func (a *App) stream(w http.ResponseWriter, r *http.Request) {
	t := &tab{visit: a.newVisit(r), earlier: r.FormValue("earlier") != "", regions: map[string]any{}}
	t.cursor = cursor{Epoch: r.FormValue("epoch"), First: t.number("first"), Revision: t.number("revision")}
	if t.cursor.Epoch != "" && a.sessions.isReleased(r.FormValue("session")) { // Coming back would lock it again.
		t.refuse(w, phrase.Errorf("This session was closed, so that it can be used elsewhere."))
		return
	}
	if r.FormValue("session") != "" {
		leave, err := t.enter()
		if err != nil {
			t.refuse(w, err)
			return
		}
		defer leave()
	}

	w.Header().Set("Content-Type", "application/x-ndjson")
	w.Header().Set("X-Accel-Buffering", "no") // A proxy must pass each frame on at once.
	control, encoder := http.NewResponseController(w), json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for quiet := true; ; {
		changed := a.sessions.changes.wait()
		if next := t.next(); quiet || !reflect.ValueOf(next).IsZero() {
			if errors.Join(control.SetWriteDeadline(time.Now().Add(patience)), encoder.Encode(next), control.Flush()) != nil {
				return
			}
			t.sent = time.Now()
		}
		var open bool
		if quiet, open = t.await(r.Context(), changed); !open {
			return
		}
	}
}

// await returns when the next frame is due. It reports whether that is only for a heartbeat, and whether to go on.
func (t *tab) await(ctx context.Context, changed <-chan struct{}) (quiet, open bool) {
	var ended <-chan struct{}
	if t.feed != nil {
		ended = t.feed.ended
	}
	select {
	case <-changed:
		time.Sleep(frameTime - time.Since(t.looked))
		return false, true
	case <-time.After(heartbeat - time.Since(t.sent)):
		return true, true
	case <-ended:
	case <-ctx.Done():
	}
	return false, false
}

func (t *tab) next() (f frame) {
	t.looked = time.Now()
	if t.feed != nil {
		f = t.changes()
	}
	// This comes last, so that it is never older than the items.
	if now := t.app.sessions.summaries(); t.sessions == nil || !slices.Equal(now, t.sessions) {
		t.sessions = append([]summary{}, now...)
		f.Sessions = t.sessions
	}
	return f
}

// changes returns those to the tab's session.
func (t *tab) changes() (f frame) {
	last := t.cursor
	for _, one := range t.takeItems() {
		f.Items = append(f.Items, placed{one.ID, t.renderItem(one.Template, one)})
	}
	for name, data := range t.surroundings() {
		if was, sent := t.regions[name]; !sent || !reflect.DeepEqual(was, data) {
			if f.Regions == nil {
				f.Regions = map[string]string{}
			}
			f.Regions[name] = render(t.language, name, data)
			t.regions[name] = data
		}
	}
	t.cursor.Session = t.session.ID()
	t.cursor.Draft = t.draftName()
	if t.cursor != last {
		f.Cursor = t.cursor
	}
	return f
}

// takeItems returns those that the tab lacks, in order, and moves its cursor past them.
func (t *tab) takeItems() (items []item) {
	f := t.feed
	f.mu.Lock()
	defer f.mu.Unlock()
	if t.cursor.Epoch != f.epoch {
		t.cursor = cursor{Epoch: f.epoch, First: math.MaxInt, Revision: f.revision}
		t.earlier = true
	}
	changed := f.since(t.cursor.Revision, t.cursor.First)
	if t.earlier {
		items, t.cursor.First = f.before(t.cursor.First, pageItems)
		t.earlier = false
	}
	t.cursor.Revision = f.revision
	return append(items, changed...)
}

// draftName outlasts a session that is still empty, as that is not stored.
func (t *tab) draftName() string {
	if t.conversation.summary().Title == "" {
		return t.session.Dir()
	}
	return t.session.ID() + t.agent
}
