package acp

import (
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	protocol "github.com/coder/acp-go-sdk"
	"github.com/google/uuid"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
)

// Translate sends the updates of a replay and of live work in the same way.
func (s *session) Translate(u view.Update) {
	switch {
	case u.Replaces != nil || u.Past && !s.replay:
	case u.Call != nil:
		s.showCall(u)
	case u.From == nil:
		s.showOwn(u)
	default:
		if notice, ok := u.Data.(event.Notice); ok {
			s.notice(u.From.Label + ": " + notice.Text)
		}
	}
}

// showOwn sends the update for an event of the session's own that is no part of a call.
func (s *session) showOwn(u view.Update) {
	switch d := u.Data.(type) {
	case event.UserMessage:
		if u.Past && d.Source.Kind == event.FromUser {
			s.showPrompt(d.Message)
		}
	case event.CommandRun:
		if u.Past {
			s.say(userChunk, d.ID+"-run", strings.TrimSpace("/"+d.Name+" "+d.Args))
		}
	case event.CommandDone:
		if d.Kind == "success" || u.Past { // Otherwise it is the prompt's error.
			s.say(agentChunk, d.ID, d.Text)
		}
	case event.AssistantChunk:
		s.stream(d.Chunk)
	case event.AssistantMessage:
		if u.Past || !s.Live {
			s.say(thoughtChunk, d.Message.ID+"-thought", d.Message.Content.Reasoning())
			s.say(agentChunk, d.Message.ID, d.Message.Content.Text())
		}
	case view.Spending:
		s.sendUsage(d)
	case event.TodoWrite:
		s.send(protocol.UpdatePlan(planEntries(d.Todos)...))
	case event.Title:
		s.send(protocol.SessionUpdate{SessionInfoUpdate: &protocol.SessionSessionInfoUpdate{
			Title: protocol.PatchSet(d.Title), UpdatedAt: protocol.PatchSet(timestamp(time.UnixMilli(u.Time))),
		}})
	case core.Settings:
		s.announce(d)
	case event.CommandsChanged:
		s.sendCommands()
	case event.Retry:
		if !u.Past {
			s.notice(fmt.Sprintf("Trying again in %.1f s: %s", d.DelayMs/1000, d.Failure.Message))
		}
	case event.Notice:
		s.notice(d.Text)
	case event.TurnEnd:
		if d.Reason.Abort.Reason != "" && !u.Past {
			s.notice(d.Reason.Err().Error())
		}
	}
}

func (s *session) sendCommands() {
	commands := []protocol.AvailableCommand{}
	for _, command := range s.Session.Commands() {
		listed := protocol.AvailableCommand{Name: command.Name, Description: command.Description}
		if command.Usage != "" {
			hint := &protocol.UnstructuredCommandInput{Hint: command.Usage}
			listed.Input = &protocol.AvailableCommandInput{Unstructured: hint}
		}
		commands = append(commands, listed)
	}
	update := &protocol.SessionAvailableCommandsUpdate{AvailableCommands: commands}
	s.send(protocol.SessionUpdate{AvailableCommandsUpdate: update})
}

func (s *session) stream(chunk event.Chunk) {
	if !s.Live {
		return
	}
	if s.draft == "" {
		s.draft = uuid.NewString()
	}
	switch d := chunk.(type) {
	case event.ReasoningDelta:
		s.say(thoughtChunk, s.draft+"-thought", d.Text)
	case event.TextDelta:
		s.say(agentChunk, s.draft, d.Text)
	case event.Finish:
		s.draft = ""
	}
}

func (s *session) showPrompt(message *event.Message) {
	for _, block := range message.Content {
		switch b := block.(type) {
		case event.Text:
			s.say(userChunk, message.ID, b.Text)
		case event.Image:
			s.send(&chunk[protocol.ContentBlock]{userChunk, message.ID, s.image(b)})
		}
	}
}

// image returns a stored image, or its name if it has gone.
func (s *session) image(image event.Image) protocol.ContentBlock {
	data, err := s.Session.Image(image.Attachment)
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

func (s *session) say(kind, id, words string) {
	if words != "" {
		s.send(&chunk[event.Block]{kind, id, event.Text{Text: words}})
	}
}

// notice never adds to the text that a program takes for the result.
func (s *session) notice(words string) {
	switch {
	case s.can.Session != nil && s.can.Session.Notices != nil:
		notice := &protocol.SessionUpdateNotice{Severity: protocol.NoticeSeverityWarning, Title: words}
		s.send(protocol.SessionUpdate{Notice: notice})
	case s.Live:
		s.say(agentChunk, uuid.NewString(), "\n\n"+text.Fenced(words)+"\n\n")
	default:
		s.Warn(words)
	}
}

func (s *session) sendUsage(spending view.Spending) {
	meter := spending.Session
	if meter.Context == 0 {
		return
	}
	usage := &protocol.SessionUsageUpdate{Used: int64(meter.Context), Size: int64(s.settings.Window)}
	if !meter.Unpriced {
		usage.Cost = &protocol.Cost{Amount: meter.USD, Currency: "USD"}
	}
	s.send(protocol.SessionUpdate{UsageUpdate: usage})
}

func (s *session) send(update any) {
	err := s.conn.Notify(protocol.ClientMethodSessionUpdate, &struct {
		ID     string `json:"sessionId"`
		Update any    `json:"update"`
	}{s.Session.ID(), update})
	if err != nil {
		s.Warn("cannot send an update: " + err.Error())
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
