package session

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/event"
)

// needless are the types of Harness's events that bear on nothing here. One that ends in a slash stands for many.
const needless = `agent-preset/selected assistant/attempt assistant/chunk deliverables/presented feedback/ job/
	model/selection schedule/change session-log-deepseek/ session/title-llm-request subagent-name/bound subagent/catalog
	subagent/model-selection-policy team/ tool-workflow/ tool/code-dispatch tool/code-dispatch-start tool/ptc-dispatch
	tool/ptc-dispatch-start web/deepseek-search-llm-request workspace/changes`

func isNeedless(eventType string) bool {
	for name := range strings.FieldsSeq(needless) {
		if name == eventType || strings.HasSuffix(name, "/") && strings.HasPrefix(eventType, name) {
			return true
		}
	}
	return false
}

// add writes what one row comes to.
func (c *converter) add(r row) error {
	switch r.Type {
	case "system/message", "developer/message": // We send a prompt and tools of our own.
		return c.place(r, nil)
	case "image/offload":
		return c.offload(r)
	}
	if c.merging && !c.fitIn(&r) {
		return nil
	}
	data, err := event.Decode(r.Type, r.Data)
	if err != nil {
		return err
	}
	switch d := data.(type) {
	case event.Opaque:
		if !r.Ignorable && !isNeedless(r.Type) && !event.Known(r.Type) {
			return fmt.Errorf("this release does not know the event %q, which may change what the session means", r.Type)
		}
	case event.UserMessage:
		adaptSource(d.Message, r.Data)
		return c.place(r, d)
	case event.AssistantMessage:
		return c.place(r, d)
	case event.ToolFinished:
		if d.Error != nil && d.Error.Code == "TOOL_NOT_STARTED" {
			d.Error = notRun()
			c.startCall(d)
		}
		return c.place(r, c.adaptResult(d, r.Data))
	case event.ToolStarted:
		c.callsBy[d.CallID] = d
		c.say(d)
	case event.InboxSpliced:
		for _, message := range d.Inserted {
			adaptSource(message, nil)
		}
		c.say(d)
	case event.CompactionSummary:
		return c.shadow(&d.Shadow, func() { c.say(d) })
	case event.CompactionPrune:
		return c.shadow(&d.Shadow, func() { c.say(d) })
	case event.SandboxMode, event.ApprovalPolicy, event.PermissionPreset, event.PlanMode:
		return c.limit(d)
	case event.TurnStart:
		c.write(c.state.Closers()...)
		c.say(d)
	case event.Title:
		c.say(c.adaptTitle(d))
	case event.WorkingDirectory:
		c.movedTo = d.Dir
	case event.EndSeed:
		c.endSeed(r)
	default:
		c.say(d)
	}
	return nil
}

// fitIn adapts a row to a continuation that has gone its own way, and reports whether it has a place there.
// Harness's compactions have none, as they know nothing of our turns; the messages that they stand for stay.
// Nor has its inbox, whose messages it will run itself.
func (c *converter) fitIn(r *row) bool {
	if r.SurfaceOp.Kind() == '{' || strings.HasPrefix(r.Type, "compaction/") || r.Type == (event.InboxSpliced{}).Type() {
		return false
	}
	switch r.Type {
	case event.TurnStart{}.Type():
		r.Data = must(json.Marshal(event.TurnStart{Turn: c.state.At.Turn + 1}))
		return true
	case event.StepStart{}.Type(), event.AssistantMessage{}.Type():
		if !c.state.InTurn { // Harness went on with a turn that we took to be cut off, as it may where locks fail.
			c.say(event.TurnStart{Turn: c.state.At.Turn + 1})
		}
	}
	ofTurn := false
	r.Data = editObject(r.Data, func(name string, _ jsontext.Value) any {
		if name != "turn" {
			return nil
		}
		ofTurn = true
		return c.state.At.Turn
	})
	return !ofTurn || c.state.InTurn // Otherwise it only closes a turn that we have closed.
}

func (c *converter) adaptTitle(title event.Title) event.Title {
	theirs := title.MessageSeqs
	title.MessageSeqs = nil
	for _, seq := range theirs {
		if ours, ok := c.prompts[seq]; ok {
			title.MessageSeqs = append(title.MessageSeqs, ours)
		}
	}
	title.Source.Kind = "fallback"
	if title.MessageSeqs == nil {
		title.Source.Kind = "user" // No other kind may cite nothing.
	}
	return title
}

// endSeed keeps the marker that ends what a fork inherited. Harness also writes one each time that it resumes.
func (c *converter) endSeed(r row) {
	var marker struct {
		Inherited bool `json:"inherited"`
	}
	_ = json.Unmarshal(r.Data, &marker, event.Lenient()) // Any other shape marks nothing.
	if !c.merging && (marker.Inherited || c.theirs.Seeded > 0 && *r.Seq == c.theirs.Seeded) {
		c.header.Seeded = c.state.NextSeq
		c.say(event.EndSeed{})
	}
}
