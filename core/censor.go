package core

import (
	"slices"

	"github.com/deepseek/deepseek/core/event"
)

// censor takes out of an event what the model may not read, before the log has it, so
// that what is logged is what is sent. It needs a.mu.
func (a *Agent) censor(ev *event.Event) {
	if ev.Replaces != nil { // It is made of what the model has read.
		return
	}
	switch data := ev.Data.(type) {
	case event.UserMessage:
		data.Message = a.censored(data.Message)
		ev.Data = data
	case event.ToolFinished:
		data.Message = a.censored(data.Message)
		ev.Data = data
	case event.InboxSpliced:
		data.Inserted = slices.Clone(data.Inserted)
		for i, message := range data.Inserted {
			data.Inserted[i] = a.censored(message)
		}
		ev.Data = data
	}
}

// censored returns the message, or a copy if a feature changes any of its text. It needs a.mu.
func (a *Agent) censored(message *event.Message) *event.Message {
	for _, parts := range a.parts {
		if parts.Censor == nil {
			continue
		}
		if change := parts.Censor(a.policy(a.effective()), message); change != nil {
			if content, changed := rewritten(message.Content, change); changed {
				message = new(*message)
				message.Content = content
			}
		}
	}
	return message
}

func rewritten(blocks event.Blocks, change func(string) string) (_ event.Blocks, changed bool) {
	blocks = slices.Clone(blocks)
	for i, block := range blocks {
		switch block := block.(type) {
		case event.Text:
			after := event.Text{Text: change(block.Text)}
			blocks[i] = after
			changed = changed || after != block
		case event.ToolResult:
			content, inner := rewritten(block.Content, change)
			block.Content = content
			blocks[i] = block
			changed = changed || inner
		}
	}
	return blocks, changed
}
