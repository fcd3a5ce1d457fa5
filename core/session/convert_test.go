package session

import (
	"bytes"
	stdcmp "cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/deepseek/deepseek/core/event"
)

// A harnessLog is one as Harness writes it in some format.
type harnessLog struct {
	format, turn int
	cwd          string // or /p
	rows         []string
}

// add returns the new row's Seq.
func (h *harnessLog) add(eventType, data string, envelope ...string) int {
	h.rows = append(h.rows, fmt.Sprintf(`{"type":%q,"seq":%d,"time":1,"data":%s%s}`,
		eventType, len(h.rows), data, strings.Join(envelope, "")))
	return len(h.rows) - 1
}

const appended = `,"surfaceOp":"append"`

func (h *harnessLog) replacing(start, end int) string {
	if h.format < 3 {
		return fmt.Sprintf(`,"surfaceOp":{"op":"replace","start":%d,"end":%d}`, start, end)
	}
	return fmt.Sprintf(`,"surfaceOp":{"op":"replace","startSeq":%d,"endSeq":%d}`, start, end)
}

func (h *harnessLog) at() string { return fmt.Sprintf(`"turn":%d,"step":1`, h.turn) }

func message(role, source, content string) string {
	return fmt.Sprintf(`{"id":"m","role":%q,"source":%s,"content":[%s]}`, role, source, content)
}

func textBlock(text string) string { return fmt.Sprintf(`{"type":"text","text":%q}`, text) }

// begin opens a turn, and returns the Seq of its prompt.
func (h *harnessLog) begin(content string) int {
	h.turn++
	h.add("turn/start", fmt.Sprintf(`{"turn":%d}`, h.turn))
	h.add("step/start", "{"+h.at()+"}")
	if h.format >= 3 {
		h.add("system/message", `{"message":`+message("system", `{"kind":"system-prompt"}`, textBlock("x"))+"}", appended)
	}
	return h.add("user/message", message("user", `{"kind":"user"}`, content), appended)
}

func (h *harnessLog) reply(content string) int {
	if h.format == 1 {
		h.add("assistant/chunk", "{"+h.at()+`,"chunk":{"type":"text-delta","index":0,"text":"a"}}`)
	}
	said := message("assistant", `{"kind":"model","provider":"p","model":"m"}`, content)
	return h.add("assistant/message", "{"+h.at()+`,"stream":[],"message":`+said+"}", appended)
}

// call has the model use a tool, which fails, and returns the Seq of the result.
func (h *harnessLog) call(name, result string) int {
	h.reply(fmt.Sprintf(`{"type":"tool-call","id":"c","name":%q,"arguments":"{}"}`, name))
	h.add("tool/call", fmt.Sprintf(`{%s,"callId":"c","name":%q,"arguments":"{\"description\":\"kid\"}"}`, h.at(), name))
	const source = `{"kind":"tool","callId":"c"}`
	answer := message("user", source, `{"type":"tool-result","toolCallId":"c","isError":true,"content":[`+result+"]}")
	if h.format == 4 {
		answer = `{"toolCallId":"c","isError":true,` + message("tool", source, result)[1:]
	}
	return h.add("tool/result", "{"+h.at()+`,"message":`+answer+"}", appended)
}

func (h *harnessLog) end() {
	h.add("step/end", "{"+h.at()+"}")
	h.add("turn/end", fmt.Sprintf(`{"turn":%d,"reason":{"kind":"completed"}}`, h.turn))
}

func (h *harnessLog) chat(prompt string) (first, last int) {
	first, last = h.begin(textBlock(prompt)), h.reply(textBlock("ok"))
	h.end()
	return first, last
}

func (h *harnessLog) compact(start, end int) {
	source := `{"kind":"plugin","plugin":"compact","compactionId":"k"}`
	if h.format == 4 {
		source = `{"kind":"compact-checkpoint","compactionId":"k"}`
	}
	h.add("compaction/start", `{"compactionId":"k","turn":null}`)
	h.add("compaction/summary", fmt.Sprintf(`{"compactionId":"k","shadowedRange":{"start":%d,"end":%d}}`, start, end))
	h.add("user/message", message("user", source, textBlock("summary")), h.replacing(start, end))
	h.add("compaction/end", `{"compactionId":"k","turn":null}`)
}

