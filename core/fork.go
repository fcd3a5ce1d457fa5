package core

import (
	"cmp"
	"errors"
	"slices"

	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
)

// ErrNotStored is returned for what needs a stored session, by one that is ephemeral or has had no input.
var ErrNotStored = phrase.Errorf("nothing of this session has been saved")

// Fork stores a copy of the session, and returns the copy's id. During a turn it returns [ErrBusy].
func (s *Session) Fork() (string, error) {
	a := s.agent
	a.mu.Lock()
	err := a.requireIdle(a.ctx)
	turns := a.state.At.Turn
	a.mu.Unlock()
	switch {
	case err != nil:
		return "", err
	case turns == 0 && a.options.Resume == "":
		return "", ErrNotStored
	}
	return a.Fork(turns + 1)
}

// Fork stores a new session that has this agent's turns before the given one, and returns its id.
func (a *Agent) Fork(before int) (string, error) {
	a.mu.Lock()
	permissions := a.permissions
	a.mu.Unlock()
	return a.fork(a.Dir(), before, permissions)
}

func (a *Agent) fork(dir string, before int, permissions Permissions) (string, error) {
	if a.log.Path == "" {
		return "", errors.New("this session is not stored, so it cannot be forked")
	}
	fork, err := a.openLog(Options{Dir: dir}, origin{source: a, before: before}, func(string) {})
	if err != nil {
		return "", err
	}
	fork.permissions = permissions
	fork.RecordEvents(wrap(fork.unloggedPermissions())...)
	fork.log.Keep()
	return fork.ID(), fork.Close()
}

// Copy stores a fork of the whole of another session, and returns its id.
func (a *Agent) Copy(id string) (string, error) {
	other, err := a.openLog(Options{Resume: id}, origin{}, func(notice string) { a.Notify(id + ": " + notice) })
	if err != nil {
		return "", err
	}
	dir, gone := Directory(cmp.Or(other.state.Dir, other.log.Header.Cwd))
	if gone != nil {
		dir = a.Dir()
	}
	err = other.settlePermissions(dir, nil)
	if err == nil {
		id, err = other.fork(dir, other.state.At.Turn+1, other.permissions)
	}
	return id, errors.Join(err, other.Close())
}

// openLog returns an agent that is only for writing to a log. It has no workspace, model or features.
// What the log says of itself, such as that it was damaged, goes to notify.
func (a *Agent) openLog(opts Options, from origin, notify func(string)) (*Agent, error) {
	other := a.engine.newAgent(a.ctx, opts)
	other.observe = func(u view.Update) {
		if notice, ok := u.Data.(event.Notice); ok {
			notify(notice.Text)
		}
	}
	past, err := other.load(from)
	if err != nil {
		return nil, err
	}
	if err := other.catchUp(past, from); err != nil {
		return nil, errors.Join(err, other.Close())
	}
	if from.source != nil {
		other.answerCommands(past)
	}
	return other, nil
}

// answerCommands ends, in a copy, the commands that were under way when it was made. One is often /fork itself.
func (a *Agent) answerCommands(past []event.Event) {
	var open []string
	for _, ev := range past {
		switch data := ev.Data.(type) {
		case event.CommandRun:
			open = append(open, data.ID)
		case event.CommandDone:
			open = slices.DeleteFunc(open, func(id string) bool { return id == data.ID })
		}
	}
	for _, id := range open {
		a.Record(event.CommandDone{ID: id, Kind: "success", Text: "This is the copy."})
	}
}
