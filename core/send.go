package core

import (
	"cmp"
	"context"
	"fmt"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/session/attachment"
	"github.com/deepseek/deepseek/core/view"
)

// An Input is what the user sends: a prompt, or a command.
type Input struct {
	// Content is text and [Picture] blocks. An image that the session has stored may be sent again too.
	Content event.Blocks
	// Typed is the part that the user wrote. Only it can invoke a command,
	// since the rest, such as piped text, may be anyone's.
	Typed string
	// Queue says when a session that is at work reads a prompt. By default it waits for the turn's end.
	Queue    event.Queue
	TimeZone string
	// Unchecked queues it as a prompt whatever it says. What would refuse it, such as
	// a missing API key, then fails its turn instead.
	Unchecked bool
}

// Typed returns the input of a user who wrote these words.
func Typed(words string) Input {
	return Input{Content: event.Blocks{event.Text{Text: words}}, Typed: words}
}

// A Picture is an image that the engine's attachment store has admitted. Sending it stores it.
type Picture struct{ attachment.Candidate }

func (Picture) BlockType() string { return "picture" }

// A Receipt says what became of an input.
type Receipt struct {
	// MessageID is set for a prompt, and Command for a command, even one that failed.
	MessageID string
	Command   *CommandResult

	session *Session
	earlier *view.Turn // the last to end before it was sent
}

// Send carries out a command, or else queues a prompt and returns once that is durable.
// An idle session then starts a turn.
func (s *Session) Send(ctx context.Context, in Input) (Receipt, error) {
	receipt := Receipt{session: s, earlier: s.hub.lastTurn()}
	ctx, end, err := s.begin(ctx)
	if err != nil {
		return receipt, err
	}
	defer end()

	in.Content, err = s.agent.storePictures(in.Content)
	if err != nil {
		return receipt, err
	}
	if !in.Unchecked {
		if command, _ := s.Command(in); command.Run != nil {
			result, err := s.agent.runCommand(ctx, command, in)
			receipt.Command = &result
			return receipt, err
		}
		if err := cmp.Or(ctx.Err(), s.Ready()); err != nil {
			return receipt, err
		}
	}
	prompt := event.NewPrompt(in.Typed, in.Content...)
	prompt.Source.TimeZone = in.TimeZone
	receipt.MessageID = prompt.ID
	return receipt, s.agent.submit(cmp.Or(in.Queue, event.NextTurn), prompt)
}

// Wait is [Session.Wait], and returns the last turn that has ended since the input was sent, or nil.
func (r Receipt) Wait(ctx context.Context) (*view.Turn, error) {
	err := r.session.Wait(ctx)
	if last := r.session.hub.lastTurn(); last != r.earlier {
		return last, err
	}
	return nil, err
}

// A PictureError says why a picture cannot be sent.
type PictureError struct{ error }

// storePictures returns the content with each picture replaced by its stored image.
func (a *Agent) storePictures(content event.Blocks) (stored event.Blocks, err error) {
	for _, block := range content {
		picture, ok := block.(Picture)
		if !ok {
			stored = append(stored, block)
			continue
		}
		if choice, model := a.Model(); !model.Images {
			const blind = "%s does not take images; leave them out, or choose another model"
			return nil, PictureError{fmt.Errorf(blind, choice.Model)}
		}
		images, err := a.attachments.Put(picture.Candidate)
		if err != nil {
			return nil, PictureError{err}
		}
		if note := picture.Note(); note != "" {
			stored = append(stored, event.Text{Text: "\n" + note})
		}
		stored = append(stored, images...)
	}
	return stored, nil
}
