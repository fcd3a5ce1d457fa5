package session

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
)

// Each [event.Fact] of a session is in one file beside its log. They are few, so the file is replaced whole.
const (
	factsName    = "deepseek-facts.json"
	factsVersion = 1
)

type factsFile struct {
	Version int    `json:"version"`
	Facts   []fact `json:"facts"`
}

// A fact is an [event.Fact] as it is stored.
type fact struct {
	Type string         `json:"type"`
	Time int64          `json:"time"`
	Data jsontext.Value `json:"data"`
	position
}

// A position is a place between two events of a log. Mending and Harness's migrations renumber
// events but not turns, so after either it is still in the right turn.
type position struct {
	Turn int `json:"turn"`    // the latest to have started
	Next int `json:"nextSeq"` // of the event that follows
}

// pass moves past a logged event.
func (p *position) pass(ev event.Event) {
	p.Next = ev.Seq + 1
	if start, ok := ev.Data.(event.TurnStart); ok {
		p.Turn = start.Turn
	}
}

func (p position) before(other position) bool {
	return p.Turn < other.Turn || p.Turn == other.Turn && p.Next < other.Next
}

func newFact(ev event.Event, at position) fact {
	return fact{ev.Data.Type(), ev.Time, must(json.Marshal(ev.Data, event.Lenient())), at}
}

func factsPath(log string) string { return filepath.Join(filepath.Dir(log), factsName) }

func readFacts(log string) ([]fact, error) {
	path := factsPath(log)
	source, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var stored factsFile
	if err == nil {
		err = json.Unmarshal(bytes.TrimPrefix(source, []byte(text.BOM)), &stored, event.Lenient())
	}
	if stored.Version > factsVersion {
		return nil, fmt.Errorf("%s has version %d, and this release reads only %d; upgrade to use it",
			path, stored.Version, factsVersion)
	}
	for _, f := range stored.Facts {
		if err == nil {
			_, err = event.Decode(f.Type, f.Data)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w; restore it, or remove it to go on without "+
			"the session's added and changed directories", path, err)
	}
	return stored.Facts, nil
}

// saveFacts stores any that are new. It needs l.mu, and the session's lock.
func (l *Log) saveFacts() error {
	if l.savedFacts == len(l.facts) {
		return nil
	}
	l.savedFacts = len(l.facts)
	content := must(json.Marshal(factsFile{factsVersion, l.facts}, event.Lenient()))
	return atomicfile.Save(factsPath(l.Path), content)
}

// A weaver puts a session's facts back among the events of its log.
type weaver struct {
	facts []fact // that are yet to come
	at    position
	visit func(event.Event)
}

// add visits the facts that precede a logged event, and then that.
func (w *weaver) add(ev event.Event) {
	w.at.pass(ev)
	for len(w.facts) > 0 && w.facts[0].before(w.at) {
		w.next()
	}
	w.visit(ev)
}

// finish visits the facts that follow the last event.
func (w *weaver) finish() {
	for len(w.facts) > 0 {
		w.next()
	}
}

func (w *weaver) next() {
	f := w.facts[0]
	w.facts = w.facts[1:]
	data, _ := event.Decode(f.Type, f.Data) // Reading the file has checked it.
	if _, known := data.(event.Fact); known {
		w.visit(event.Event{Seq: event.Unlogged, Time: f.Time, Data: data})
	}
}
