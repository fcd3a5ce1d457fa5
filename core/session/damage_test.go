package session

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/deepseek/deepseek/core/event"
)

// reopen opens a log that has been given some content, and returns what the user is told.
func reopen(t *testing.T, store *Store, path string, content []byte) (state *State, told string) {
	t.Helper()
	check(t, os.WriteFile(path, content, 0o600))
	state = &State{}
	log, err := store.Open("s", func(ev event.Event) {
		if notice, ok := ev.Data.(event.Notice); ok {
			told += notice.Text
		} else {
			state.Apply(ev)
		}
	})
	check(t, err)
	check(t, log.Close())
	return state, told
}

// story sums up what the model will be sent, and what waits to be.
func story(state *State) (parts []string) {
	for _, message := range state.History {
		parts = append(parts, message.Source.Kind)
	}
	for _, message := range slices.Concat(state.Inbox[event.NextTurn], state.Inbox[event.NextStep]) {
		parts = append(parts, "waiting "+message.Source.Kind)
	}
	return parts
}

func TestDamageCostsOnlyWhatItTouches(t *testing.T) {
	whole := []string{"user", "model", "tool", "waiting plugin"}
	bothFormats(t, func(t *testing.T, store *Store) {
		t.Helper()
		for name, tt := range map[string]struct {
			damage func(content []byte, sizes []int) []byte
			story  []string
			told   string
		}{
			"the prompt's start": {func(c []byte, at []int) []byte { return slices.Concat(c[:at[0]], c[at[1]:]) }, whole, "events 2 to 5 (between agent/inbox/spliced of turn 1 and text-chunks)"},
			"the reply":          {func(c []byte, at []int) []byte { clear(c[at[1]:at[2]]); return c }, whole, "events 6 to 10 (between user/message of turn 1 and tool/call)"},
			"the result":         {func(c []byte, at []int) []byte { clear(c[at[3]+9 : at[4]]); return c }, []string{"user", "model", "waiting plugin"}, "but event 12 ("},
			"the header":         {func(c []byte, _ []int) []byte { clear(c[:9]); return c }, whole[:3], "no event is lost"},
			"a copied stretch":   {func(c []byte, at []int) []byte { return slices.Concat(c[:at[4]], c[at[0]:]) }, whole[:3], "no event is lost"},
			"whole records":      {func(c []byte, at []int) []byte { return c[:at[4]] }, whole[:3], "has lost its end, events 13 to 14"},
		} {
			store := &Store{Root: t.TempDir(), Plain: store.Plain}
			path, content, sizes := write(t, store)
			damaged := tt.damage(content, sizes)
			state, told := reopen(t, store, path, damaged)
			if !slices.Equal(story(state), tt.story) || !strings.Contains(told, tt.told) {
				t.Errorf("%s: recovered %q, and told %q", name, story(state), told)
			}
			if _, kept, mended := strings.Cut(told, "is kept as "); mended {
				if original, _ := os.ReadFile(kept); !bytes.Equal(original, damaged) {
					t.Errorf("%s: %s is not the original", name, kept)
				}
			}
			if headers, _ := store.List("/p"); len(headers) != 1 {
				t.Errorf("%s: it is no longer listed", name)
			}
		}
	})
}

// Wherever a hole is, the user is told, the prompt is there once, and the log is then sound.
func TestHoleAtEveryByte(t *testing.T) {
	bothFormats(t, func(t *testing.T, store *Store) {
		t.Helper()
		path, content, sizes := write(t, store)
		saved, err := os.ReadFile(summaryPath(path))
		check(t, err)
		for at := range len(content) - 3 {
			damaged := slices.Concat(content[:at], []byte("\x00\x01\x00"), content[at+3:])
			check(t, os.WriteFile(path, damaged, 0o600), os.WriteFile(summaryPath(path), saved, 0o600))
			var state State
			found, err := examine(path, func(ev event.Event) bool { state.Apply(ev); return true })
			check(t, err)
			prompts := strings.Count(strings.Join(story(&state), " "), "user")
			if !store.Plain && at < sizes[0] && at+3 > sizes[0] && prompts == 0 {
				prompts = 1 // The hole is in both frames that hold it.
			}
			if harmless := state.NextSeq == 15 && len(state.History) == 3; found.loss == "" && !harmless || prompts != 1 || found.header.Cwd != "/p" {
				t.Fatalf("hole at %d: recovered %q, and told %q", at, story(&state), found.loss)
			}
		}
	})
}

