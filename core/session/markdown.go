package session

import (
	"fmt"
	"strings"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
)

// Markdown returns the conversation as a document.
func (s *Stored) Markdown() (string, error) {
	var document strings.Builder
	_, err := s.Events(func(ev event.Event) bool {
		document.WriteString(section(ev))
		return true
	})
	return document.String(), err
}

// section returns what an event adds to a transcript for people, if anything.
// Such a transcript holds all that was said, whatever has since been compacted.
func section(ev event.Event) string {
	if ev.Replaces != nil {
		return ""
	}
	switch d := ev.Data.(type) {
	case event.UserMessage:
		if d.Source.Kind == event.FromUser {
			return "## User\n\n" + d.Content.Display() + "\n\n"
		}
	case event.AssistantMessage:
		if said := d.Message.Content.Text(); said != "" {
			return "## Assistant\n\n" + said + "\n\n"
		}
	case event.ToolStarted:
		return "**" + d.Name + "**\n\n" + text.Fenced(d.Arguments) + "\n\n"
	case event.ToolFinished:
		result := text.Fenced(d.Result().Content.Display()) + "\n\n"
		if ran := d.Meta.Ran; ran.Name != "" {
			return "It ran as **" + ran.Name + "**\n\n" + text.Fenced(ran.Arguments) + "\n\n" + result
		}
		return result
	case event.CommandRun:
		return strings.TrimSpace("## /"+d.Name+" "+d.Args) + "\n\n"
	case event.CommandDone:
		return text.Fenced(d.Text) + "\n\n"
	case event.TurnEnd:
		if err := d.Reason.Err(); err != nil {
			return fmt.Sprintf("> %v\n\n", err)
		}
	}
	return ""
}