func (h *harnessLog) content(store *Store) (content []byte) {
	header := fmt.Sprintf(`{"type":"session","version":%d,"id":"s","cwd":%q,"isSeeded":false}`, h.format, stdcmp.Or(h.cwd, "/p"))
	for _, row := range append([]string{header}, h.rows...) {
		line := []byte(row + "\n")
		if !store.Plain {
			line = compress(line)
		}
		content = append(content, line...)
	}
	return content
}

func (h *harnessLog) save(tb testing.TB, store *Store) (path string) {
	tb.Helper()
	path = filepath.Join(store.Root, projectName("/p"), "s", fmt.Sprintf("session.v%d.jsonl", h.format))
	if !store.Plain {
		path += ".zstd"
	}
	check(tb, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, h.content(store), 0o600))
	return path
}

// A resumed session is what opening one showed.
type resumed struct {
	State
	limits
	told string
}

// resume opens the session, adds events to it, and closes it.
func resume(tb testing.TB, store *Store, more ...event.Data) *resumed {
	tb.Helper()
	r := &resumed{}
	log, err := store.Open("s", func(ev event.Event) {
		r.Apply(ev)
		r.apply(ev.Data)
		if notice, ok := ev.Data.(event.Notice); ok {
			r.told += notice.Text
		}
	})
	check(tb, err)
	check(tb, appendAll(log, &r.State, r.Closers()))
	for _, data := range more {
		check(tb, appendAll(log, &r.State, []event.Event{{Data: data}}))
	}
	check(tb, log.Close())
	return r
}

func ourTurn(turn int, prompt string) []event.Data {
	said := event.UserMessage{Message: event.NewPrompt("", event.Text{Text: prompt})}
	return []event.Data{event.TurnStart{Turn: turn}, said, event.TurnEnd{Turn: turn}}
}

func (r *resumed) wantHistory(t *testing.T, want string) {
	t.Helper()
	var said []string
	for _, m := range r.History {
		words := m.Content.Display()
		for _, result := range event.All[event.ToolResult](m.Content) {
			words = fmt.Sprint(result.CallID, ":", result.IsError, ":", result.Content.Display())
		}
		said = append(said, words)
	}
	if diff := cmp.Diff(want, strings.Join(said, "|")); diff != "" {
		t.Error(diff)
	}
}

func TestEveryFormatListsExportsAndResumes(t *testing.T) {
	const image = `{"type":"image","attachment":{"attachmentId":"sha256:ab","name":"a.png"}}`
	bothFormats(t, func(t *testing.T, store *Store) {
		t.Helper()
		for format := 1; format <= NewestFormat; format++ {
			store, h := &Store{Root: t.TempDir(), Plain: store.Plain}, &harnessLog{format: format}
			first, _ := h.chat("one")
			h.add("session/title", fmt.Sprintf(`{"title":"Named","messageSeqs":[%d],"source":{"kind":"provider"}}`, first))
			h.add("job/settled", "{}")
			h.add("plugin:new", "{}", `,"ignorable":true`)
			_, last := h.chat("two")
			h.begin(textBlock("three"))
			h.call("read_image", image)
			h.end()
			h.compact(first, last)
			path := h.save(t, store)

			stored, err := store.Read("s")
			check(t, err)
			document, err := stored.Markdown()
			var exported bytes.Buffer
			check(t, err, stored.Export(&exported))
			if stored.Outline().Title != "Named" || !strings.Contains(document, "## User\n\ntwo") {
				t.Errorf("format %d is listed as %+v, and exported as %s", format, stored.Outline(), document)
			}
			if header, _, _ := strings.Cut(exported.String(), "\n"); header+"\n" != string(Header{Type: "session", ID: "s", Cwd: "/p"}.line()) {
				t.Errorf("format %d is exported under %s", format, header)
			}

			r := resume(t, store, ourTurn(4, "four")...)
			if r.History[0].Source.Plugin != "compact" || !strings.Contains(r.told, "copy of Harness's log") {
				t.Errorf("format %d: told %q, and began with %+v", format, r.told, r.History[0])
			}
			r = resume(t, store)
			r.wantHistory(t, "summary|three||c:true:[image a.png]|four")
			headers, _ := store.List("/p")
			if theirs, _ := os.ReadFile(path); !bytes.Equal(theirs, h.content(store)) || len(headers) != 1 || r.told != "" {
				t.Errorf("format %d: %d are listed, or Harness's log has changed; told %q", format, len(headers), r.told)
			}
		}
	})
}