func TestMendingKeepsReferencesAndUnknownEvents(t *testing.T) {
	user := func(seq int, text, op string) string {
		return fmt.Sprintf(`{"type":"user/message","seq":%d,"data":{"id":%q,"content":[{"type":"text","text":%[2]q}]}%s}`, seq, text, op)
	}
	lines := []string{
		`{"type":"session","id":"s"}`, `{"type":"sandbox/mode","seq":0,"data":{"mode":"danger-full-access"}}`, `{"type":"sandbox/mo`,
		user(2, "a", ""), user(73, "b", ""), user(4, "c", ""), `{"type":"future","seq":5,"data":{"z":1,"messageSeqs":[1,4]},"extra":true}`,
		user(6, "summary", `,"sourceEventSeqs":[[0,3]],"surfaceOp":{"op":"replace","start":2,"end":3}`),
	}
	store := &Store{Root: t.TempDir()}
	path := filepath.Join(store.Root, "p", "s", plainName)
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	state, told := reopen(t, store, path, []byte(strings.Join(lines, "\n")))
	if len(state.History) != 2 || state.History[0].ID != "summary" || state.Mode != "read-only" || !strings.Contains(told, "all is recovered but event 1 (between sandbox/mode of turn 1 and user/message). ") {
		t.Errorf("told %q, with state %+v", told, state)
	}
	mended, _ := os.ReadFile(path)
	want := []string{
		user(2, "b", ""), user(3, "c", ""), `{"type":"future","seq":4,"data":{"z":1,"messageSeqs":[3]},"extra":true}`,
		user(5, "summary", `,"sourceEventSeqs":[0,1,2],"surfaceOp":{"op":"replace","start":1,"end":2}`),
	}
	if diff := cmp.Diff(want, strings.Split(string(mended), "\n")[3:7]); diff != "" {
		t.Error(diff)
	}
}

// Whatever a log holds, its events come in order, and what mending writes is sound and says the same.
func FuzzLog(f *testing.F) {
	var seed bytes.Buffer
	seed.Write(Header{Type: "session", ID: "s"}.line())
	for seq, data := range slices.Concat(oneTurn()...) {
		_ = event.NewEncoder(&seed).Encode(event.Event{Seq: seq, Data: data})
	}
	for _, zstd := range []bool{false, true} {
		f.Add(seed.Bytes(), zstd, uint16(300), []byte("\x00\n"))
		f.Add(bytes.Replace(seed.Bytes(), []byte(`"seq":1`), []byte(`"sq":1`), 1), zstd, uint16(0), []byte{})
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, content []byte, zstd bool, at uint16, junk []byte) {
		path, data := filepath.Join(dir, plainName), slices.Clone(content)
		if zstd {
			path, data = filepath.Join(dir, zstdName), nil
			for line := range bytes.Lines(content) {
				data = append(data, compress(line)...)
			}
		}
		copy(data[min(int(at), len(data)):], junk)
		check(t, os.WriteFile(path, data, 0o600))
		var state, again State
		found, err := examine(path, func(ev event.Event) bool {
			if ev.Seq < state.NextSeq {
				t.Fatalf("event %d came after %d", ev.Seq, state.NextSeq-1)
			}
			state.Apply(ev)
			return true
		})
		if state.Closers(); found.mended == nil {
			return
		}
		_, rereadErr := (&reader{visit: again.Apply}).read(batches("", found.mended))
		if check(t, err, rereadErr); found.loss == "" || !slices.Equal(story(&state), story(&again)) {
			t.Errorf("told %q; recovered %q, but stored %q", found.loss, story(&state), story(&again))
		}
	})
}

func TestOutlineComesFromTheSummaryWhileThatIsCurrent(t *testing.T) {
	store := &Store{Root: t.TempDir(), Plain: true}
	path, content, _ := write(t, store)
	outline := func(content string) Outline {
		check(t, os.WriteFile(path, []byte(content), 0o600))
		stored, err := store.ReadListed(Header{ID: "s", Cwd: "/p"})
		check(t, err)
		return stored.Outline()
	}
	renamed := string(content) + `{"type":"session/title","seq":15,"data":{"title":"new"}}` + "\n"
	got := []Outline{outline(strings.Repeat("?", len(content))), outline(renamed), outline(strings.Repeat("?", len(renamed)))}
	before, after := Outline{Prompts: []string{"界"}}, Outline{Title: "new", Prompts: []string{"界"}}
	if diff := cmp.Diff([]Outline{before, after, after}, got); diff != "" {
		t.Error(diff)
	}
}
