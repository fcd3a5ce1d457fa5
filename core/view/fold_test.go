package view_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/view"
)

func describe(name, arguments string) tool.View {
	return tool.View{Kind: tool.Kind(name), Verb: name, Subject: arguments, Paths: []string{arguments}}
}

// A feed is a fold, and all that it has emitted.
type feed struct {
	*view.Fold
	updates []view.Update
	now     int64
}

func newFeed() *feed {
	f := &feed{}
	f.Fold = view.NewFold(describe, llm.Prices{"m": {CacheMiss: 1}}, func(u view.Update) { f.updates = append(f.updates, u) })
	return f
}

// add folds events that are like the given update, and returns the first update of the last one.
func (f *feed) add(like view.Update, all ...event.Data) (last view.Update) {
	for _, data := range all {
		f.now++
		like.Event = event.Event{Seq: int(f.now), Time: f.now, Data: data}
		first := len(f.updates)
		f.Add(like)
		last = f.updates[first]
	}
	return last
}

var (
	live     = view.Update{}
	stored   = view.Update{Past: true, Stored: true}
	subagent = view.Update{From: &view.Subagent{ID: "s", Describe: describe}}
)

func finished(meta event.Meta) event.ToolFinished {
	return event.ToolFinished{Message: event.NewResult(event.ToolResult{CallID: "c"}), Meta: meta}
}

func reply(tokens int) event.AssistantMessage {
	return event.AssistantMessage{
		Message: event.NewMessage(event.Source{Kind: event.FromModel, Model: "m"}), Usage: event.Usage{Input: tokens},
	}
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestACallIsFollowedFromStartToEnd(t *testing.T) {
	f := newFeed()
	ran := event.Invocation{Name: "execute", Arguments: "mended"}
	start := f.add(live, event.ToolStarted{CallID: "c", Name: "Execute", Arguments: "slip", Ran: ran}).Call
	f.add(subagent, event.ToolStarted{CallID: "c", Name: "read"})
	end := f.add(live,
		event.ApprovalAsked{ID: "a", CallID: "c"}, event.ApprovalDecided{ID: "a"},
		event.Output{CallID: "c", Tail: "so far"}, finished(event.Meta{Ran: ran})).Call

	equal(t, []any{start.View().Title(), start.Began, start.Tail, start.End == nil}, []any{"execute mended", int64(1), "", true})
	equal(t, []any{end.Key, end.Began, end.Tail, end.End == nil}, []any{"c", int64(4), "so far", false})
	equal(t, f.add(subagent, finished(event.Meta{})).Call.Key, "s/c")
	equal(t, f.add(live, event.ToolStarted{CallID: "c"}).Call.Key, "c#2")
}

func TestAStoredCallEndsAsWhatRan(t *testing.T) {
	f := newFeed()
	ran := event.Invocation{Name: "execute", Arguments: "mended"}
	end := f.add(stored, event.ToolStarted{CallID: "c", Name: "Execute", Arguments: "slip"}, finished(event.Meta{Ran: ran}))
	equal(t, end.Call.View().Title(), "execute mended")
}

func TestChangesAddUp(t *testing.T) {
	for kinds, want := range map[string]string{
		"add update": "add", "add delete": "", "add delete add": "add", "update update": "update",
		"update delete": "delete", "delete add": "update", "delete add delete": "delete",
	} {
		f := newFeed()
		for kind := range strings.FieldsSeq(kinds) {
			meta := event.Meta{Changes: []event.Change{{Path: "f", Kind: kind}}}
			f.add(subagent, event.ToolStarted{CallID: "c"}, finished(meta))
		}
		got := ""
		for _, change := range f.add(live, event.TurnEnd{}).Turn.Changes {
			got += change.Kind
		}
		if got != want {
			t.Errorf("%s came to %q, want %q", kinds, got, want)
		}
	}
}

func TestAnOlderLogsEditsAreCounted(t *testing.T) {
	end := newFeed().add(stored, event.ToolStarted{CallID: "c", Name: "edit", Arguments: "f"}, finished(event.Meta{}), event.TurnEnd{})
	equal(t, end.Turn.Changes, []event.Change{{Path: "f", Kind: event.FileUpdated}})
}

func TestEveryTokenIsInOneTurnAndOneRun(t *testing.T) {
	f := newFeed()
	f.add(stored, event.TurnStart{}, reply(1), event.TurnEnd{})
	first := f.add(live, event.TurnStart{}, reply(10), event.TurnEnd{}).Turn
	f.add(subagent, event.TurnStart{}, reply(100), event.TurnEnd{})
	second := f.add(live, event.TurnStart{}, reply(1000), event.TurnEnd{}).Turn

	spending := f.Spending()
	equal(t, []int{first.Spent.Usage.Input, second.Spent.Usage.Input}, []int{10, 1100})
	equal(t, []int{spending.Session.Usage.Input, spending.Run.Usage.Input, spending.Session.Context}, []int{1111, 1110, 1000})
}

func TestTheInboxExplainsATurnAndShowsOnlyTheUsersWords(t *testing.T) {
	f := newFeed()
	news, prompt := event.NewContext("jobs", "ended"), event.NewPrompt("")
	f.add(live, event.InboxSpliced{Target: event.NextStep, Inserted: []*event.Message{news}})
	equal(t, f.add(live, event.TurnStart{}).Turn.Cause.Kind, event.FromPlugin)

	f.add(live, event.InboxSpliced{Target: event.NextTurn, Inserted: []*event.Message{prompt}})
	waiting := f.updates[len(f.updates)-1].Data.(view.Waiting)
	equal(t, []int{len(waiting.Steering), len(waiting.Queued)}, []int{0, 1})
	equal(t, f.add(live, event.TurnStart{}).Turn.Cause.Kind, event.FromUser)
}
