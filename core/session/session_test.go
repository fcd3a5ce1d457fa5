package session

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/event"
)

func check(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestFolderNames(t *testing.T) {
	for got, want := range map[string]string{
		projectName("/srv/my app"):            "--srv-my~0020app--",
		projectName(`C:\a//b/`):               "--C-a-b---",
		projectName("/"):                      "--root--",
		projectName("/-/😀"):                   "--~D83D~DE00--",
		projectName(strings.Repeat("a", 300)): "--" + strings.Repeat("a", 251) + "--",
		projectName(""):                       "_no-cwd",
		escape(".."):                          "~002E~002E",
		escape("../a~"):                       "..~002Fa~007E",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// oneTurn is a turn with a call, in the batches that an agent would append.
func oneTurn() [][]event.Data {
	at := event.At{Turn: 1, Step: 1}
	prompt := &event.Message{ID: "m1", Role: "user", Content: event.Blocks{event.Text{Text: "界"}}, Source: event.Source{Kind: "user"}}
	reply := &event.Message{ID: "m2", Role: "assistant", Content: event.Blocks{event.ToolCall{ID: "c", Name: "f"}}, Source: event.Source{Kind: "model"}}
	result := event.NewResult(event.ToolResult{CallID: "c"})
	result.ID = "m3"
	delta := event.AssistantChunk{At: at, Chunk: event.TextDelta{Text: "a"}}
	return [][]event.Data{
		{event.PlanMode{}, event.InboxSpliced{Target: event.NextTurn, Inserted: []*event.Message{prompt}}},
		{event.TurnStart{Turn: 1}, event.InboxSpliced{Target: event.NextTurn, Removed: 1}, event.StepStart{At: at}, event.UserMessage{Message: prompt}},
		{delta, delta, delta, event.AssistantChunk{At: at, Chunk: event.CallDelta{Index: 1, ID: "c"}}, event.AssistantMessage{At: at, Message: reply}},
		{event.ToolStarted{At: at, CallID: "c", Name: "f"}},
		{event.ToolFinished{At: at, Message: result}},
		{event.StepEnd{At: at}, event.TurnEnd{Turn: 1, Reason: event.Reason{Kind: event.Completed}}},
	}
}

func appendAll(log *Log, state *State, events []event.Event) error {
	log.Keep()
	for i := range events {
		events[i].Seq, events[i].Time = state.NextSeq, int64(state.NextSeq)
		state.Apply(events[i])
	}
	return log.Append(events...)
}

// write stores oneTurn, and returns the file and its size after each batch.
func write(t *testing.T, store *Store) (path string, content []byte, sizes []int) {
	t.Helper()
	log, state := store.Create(Header{Type: "session", ID: "s", Cwd: "/p"}), &State{}
	for _, batch := range oneTurn() {
		var events []event.Event
		for _, data := range batch {
			events = append(events, event.Event{Data: data})
		}
		check(t, appendAll(log, state, events))
		sizes = append(sizes, int(log.size))
	}
	content, err := os.ReadFile(log.Path)
	check(t, err, log.Close())
	return log.Path, content, sizes
}

func open(store *Store) (log *Log, state *State, notices int, err error) {
	state = &State{}
	log, err = store.Open("s", func(ev event.Event) {
		if ev.Seq == event.Unlogged {
			notices++
		} else {
			state.Apply(ev)
		}
	})
	return log, state, notices, err
}

func TestFormatOnDisk(t *testing.T) {
	const want = `{"type":"session","version":0,"id":"s","createdAt":0,"cwd":"/p","delegationDepth":0}
{"type":"plan/mode","seq":0,"time":0,"data":{"active":false}}
{"type":"agent/inbox/spliced","seq":1,"time":1,"data":{"target":"next-turn","start":0,"inserted":[{"id":"m1","role":"user","content":[{"type":"text","text":"界"}],"source":{"kind":"user"}}]}}
{"type":"turn/start","seq":2,"time":2,"data":{"turn":1}}
{"type":"agent/inbox/spliced","seq":3,"time":3,"data":{"target":"next-turn","start":0,"removedCount":1,"inserted":[]}}
{"type":"step/start","seq":4,"time":4,"data":{"turn":1,"step":1}}
{"type":"user/message","seq":5,"time":5,"data":{"id":"m1","role":"user","content":[{"type":"text","text":"界"}],"source":{"kind":"user"}},"surfaceOp":"append"}
{"type":"text-chunks","seq0":6,"time0":6,"data":{"turn":1,"step":1,"index":0,"dt":[1,1],"texts":["a","a","a"]}}
{"type":"assistant/chunk","seq":9,"time":9,"data":{"turn":1,"step":1,"chunk":{"type":"tool-call-delta","index":1,"id":"c","argumentsDelta":""}}}
{"type":"assistant/message","seq":10,"time":10,"data":{"turn":1,"step":1,"message":{"id":"m2","role":"assistant","content":[{"type":"tool-call","id":"c","name":"f","arguments":""}],"source":{"kind":"model"}}},"surfaceOp":"append"}
{"type":"tool/call","seq":11,"time":11,"data":{"turn":1,"step":1,"callId":"c","name":"f","arguments":""}}
{"type":"tool/result","seq":12,"time":12,"data":{"turn":1,"step":1,"message":{"id":"m3","role":"user","content":[{"type":"tool-result","toolCallId":"c","content":[],"isError":false}],"source":{"kind":"tool","callId":"c"}}},"surfaceOp":"append"}
{"type":"step/end","seq":13,"time":13,"data":{"turn":1,"step":1}}
{"type":"turn/end","seq":14,"time":14,"data":{"turn":1,"reason":{"kind":"completed"}}}
`
	if _, plain, _ := write(t, &Store{Root: t.TempDir(), Plain: true}); string(plain) != want {
		t.Errorf("got:\n%s", plain)
	}
	_, packed, _ := write(t, &Store{Root: t.TempDir()})
	whole, err := decoder().DecodeAll(packed, nil)
	header, _, headerErr := decompress(packed, nil)
	if check(t, err, headerErr); string(whole) != want || bytes.Count(header, []byte("\n")) != 1 {
		t.Errorf("the first frame holds %q, and all of them:\n%s", header, whole)
	}
}

func bothFormats(t *testing.T, test func(*testing.T, *Store)) {
	t.Helper()
	for name, plain := range map[string]bool{"plain": true, "zstd": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, &Store{Root: t.TempDir(), Plain: plain})
		})
	}
}

