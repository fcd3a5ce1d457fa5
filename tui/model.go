package tui

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/tui/composer"
	"github.com/deepseek/deepseek/tui/theme"
	"github.com/deepseek/deepseek/tui/transcript"
)

type (
	// leave ends the chat.
	leave struct{}
	// tick redraws what depends on the time.
	tick struct{}
)

// model routes messages between the agent and the chat's parts.
type model struct {
	agent      *core.Agent
	feed       *feed
	transcript *transcript.Transcript
	composer   *composer.Composer
	printer    printer
	first      tea.Cmd // from the command line

	width, height int
	live          []string  // the transcript's live part, as of the last batch or tick
	busySince     time.Time // zero while idle
	ticking       bool
	used          bool // the session has something in it

	requests  []*request // the first is showing
	answering bool       // it has the keys
	lastKey   time.Time
	quitArmed bool // the last key was Ctrl+C, with nothing to clear or stop
	leaving   bool
	next      string // the session to continue in
}

func newModel(agent *core.Agent, feed *feed, profile colorprofile.Profile, width, height int) *model {
	m := &model{agent: agent, feed: feed, composer: composer.New(composer.Options{}), transcript: transcript.New(agent.Describe, width), printer: printer{profile: profile}}
	m.resize(width, height)
	return m
}

// restore shows what opening the session has replayed.
func (m *model) restore() {
	var stored []event.Event
	for _, item := range m.feed.take() {
		if ev, ok := item.(event.Event); ok {
			stored = append(stored, ev)
		}
	}
	m.transcript.Restore(stored)
	m.used = len(stored) > 0
}

func (m *model) Init() tea.Cmd { return tea.Batch(m.first, m.feed.next(), m.settle()) }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		cmd = m.key(msg)
	case switchTo:
		m.next, m.leaving = string(msg), true
	case tea.PasteMsg:
		m.paste(msg.Content)
	case tea.WindowSizeMsg:
		m.resize(msg.Width, msg.Height)
	case arrived:
		m.absorb(m.feed.take())
		cmd = m.feed.next()
	case tick:
		m.ticking = false
		m.absorb(nil)
	case printed:
		m.printer.busy = false
	case leave:
		m.leaving = true
	case composer.Submit:
		cmd = m.submit(true)
	default:
		cmd = m.composer.Update(msg)
	}
	return m, tea.Batch(cmd, m.settle())
}

// settle starts whatever the new state calls for. No timer runs while idle.
func (m *model) settle() tea.Cmd {
	printing := m.printer.print(m.transcript, m.width)
	if m.leaving && !m.printer.busy {
		return tea.Quit
	}
	if m.ticking || !m.busy() {
		return printing
	}
	m.ticking = true
	const tickTime = 250 * time.Millisecond
	return tea.Batch(printing, tea.Tick(tickTime, func(time.Time) tea.Msg { return tick{} }))
}

func (m *model) busy() bool { return !m.busySince.IsZero() }

func (m *model) resize(width, height int) {
	if width > 0 && height > 0 {
		m.width, m.height, m.transcript.Width = width, height, width
		m.composer.SetSize(width, 10)
		m.absorb(nil)
	}
}

func (m *model) absorb(items batch) {
	for _, item := range items {
		switch item := item.(type) {
		case event.Event:
			if status, ok := item.Data.(event.Status); ok {
				if m.busySince, m.used = (time.Time{}), true; status.Running {
					m.busySince = time.Now()
				}
			}
			m.transcript.Apply(item)
		case *request:
			m.setRequests(append(m.requests, item))
		case withdrawal:
			m.setRequests(slices.DeleteFunc(slices.Clone(m.requests), func(r *request) bool { return r == item.request }))
		}
	}
	m.live = m.transcript.Live(time.Now())
	m.considerDialog()
}

// send submits the user's text: to steer the running turn, or to follow it.
func (m *model) send(text string, steer bool) {
	if text = strings.TrimSpace(text); text == "" {
		return
	}
	queue := event.NextTurn
	if steer {
		queue = event.NextStep
	}
	if _, err := m.agent.Send(queue, event.Text{Text: text}); err != nil {
		m.transcript.Note(theme.Hang(theme.Bad.Render("! "), theme.Bad.Render(err.Error()), m.width)...)
		m.composer.Insert(text)
	}
	m.absorb(m.feed.take()) // The very next key must find the agent busy.
}

// interrupt stops the turn. What was waiting returns to the composer.
func (m *model) interrupt() {
	for _, unread := range m.agent.Cancel() {
		if !m.composer.Empty() {
			m.composer.Insert("\n")
		}
		m.composer.Insert(unread.Content.Text())
	}
}
