package bash

import (
	"sync"
	"time"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/digest"
)

const liveBytes, liveInterval = 2 << 10, 80 * time.Millisecond

// A Live shows front-ends the end of a running command's output, at a
// cost that does not depend on how much it prints.
type Live struct {
	to   func(tail string)
	tail text.Recent

	mu      sync.Mutex
	timer   *time.Timer // set while there is something new to show
	stopped bool
}

// NewLive returns a writer that records a call's output now and then.
func NewLive(call *tool.Call) *Live {
	return newLive(func(tail string) { call.Signal(event.Output{CallID: call.ID, Tail: call.Hide.Secrets(tail)}) })
}

func newLive(show func(tail string)) *Live {
	return &Live{to: show, tail: text.Recent{Limit: liveBytes}}
}

func (l *Live) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.timer == nil && !l.stopped {
		l.timer = time.AfterFunc(liveInterval, l.show)
	}
	return l.tail.Write(p)
}

func (l *Live) show() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.timer != nil {
		l.timer = nil
		l.to(digest.Draw(l.tail.String()))
	}
}

// Stop ensures that nothing is shown after the call's result.
func (l *Live) Stop() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stopped = true
	if l.timer != nil {
		l.timer.Stop()
		l.timer = nil
	}
}