// Wherever a crash cuts a log, an accepted prompt survives once, every call
// gets a result, and the repaired log opens cleanly.
func TestCutAtEveryByte(t *testing.T) {
	bothFormats(t, func(t *testing.T, store *Store) {
		t.Helper()
		path, content, sizes := write(t, store)
		for size := sizes[0]; size <= len(content); size++ {
			check(t, os.WriteFile(path, content[:size], 0o600), os.Remove(summaryPath(path))) // as if it had never been closed
			log, state, notices, err := open(store)
			check(t, err)
			whole := slices.Contains(sizes, size) || store.Plain && bytes.IndexByte(content[size-1:min(size+1, len(content))], '\n') >= 0
			if (notices == 0) != whole {
				t.Fatalf("cut at %d: %d notices", size, notices)
			}
			check(t, appendAll(log, state, state.Closers()), log.Close())

			log, state, notices, err = open(store)
			check(t, err)
			check(t, log.Close())
			messages := len(state.History) + len(state.Inbox[event.NextTurn])
			if notices != 0 || state.Closers() != nil || messages != 1 && messages != 3 || size >= sizes[2] && messages != 3 {
				t.Fatalf("cut at %d: %d notices, and state %+v", size, notices, state)
			}
			torn, _ := filepath.Glob(path + ".torn-*")
			for _, name := range torn {
				check(t, os.Remove(name))
			}
		}
	})
}

func TestLargeRecordsAndZeroedTails(t *testing.T) {
	bothFormats(t, func(t *testing.T, store *Store) {
		t.Helper()
		large := strings.Repeat("x", 20<<20)
		log := store.Create(Header{Type: "session", ID: "s"})
		log.Keep()
		check(t, log.Append(event.Event{Data: event.Title{Title: large}}))
		_, err := log.file.WriteAt(make([]byte, 4096), log.size) // as a power cut can leave
		check(t, err, log.Close())

		log, state, notices, err := open(store)
		check(t, err)
		if check(t, log.Close()); state.Title != large || notices != 1 {
			t.Errorf("read %d bytes, with %d notices", len(state.Title), notices)
		}
	})
}

func TestFailedWriteStaysFailed(t *testing.T) {
	log := (&Store{Root: t.TempDir()}).Create(NewHeader("/p"))
	log.Keep()
	turn := event.Event{Data: event.TurnStart{Turn: 1}}
	check(t, log.Append(turn), log.file.Close())
	if log.Append(turn) == nil || log.Append(event.Event{Data: event.AssistantChunk{Chunk: event.TextDelta{}}}) == nil || log.Close() == nil {
		t.Error("an event was lost without an error")
	}
}
