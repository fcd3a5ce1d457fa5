package session

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/deepseek/deepseek/core/event"
)

// A trail sums up turns and moves in the order that they are visited.
type trail []string

func (t *trail) add(ev event.Event) {
	switch d := ev.Data.(type) {
	case event.TurnStart:
		*t = append(*t, fmt.Sprint(d.Turn))
	case event.TurnEnd:
		*t = append(*t, "end")
	case event.WorkingDirectory:
		*t = append(*t, d.Dir)
	}
}

func (t *trail) want(tb testing.TB, want string) {
	tb.Helper()
	if diff := cmp.Diff(want, strings.Join(*t, " ")); diff != "" {
		tb.Error(diff)
	}
	*t = nil
}

// moving returns a log, not yet kept, whose session moves before, during and after its turns.
func moving(t *testing.T, store *Store) *Log {
	t.Helper()
	log := store.Create(Header{Type: "session", ID: "s", Cwd: "/p"})
	move := func(dir string) event.Event {
		return event.Event{Seq: event.Unlogged, Data: event.WorkingDirectory{Dir: dir}}
	}
	check(t, log.Append(move("a"),
		event.Event{Seq: 0, Data: event.TurnStart{Turn: 1}}, move("b"), event.Event{Seq: 1, Data: event.TurnEnd{}}, move("c"),
		event.Event{Seq: 2, Data: event.TurnStart{Turn: 2}}, event.Event{Seq: 3, Data: event.TurnEnd{}}, move("d")))
	return log
}

func TestFactsKeepTheirPlaceBesideTheLog(t *testing.T) {
	const whole = "a 1 b end c 2 end d"
	store := &Store{Root: t.TempDir(), Plain: true}
	log := moving(t, store)
	var seen trail
	check(t, log.Events(seen.add))
	seen.want(t, whole)
	log.Keep()
	check(t, log.Close())

	log, err := store.Open("s", seen.add)
	check(t, err)
	seen.want(t, whole)
	fork, err := store.Fork(log, 2, Header{Type: "session", ID: "f"}, seen.add)
	check(t, err, log.Close())
	seen.want(t, "a 1 b end c")
	fork.Keep()
	check(t, fork.Close())

	stored, err := store.Read("f")
	check(t, err)
	_, err = stored.Events(func(ev event.Event) bool { seen.add(ev); return true })
	seen.want(t, "a 1 b end c")
	var exported strings.Builder
	if check(t, err, stored.Export(&exported)); strings.Count(exported.String(), "\n") != 3 {
		t.Errorf("the log holds more than a header and a turn:\n%s", &exported)
	}
}

func TestFactsThatCannotBeReadAreNotWrittenOver(t *testing.T) {
	store := &Store{Root: t.TempDir()}
	log := moving(t, store)
	log.Keep()
	check(t, log.Close())
	for content, want := range map[string]string{
		`{"version":1,"facts":[{"ty`: "cannot be read",
		`{"version":2,"facts":{}}`:   "has version 2",
	} {
		check(t, os.WriteFile(factsPath(log.Path), []byte(content), 0o600))
		if _, err := store.Open("s", func(event.Event) {}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", content, err)
		}
	}
}

func TestRootsInAnEarlierReleasesLogAreRead(t *testing.T) {
	store := &Store{Root: t.TempDir(), Plain: true}
	path, content, _ := write(t, store)
	const line = `{"type":"sandbox/writable-roots","seq":15,"time":0,"data":{"roots":["/x"]},"ignorable":true}` + "\n"
	state, told := reopen(t, store, path, append(content, line...))
	if len(state.Roots) != 1 || state.NextSeq != 16 || told != "" {
		t.Errorf("told %q, with state %+v", told, state)
	}
}
