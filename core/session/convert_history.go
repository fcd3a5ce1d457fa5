package session

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/event"
)

// A node is a message of Harness's history.
type node struct {
	theirs int
	// ours is the Seq of the event that stands for it now, or Unlogged if we left it out.
	ours      int
	original  event.Data
	offloaded []int // the images of the original that are no longer sent
}

// place adds a message to the history, at its end or in the place of others. With no data, it is left out of ours.
func (c *converter) place(r row, data event.Data) error {
	ev := event.Event{Data: data}
	from, to := len(c.nodes), len(c.nodes)
	if r.SurfaceOp.Kind() == '{' && !c.merging {
		var op struct {
			event.Span     // until format 2
			StartSeq   int `json:"startSeq"`
			EndSeq     int `json:"endSeq"`
		}
		err := json.Unmarshal(r.SurfaceOp, &op, event.Lenient())
		if err == nil {
			from, to, err = c.span(event.Span{Start: cmp.Or(op.Start, op.StartSeq), End: cmp.Or(op.End, op.EndSeq)})
		}
		if err != nil {
			return err
		}
		ev.Sources = oursAmong(c.nodes[from:to])
	}

	placed := node{theirs: *r.Seq, ours: event.Unlogged, original: data}
	if data == nil && ev.Sources != nil {
		return fmt.Errorf("this release cannot put a %s in the place of other messages", r.Type)
	}
	if data != nil {
		placed.ours = c.state.NextSeq
		if ev.Sources != nil {
			ev.Replaces = &event.Span{Start: ev.Sources[0], End: ev.Sources[len(ev.Sources)-1]}
		}
		if ev.Message().Source.Kind == event.FromUser {
			c.prompts[placed.theirs] = placed.ours
		}
		c.write(ev)
	}
	c.splice(from, to, placed)
	return nil
}

// splice puts a node in the place of some, and keeps track of where each is.
func (c *converter) splice(from, to int, placed node) {
	for _, gone := range c.nodes[from:to] {
		delete(c.places, gone.theirs)
	}
	c.nodes = slices.Replace(c.nodes, from, to, placed)
	moved := c.nodes[from:]
	if to-from == 1 {
		moved = moved[:1]
	}
	for i, n := range moved {
		c.places[n.theirs] = from + i
	}
}

// span returns where some of Harness's history lies among the nodes. That is by position, not by number.
func (c *converter) span(theirs event.Span) (from, to int, err error) {
	from, hasStart := c.places[theirs.Start]
	last, hasEnd := c.places[theirs.End]
	if !hasStart || !hasEnd || last < from {
		return 0, 0, fmt.Errorf("it replaces events %d to %d, which are not in the history", theirs.Start, theirs.End)
	}
	return from, last + 1, nil
}

func oursAmong(nodes []node) (seqs []int) {
	for _, n := range nodes {
		if n.ours != event.Unlogged {
			seqs = append(seqs, n.ours)
		}
	}
	return seqs
}

// shadow gives a compaction's shadow our numbers and then, unless it covers nothing of ours, calls write.
func (c *converter) shadow(shadow *event.Shadow, write func()) error {
	from, to, err := c.span(shadow.Range)
	if shadow.Seqs = oursAmong(c.nodes[from:to]); shadow.Seqs != nil {
		shadow.Range = event.Span{Start: shadow.Seqs[0], End: shadow.Seqs[len(shadow.Seqs)-1]}
		write()
	}
	return err
}

// offload replaces each message from which Harness has taken images, to make a request fit.
func (c *converter) offload(r row) error {
	var offload struct {
		Targets []struct {
			Seq    int   `json:"seq"`
			Images []int `json:"imageIndexes"`
		} `json:"targets"`
	}
	if err := json.Unmarshal(r.Data, &offload, event.Lenient()); err != nil {
		return err
	}
	for _, target := range offload.Targets {
		i, found := c.places[target.Seq]
		if !found || c.nodes[i].original == nil {
			continue
		}
		n := &c.nodes[i]
		n.offloaded = append(n.offloaded, target.Images...)
		revised := event.Event{Seq: n.ours, Data: n.original}.Revised(n.withoutOffloaded)
		n.ours = c.state.NextSeq
		c.write(revised)
	}
	return nil
}

func (n *node) withoutOffloaded(content event.Blocks) event.Blocks {
	content = slices.Clone(content)
	images := 0
	for i, block := range content {
		if image, ok := block.(event.Image); ok {
			if slices.Contains(n.offloaded, images) {
				content[i] = event.Text{Text: "[The image " + image.Attachment.Name + " is no longer shown.]"}
			}
			images++
		}
	}
	return content
}

// adaptSource words the source of a message with the user's role as format 0 does. Raw is the message, if at hand.
func adaptSource(message *event.Message, raw jsontext.Value) {
	was := message.Source
	name, prefixed := strings.CutPrefix(was.Kind, "plugin:")
	switch {
	case prefixed:
	case was.Kind == event.FromUser, was.Kind == event.FromGoal && was.Round > 0:
		return
	case was.Kind == "runtime-context", was.Kind == "plan-mode", was.Kind == event.FromGoal:
		// We have notes by these names, which must then be said anew.
	case was.Plugin == "@deepseek-ai/dsh-system-prompt":
		name = "runtime-context"
	case was.Kind == event.FromPlugin:
		name = was.Plugin
	case was.Kind == "compact-checkpoint":
		name = "compact"
	case was.Kind == "subagent-settled":
		var settled struct {
			Source struct {
				Sender string `json:"senderSessionId"`
			} `json:"source"`
		}
		_ = json.Unmarshal(raw, &settled, event.Lenient()) // Without a sender, it answers for no subagent.
		name = event.AnswerFrom + settled.Source.Sender
	default:
		// Under its own name, Harness would take it for a message with members that we have dropped.
		name = "harness " + name
	}
	message.Source = event.Source{Kind: event.FromPlugin, Plugin: name, CompactionID: was.CompactionID}
}

// adaptResult puts a result of format 4 in its block, and names any subagent that the call left running.
func (c *converter) adaptResult(finished event.ToolFinished, raw jsontext.Value) event.ToolFinished {
	message := finished.Message
	if message.Role != event.RoleUser {
		var theirs struct {
			Message struct {
				IsError bool `json:"isError"`
			} `json:"message"`
		}
		_ = json.Unmarshal(raw, &theirs, event.Lenient()) // It has been decoded once.
		result := event.ToolResult{CallID: message.Source.CallID, Content: message.Content, IsError: theirs.Message.IsError}
		message.Role, message.Content = event.RoleUser, event.Blocks{result}
	}

	call := c.callsBy[message.Source.CallID]
	delete(c.callsBy, call.CallID)
	id, started := strings.CutPrefix(finished.Result().Content.Text(), "started subagent ")
	if started && strings.HasPrefix(call.Name, "subagent") && finished.Meta.Subagent.ID == "" {
		var arguments struct {
			Label string `json:"description"`
		}
		_ = json.Unmarshal([]byte(call.Arguments), &arguments, event.Lenient()) // It can do without a label.
		finished.Meta = event.Meta{Subagent: event.Subagent{ID: id, Label: arguments.Label, Tool: call.Name}}
	}
	return finished
}

// startCall logs the call that a result answers, if it has not been.
func (c *converter) startCall(finished event.ToolFinished) {
	for _, call := range c.state.unanswered {
		if call.ID == finished.Message.Source.CallID && call.startSeq == 0 {
			c.write(call.start(finished.At))
			return
		}
	}
}