func TestWhatFormat4Adds(t *testing.T) {
	const image = `{"type":"image","attachment":{"name":"%d.png"}}`
	store, h := &Store{Root: t.TempDir()}, &harnessLog{format: 4}
	h.chat("inherited")
	h.add("session/end-seed", `{"inherited":true}`)
	prompt := h.begin(fmt.Sprintf(image+","+image+","+image, 0, 1, 2))
	for _, index := range []int{0, 1} {
		h.add("image/offload", fmt.Sprintf(`{"targets":[{"seq":%d,"imageIndexes":[%d]}]}`, prompt, index))
	}
	h.call("subagent", textBlock("started subagent abc"))
	h.add("user/message", message("user", `{"kind":"subagent-settled","senderSessionId":"abc"}`,
		`{"type":"file","attachment":{"attachmentId":"sha256:abcd","name":"a.pdf","bytes":7}}`), appended)
	h.add("session/end-seed", `{}`)
	h.save(t, store)

	resume(t, store)
	r := resume(t, store)
	r.wantHistory(t, "inherited|ok|[The image 0.png is no longer shown.][The image 1.png is no longer shown.] [image 2.png]"+
		"||c:true:started subagent abc|[The attached file $DSH_HOME/attachments/v1/files/ab/abcd/a.pdf has 7 bytes.]")
	header, _ := store.Header("s")
	got := []any{header.Seeded, r.Surface[4].Data.(event.ToolFinished).Meta.Subagent, r.History[5].Source.Plugin}
	want := []any{6, event.Subagent{ID: "abc", Label: "kid", Tool: "subagent"}, event.AnswerFrom + "abc"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestWhatHarnessAddsLaterIsNeverHidden(t *testing.T) {
	bothFormats(t, func(t *testing.T, store *Store) {
		t.Helper()
		h := &harnessLog{format: 3}
		first, last := h.chat("h1")
		h.save(t, store)
		resume(t, store)
		h.compact(first, last) // We have added nothing, so its compaction holds here too.
		h.begin(textBlock("h2"))
		h.save(t, store)
		resume(t, store, ourTurn(3, "o1")...).wantHistory(t, "summary|h2|o1")

		h.end() // We have closed that turn already.
		first, last = h.chat("h3")
		h.compact(first, last)
		h.save(t, store)
		stored, err := store.Read("s")
		check(t, err)
		if diff := cmp.Diff([]string{"h1", "h2", "o1", "h3"}, stored.Outline().Prompts); diff != "" {
			t.Error(diff)
		}
		r := resume(t, store, ourTurn(5, "o2")...)
		r.wantHistory(t, "summary|h2|o1|h3|ok|o2")
		if !strings.Contains(r.told, "also gone on in Harness; what was said there (1 turn)") {
			t.Errorf("told %q", r.told)
		}

		upgraded := &harnessLog{format: 4}
		upgraded.add("feedback/record", "{}")
		for _, prompt := range []string{"h1", "h2", "h3", "h4"} {
			upgraded.chat(prompt)
		}
		upgraded.save(t, store)
		resume(t, store)
		if r = resume(t, store); r.At.Turn != 6 || r.InTurn || r.told != "" {
			t.Errorf("told %q, at %+v", r.told, r.At)
		}
		r.wantHistory(t, "summary|h2|o1|h3|ok|o2|h4|ok")

		(&harnessLog{format: 5}).save(t, store)
		if r = resume(t, store); len(r.History) != 8 || !strings.Contains(r.told, "is left out, as it is in format 5") {
			t.Errorf("told %q, with %d messages", r.told, len(r.History))
		}
	})
}

func TestASessionOfOursThatHarnessHasUpgraded(t *testing.T) {
	store := &Store{Root: t.TempDir()}
	path, content, _ := write(t, store)
	log, err := store.Open("s", func(event.Event) {})
	check(t, err)
	check(t, log.Append(event.Event{Seq: event.Unlogged, Data: event.WritableRoots{Roots: []string{"/x"}}}), log.Close())
	h := &harnessLog{format: 4}
	h.chat("ours")
	h.chat("theirs")
	h.save(t, store)

	r := resume(t, store)
	r.wantHistory(t, "ours|ok|theirs|ok")
	if first, _ := os.ReadFile(path); !bytes.Equal(first, content) || len(r.Roots) != 1 || strings.Contains(r.told, "lost") {
		t.Errorf("told %q, with the roots %q", r.told, r.Roots)
	}
}

func TestNoRestrictionIsLoosened(t *testing.T) {
	choose := func(h *harnessLog, preset, mode, policy string, planning bool) {
		h.add("permission/preset", fmt.Sprintf(`{"preset":%q}`, preset))
		h.add("sandbox/mode", fmt.Sprintf(`{"mode":%q,"source":"delegation"}`, mode))
		h.add("approval/policy", fmt.Sprintf(`{"policy":%q}`, policy))
		h.add("plan/mode", fmt.Sprintf(`{"active":%t}`, planning))
	}
	strict, loose := limits{readOnly, "p", true, true}, limits{fullAccess, "p", false, false}
	store, h := &Store{Root: t.TempDir()}, &harnessLog{format: 4}
	want := func(want limits) {
		t.Helper()
		h.save(t, store)
		if got := resume(t, store).limits; got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	choose(h, "p", readOnly, "never", true)
	want(strict)
	choose(h, reviewed, fullAccess, "ask", false)
	want(limits{mode: workspaceWrite, preset: reviewed})
	choose(h, "p", fullAccess, "ask", false)
	want(loose)

	resume(t, store, ourTurn(1, "ours")...) // From here on, the stricter side wins.
	choose(h, "p", readOnly, "never", true)
	want(strict)
	choose(h, "p", fullAccess, "ask", false)
	want(strict)
}

func TestAChangeOfDirectoryMakesNothingMoreWritable(t *testing.T) {
	base, err := filepath.EvalSymlinks(t.TempDir())
	project := filepath.Join(base, "project")
	sub := filepath.Join(project, "sub")
	check(t, err, os.MkdirAll(sub, 0o700))
	store, h := &Store{Root: t.TempDir()}, &harnessLog{format: 4, cwd: project}
	for _, tt := range []struct {
		to, dir string
		told    int
	}{{sub, sub, 0}, {base, project, 1}} {
		h.add("working-directory/change", fmt.Sprintf(`{"cwd":%q}`, tt.to))
		h.save(t, store)
		r := resume(t, store)
		if diff := cmp.Diff([]any{tt.dir, []string{project}, tt.told}, []any{r.Dir, r.Roots, len(r.Inbox[event.NextStep])}); diff != "" {
			t.Error(diff)
		}
	}
}

func TestALogThatCannotBeConvertedIsRefusedUntouched(t *testing.T) {
	bothFormats(t, func(t *testing.T, store *Store) {
		t.Helper()
		row := func(eventType, data string, envelope ...string) func(*harnessLog) []byte {
			return func(h *harnessLog) []byte { h.add(eventType, data, envelope...); return h.content(store) }
		}
		hole := func(fromEnd int) func(*harnessLog) []byte {
			return func(h *harnessLog) []byte {
				content := h.content(store)
				content[len(content)-fromEnd] = 1
				return content
			}
		}
		for cause, damage := range map[string]func(*harnessLog) []byte{
			`line 9: this release does not know the event "new/x"`: row("new/x", "{}"),
			`the sandbox mode "tight"`:                             row("sandbox/mode", `{"mode":"tight"}`),
			"bad plan/mode event":                                  row("plan/mode", `{"active":"yes"}`),
			"events 90 to 91, which are not in the history": row("user/message", message("user", "{}", ""),
				`,"surfaceOp":{"startSeq":90,"endSeq":91}`),
			"event 1 stands where event 0 should": func(h *harnessLog) []byte { h.rows = h.rows[1:]; return h.content(store) },
			"header says format 3":                func(h *harnessLog) []byte { h.format = 3; return h.content(store) },
			"no session header":                   func(*harnessLog) []byte { return nil },
			"cannot be read":                      hole(3),
			"It is untouched":                     hole(150),
		} {
			store, h := &Store{Root: t.TempDir(), Plain: store.Plain}, &harnessLog{format: 4}
			h.chat("one")
			path := h.save(t, store)
			damaged := damage(h)
			check(t, os.WriteFile(path, damaged, 0o600))
			_, err := store.Open("s", func(event.Event) {})
			after, _ := os.ReadFile(path)
			ours, _ := filepath.Glob(filepath.Join(filepath.Dir(path), continuedPrefix+"*"))
			if err == nil || !strings.Contains(err.Error(), cause) || !bytes.Equal(after, damaged) || ours != nil {
				t.Errorf("%s: got %v, and left %q", cause, err, ours)
			}
		}
	})
}

func TestEveryResultFollowsItsCall(t *testing.T) {
	for _, harnessAnswers := range []bool{false, true} {
		store, h := &Store{Root: t.TempDir()}, &harnessLog{format: 4}
		h.begin(textBlock("go"))
		h.reply(`{"type":"tool-call","id":"c","name":"read","arguments":"{}"}`)
		if harnessAnswers {
			answer := message("tool", `{"kind":"tool","callId":"c"}`, "")
			h.add("tool/result", `{"error":{"code":"TOOL_NOT_STARTED"},"message":`+answer+"}", appended)
		}
		h.save(t, store)
		resume(t, store)
		stored, err := store.Read("s")
		check(t, err)
		var log strings.Builder
		check(t, stored.Export(&log))
		if before, after, _ := strings.Cut(log.String(), `"tool/result"`); !strings.Contains(before, `"tool/call"`) ||
			!strings.Contains(after, notRun().Code) {
			t.Error(log.String())
		}
	}
}

func TestALastRecordThatACrashToreIsLeftOut(t *testing.T) {
	bothFormats(t, func(t *testing.T, store *Store) {
		t.Helper()
		h := &harnessLog{format: 4}
		h.chat("one")
		content := h.content(store)
		check(t, os.WriteFile(h.save(t, store), content[:len(content)-9], 0o600))
		if r := resume(t, store); len(r.History) != 2 || !strings.Contains(r.told, "cut short") {
			t.Errorf("told %q, with %d messages", r.told, len(r.History))
		}
	})
}

func TestADamagedContinuationIsKeptWhenHarnessHasAddedMore(t *testing.T) {
	store, h := &Store{Root: t.TempDir(), Plain: true}, &harnessLog{format: 4}
	h.chat("h1")
	path := filepath.Join(filepath.Dir(h.save(t, store)), continuedPrefix+plainName)
	resume(t, store, ourTurn(2, "o1")...)
	content, err := os.ReadFile(path)
	damaged := bytes.Replace(content, []byte(`"step/end"`), nil, 1)
	check(t, err, os.WriteFile(path, damaged, 0o600))
	h.chat("h2")
	h.save(t, store)

	r := resume(t, store)
	r.wantHistory(t, "h1|ok|o1|h2|ok")
	_, after, _ := strings.Cut(r.told, keptAs)
	aside, _, _ := strings.Cut(after, "this session")
	if kept, _ := os.ReadFile(aside); !bytes.Equal(kept, damaged) {
		t.Errorf("told %q", r.told)
	}
}

// Whatever Harness's log holds, it is refused, or else its continuation is sound, alone or after a turn of ours.
func FuzzConvert(f *testing.F) {
	for format := 1; format <= NewestFormat; format++ {
		h := &harnessLog{format: format}
		first := h.begin(`{"type":"image"}`)
		h.add("image/offload", fmt.Sprintf(`{"targets":[{"seq":%d,"imageIndexes":[0]}]}`, first))
		h.compact(first, h.call("subagent", textBlock("started subagent a")))
		h.end()
		f.Add(h.content(&Store{Plain: true}), format)
	}
	f.Fuzz(func(t *testing.T, content []byte, format int) {
		for _, merging := range []bool{false, true} {
			c := newConverter()
			if merging {
				c.say(event.TurnStart{Turn: 1})
				c.appendTo(Header{Type: "session", ID: "s"}, nil)
			}
			if _, err := c.readAll(foreignLog{format: format}, content); err != nil {
				continue
			}
			var state State
			_, err := (&reader{visit: state.Apply}).read(batches("", slices.Concat(c.header.line(), c.out.Bytes())))
			if check(t, err); state.NextSeq != c.state.NextSeq {
				t.Errorf("converted %d events, but stored %d", c.state.NextSeq, state.NextSeq)
			}
		}
	})
}

func BenchmarkConvert(b *testing.B) {
	store, h := &Store{Root: b.TempDir(), Plain: true}, &harnessLog{format: 4}
	for range 2000 {
		h.begin(textBlock("go"))
		h.call("read", textBlock(strings.Repeat("a line of a file\n", 200)))
		h.end()
	}
	path := h.save(b, store)
	b.SetBytes(int64(len(h.content(store))))
	for b.Loop() {
		_, err := updateFor(path)
		check(b, err)
	}
}
