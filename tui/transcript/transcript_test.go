package transcript_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
	"github.com/deepseek/deepseek/tui/pager"
	"github.com/deepseek/deepseek/tui/transcript"
)

func describe(name, arguments string) tool.View {
	return tool.View{Kind: tool.Kind(name), Verb: name, Subject: "it", Diffs: []event.Diff{{Line: 1, NewText: arguments}}}
}

func blank() *transcript.Transcript { return transcript.New(describe, "", 80) }

func typed(text string) *event.Message {
	return event.NewMessage(event.Source{Kind: event.FromUser}, event.Text{Text: text})
}

// session returns turns of four messages each.
func session(turns int) (events []view.Update) {
	fold := view.NewFold(describe, llm.Prices{"priced": {CacheMiss: 1}}, func(u view.Update) { events = append(events, u) })
	long := strings.Repeat("filler\n", 45) + "buried\n" + strings.Repeat("filler\n", 45)
	for i := range turns {
		result := event.ToolFinished{Message: event.NewResult(event.ToolResult{CallID: "c", Content: event.Blocks{event.Text{Text: long}}})}
		reply := event.NewMessage(event.Source{Kind: event.FromModel, Model: "priced"},
			event.Reasoning{Text: "pondering"}, event.Text{Text: fmt.Sprintf("Reply **%d**\n\n```\n%s\n```", i, strings.Repeat("code ", 20))})
		for _, data := range []event.Data{
			event.TurnStart{},
			event.StepStart{},
			event.UserMessage{Message: typed(long)},
			event.ToolStarted{CallID: "c", Name: "execute"},
			result,
			event.ToolStarted{CallID: "c", Name: "edit", Arguments: long},
			result,
			event.AssistantMessage{Message: reply, Usage: event.Usage{Input: 1e6}},
			event.TurnEnd{Reason: event.Reason{Kind: event.Completed}},
		} {
			fold.Add(view.Update{Event: event.Event{Seq: len(events), Time: 1, Data: data}, Past: true})
		}
	}
	return events
}

func delta(text string) view.Update {
	return view.Signal(event.AssistantChunk{Chunk: event.TextDelta{Text: text}})
}

func TestThePagerHoldsWhatWasFolded(t *testing.T) {
	tr := blank()
	tr.Restore(session(30))
	tr.Note("a note")
	tr.Apply(delta("still arriving"))
	shown := ansi.Strip(strings.Join(tr.Take(), "\n"))
	if strings.Contains(shown, "buried") || strings.Contains(shown, "Reply 0") || !strings.Contains(shown, "… 20 earlier messages") {
		t.Errorf("too little is folded:\n%.2000s", shown)
	}
	var lines []string
	for block := range tr.Len() {
		lines = append(lines, tr.Draw(block, 30, true)...)
	}
	full := ansi.Strip(strings.Join(lines, "\n"))
	for part, want := range map[string]int{
		"buried": 90, "~ pondering": 30, "code": 600, "≈$1.00": 30, "Reply 0": 1, "a note": 1, "still arriving": 1, "ctrl+o": 0,
	} {
		if got := strings.Count(full, part); got != want {
			t.Errorf("%q appears %d times, want %d", part, got, want)
		}
	}
	if got := tr.LastReply(); !strings.HasPrefix(got, "Reply **29**") {
		t.Errorf("the last reply is %q", got)
	}
}

func TestHugeMessageStaysSmall(t *testing.T) {
	tr, huge := blank(), typed(strings.Repeat("界", 10<<20/3))
	tr.Apply(view.Signal(view.Waiting{Queued: []*event.Message{huge}}))
	tr.Apply(view.Signal(event.UserMessage{Message: huge}))
	if live, sent := tr.Live(time.Now()), tr.Take(); len(live) > 2 || len(sent) > 30 {
		t.Errorf("%d live lines and %d printed", len(live), len(sent))
	}
}

func TestAWriteInProgressNamesItsFile(t *testing.T) {
	verbatim := func(name, arguments string) tool.View { return tool.View{Verb: name, Subject: arguments} }
	tr := transcript.New(verbatim, "", 80)
	for _, piece := range []string{`{"path":`, `"a.go","content":"`, strings.Repeat("x", 2<<10)} {
		tr.Apply(view.Signal(event.AssistantChunk{Chunk: event.CallDelta{Name: "Write", Arguments: piece}}))
	}
	if live := ansi.Strip(strings.Join(tr.Live(time.Now()), "\n")); !strings.Contains(live, `Write {"path":"a.go"}  2`) {
		t.Errorf("the live part is %q", live)
	}
}

func TestASubagentsWorkIsPlacedAndAnAsideIsNotShown(t *testing.T) {
	tr := blank()
	fold := view.NewFold(describe, nil, tr.Apply)
	add := func(from *view.Subagent, all ...event.Data) {
		for _, data := range all {
			fold.Add(view.Update{Event: event.Event{Seq: 1, Data: data}, From: from})
		}
	}
	done := event.TurnEnd{Reason: event.Reason{Kind: event.Completed}}
	edited := event.ToolFinished{Message: event.NewResult(event.ToolResult{CallID: "c"})}
	edited.Meta.Changes = []event.Change{{Path: "/tree/made", Kind: event.FileAdded}}
	add(nil, event.TurnStart{})
	add(&view.Subagent{Label: "builder", Dir: "/tree", Branch: "dsh/build", Describe: describe},
		event.TurnStart{}, event.ToolStarted{CallID: "c", Name: "edit", Arguments: "x"}, edited, done)
	add(&view.Subagent{Label: "/side", Aside: true}, event.TurnStart{}, done)
	add(nil, done)
	shown := ansi.Strip(strings.Join(tr.Take(), "\n"))
	if !strings.Contains(shown, "dsh/build") || strings.Contains(shown, "/side") || !strings.HasSuffix(shown, "Done in 1s") {
		t.Errorf("printed:\n%s", shown)
	}
}

func TestSilentEvents(t *testing.T) {
	tr := blank()
	tr.Apply(view.Signal(event.CommandDone{Kind: "success"}))
	tr.Apply(delta("void"))
	tr.Apply(view.Signal(event.Retry{Retry: 1, Failure: &event.Failure{Message: "cut"}}))
	if lines := tr.Take(); lines != nil {
		t.Errorf("printed %q", lines)
	}
}

func BenchmarkRestore(b *testing.B) {
	events := session(500)
	for b.Loop() {
		blank().Restore(events)
	}
}

// BenchmarkPager opens the pager on 5,000 steps, and then presses some keys.
func BenchmarkPager(b *testing.B) {
	tr := blank()
	tr.Restore(session(2500))
	for name, keys := range map[string]string{"open": "", "start": "g", "unfold": "\r", "search in vain": "/zzz\r"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				p := pager.New(100, 50, pager.Tab{Document: tr})
				for _, key := range keys {
					p.Key(tea.KeyPressMsg{Code: key, Text: strings.TrimSpace(string(key))})
				}
				p.View("")
			}
		})
	}
}

func BenchmarkDelta(b *testing.B) {
	for name, piece := range map[string]string{"prose": "Some **words**.\n\n", "line": "word ", "list": "- an item\n"} {
		for _, size := range []int{8 << 10, 64 << 10} {
			b.Run(fmt.Sprint(name, size), func(b *testing.B) {
				tr := blank()
				tr.Apply(delta(strings.Repeat(piece, size/len(piece))))
				for b.Loop() {
					tr.Apply(delta(piece))
					tr.Live(time.Time{})
					tr.Take()
				}
			})
		}
	}
}
