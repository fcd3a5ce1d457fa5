package acp

import (
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	protocol "github.com/coder/acp-go-sdk"
	"github.com/google/uuid"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
)

// The methods in this file need f.mu.

func (f *feed) translate(ev event.Event) {
	switch d := ev.Data.(type) {
	case event.UserMessage:
		if f.replaying && d.Source.Kind == event.FromUser {
			f.replay(d.Message)
		}
	case event.CommandRun:
		if f.replaying {
			f.say(userChunk, d.ID+"-run", strings.TrimSpace("/"+d.Name+" "+d.Args))
		}
	case event.CommandDone:
		if d.Kind == "success" || f.replaying { // Otherwise it is the prompt's error.
			f.say(agentChunk, d.ID, d.Text)
		}
	case event.AssistantChunk:
		f.stream(d.Chunk)
	case event.AssistantMessage:
		if f.replaying || !f.Live {
			f.say(thoughtChunk, d.Message.ID+"-thought", d.Message.Content.Reasoning())
			f.say(agentChunk, d.Message.ID, d.Message.Content.Text())
		}
		f.sendUsage()
	case event.CompactionSummary:
		f.sendUsage()
	case event.TodoWrite:
		f.send(protocol.UpdatePlan(planEntries(d.Todos)...))
	case event.Title:
		f.send(protocol.SessionUpdate{SessionInfoUpdate: &protocol.SessionSessionInfoUpdate{
			Title: protocol.PatchSet(d.Title), UpdatedAt: protocol.PatchSet(timestamp(time.UnixMilli(ev.Time))),
		}})
	case event.SandboxMode, event.PlanMode:
		if f.open {
			f.announce(f.settings.after(d))
		}
	case event.Retry:
		if f.open {
			f.notice(fmt.Sprintf("Trying again in %.1f s: %s", d.DelayMs/1000, d.Failure.Message))
		}
	case event.Notice:
		f.notice(d.Text)
	case event.Child:
		if notice, ok := d.Event.Data.(event.Notice); ok {
			f.notice(d.Label + ": " + notice.Text)
		}
		f.showCall(d.ID+"/", d.Label+": ", d.Event.Data)
	case event.TurnEnd:
		if d.Reason.Abort.Reason != "" && f.open {
			f.notice(d.Reason.Err().Error())
		}
	default:
		f.showCall("", "", d)
	}
}

func (f *feed) stream(chunk event.Chunk) {
	if !f.Live {
		return
	}
	if f.draft == "" {
		f.draft = uuid.NewString()
	}
	switch d := chunk.(type) {
	case event.ReasoningDelta:
		f.say(thoughtChunk, f.draft+"-thought", d.Text)
	case event.TextDelta:
		f.say(agentChunk, f.draft, d.Text)
	case event.Finish:
		f.draft = ""
	}
}

func (f *feed) replay(message *event.Message) {
	for _, block := range message.Content {
		switch b := block.(type) {
		case event.Text:
			f.say(userChunk, message.ID, b.Text)
		case event.Image:
			f.send(&chunk[protocol.ContentBlock]{userChunk, message.ID, f.image(b)})
		}
	}
}

// image returns a stored image, or its name if it has gone.
func (f *feed) image(image event.Image) protocol.ContentBlock {
	data, err := f.agent.LoadImage(image.Attachment)
	if err != nil {
		return protocol.TextBlock(event.Blocks{image}.Display())
	}
	return protocol.ImageBlock(base64.StdEncoding.EncodeToString(data), image.Attachment.MediaType)
}

// A chunk is written out here, since the library's union would encode each three times.
type chunk[Content any] struct {
	Kind    string  `json:"sessionUpdate"`
	ID      string  `json:"messageId"`
	Content Content `json:"content"`
}

const (
	userChunk    = "user_message_chunk"
	agentChunk   = "agent_message_chunk"
	thoughtChunk = "agent_thought_chunk"
)

func (f *feed) say(kind, id, words string) {
	if words != "" {
		f.send(&chunk[event.Block]{kind, id, event.Text{Text: words}})
	}
}

// notice never adds to the text that a program takes for the result.
func (f *feed) notice(words string) {
	switch {
	case f.can.Session != nil && f.can.Session.Notices != nil:
		f.send(protocol.SessionUpdate{Notice: &protocol.SessionUpdateNotice{Severity: protocol.NoticeSeverityWarning, Title: words}})
	case f.Live:
		f.say(agentChunk, uuid.NewString(), "\n\n"+text.Fenced(words)+"\n\n")
	default:
		f.Warn(words)
	}
}

func (f *feed) sendUsage() {
	if !f.open || f.meter.Context == 0 {
		return
	}
	usage := &protocol.SessionUsageUpdate{Used: int64(f.meter.Context), Size: int64(f.settings.window)}
	if !f.meter.Unpriced {
		usage.Cost = &protocol.Cost{Amount: f.meter.USD, Currency: "USD"}
	}
	f.send(protocol.SessionUpdate{UsageUpdate: usage})
}

func (f *feed) send(update any) {
	err := f.conn.Notify(protocol.ClientMethodSessionUpdate, &struct {
		ID     string `json:"sessionId"`
		Update any    `json:"update"`
	}{f.agent.ID(), update})
	if err != nil {
		f.Warn("cannot send an update: " + err.Error())
	}
}

func planEntries(todos []event.Todo) []protocol.PlanEntry {
	entries := make([]protocol.PlanEntry, len(todos))
	for i, todo := range todos {
		entries[i] = protocol.PlanEntry{Content: todo.Content, Status: protocol.PlanEntryStatus(todo.Status), Priority: protocol.PlanEntryPriorityMedium}
	}
	return entries
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
