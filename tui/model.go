package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/plan"
	"github.com/deepseek/deepseek/tui/composer"
	"github.com/deepseek/deepseek/tui/dialog"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/pager"
	"github.com/deepseek/deepseek/tui/picker"
	"github.com/deepseek/deepseek/tui/theme"
	"github.com/deepseek/deepseek/tui/transcript"
)

type (
	// leave ends the chat.
	leave struct{}
	// tick redraws what depends on the time.
	tick struct{}
)

// A model is one session. It routes messages between the agent and the chat's parts.
type model struct {
	*terminal
	agent      *core.Agent
	feed       *feed
	transcript *transcript.Transcript
	composer   *composer.Composer
	dialogs    dialog.Queue
	attention  attention
	activity   activity
	picker     *picker.Picker // nil when closed
	pager      *pager.Pager   // likewise

	width, height int
	live          []string  // the transcript's live part, as of the last batch or tick
	lastCommand   time.Time // when one of the agent's last ended
	ticking       bool
	used          bool                      // the session has something in it
	sent          map[string]composer.Draft // by message id, in case they come back

	armed string  // the last key, if pressing it again does more
	next  *sequel // set when this session is to be left for another
}

func newModel(t *terminal, agent *core.Agent, feed *feed) *model {
	width, height := t.size()
	m := &model{terminal: t, agent: agent, feed: feed, transcript: transcript.New(agent.Describe, width), sent: map[string]composer.Draft{}}
	m.dialogs.Transcript, m.transcript.Meter.Prices = m.transcript, t.engine.Prices

	var stored []event.Event
	for _, item := range feed.take() {
		if ev, ok := item.(event.Event); ok {
			stored, m.used = append(stored, ev), m.used || ev.Seq != event.Unlogged
		}
	}
	m.transcript.Restore(stored)

	m.composer = composer.New(composer.Options{History: t.Preferences.History, Dir: agent.Dir(), Commands: m.menu})
	m.composer.SetVim(t.Preferences.Vim)
	m.resize(width, height)
	return m
}

// start takes over what the last session, or the command line, left for this one.
func (m *model) start(s sequel) tea.Cmd {
	m.printer.add(m.header()) // A print also draws the first frame, without waiting for a tick.
	if s.planning {
		plan.Enter(m.agent, plan.Name)
	}
	if now := m.agent.Chosen().Mode; s.ceiling != "" && now != s.ceiling {
		m.say(theme.Warning, locale.Say("! This session keeps its own mode, %s", now))
	}
	m.composer.Restore(s.draft)
	first := m.enter(composer.Draft{Text: m.Task}, event.NextStep)
	if m.Pick {
		first = m.pickSession(m.launch)
	}
	m.Task, m.Pick = "", false
	if m.next != nil { // The task was a command such as /resume.
		return m.follow()
	}
	return tea.Batch(first, m.feed.next(), m.settle())
}

func (m *model) update(msg tea.Msg) tea.Cmd {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		cmd = m.key(msg)
	case tea.PasteMsg:
		cmd = m.paste(msg)
	case composer.Submit:
		cmd = m.submit(event.NextStep)
	case composer.Notice:
		m.say(theme.Warning, "! "+string(msg))
	case dialog.Held:
		m.dialogs.Release(msg)
	case then:
		cmd = msg()
	case tea.WindowSizeMsg:
		m.resize(msg.Width, msg.Height)
	case tea.FocusMsg, tea.BlurMsg:
		_, m.attention.away = msg.(tea.BlurMsg)
	case arrived:
		if msg.feed == m.feed { // It may be the last session's.
			m.absorb(m.feed.take())
			cmd = m.feed.next()
		}
	case tick:
		m.ticking = false
		m.absorb(nil)
	default:
		cmd = m.composer.Update(msg)
	}
	return tea.Batch(cmd, m.settle())
}

// settle starts whatever the new state calls for. No timer runs while idle.
func (m *model) settle() tea.Cmd {
	cmd := m.attention.update(m.phase(), m.Preferences.Notifications)
	clock, unfocused := m.activity.busy() && m.Preferences.Animation, m.dialogs.Showing() && !m.dialogs.Answering()
	if m.ticking || !clock && !unfocused && !m.footerLags() {
		return cmd
	}
	m.ticking = true
	const tickTime = 250 * time.Millisecond
	return tea.Batch(cmd, tea.Tick(tickTime, func(time.Time) tea.Msg { return tick{} }))
}

// footerLags reports whether the footer may count work that a command is ending, as no event tells of that.
func (m *model) footerLags() bool {
	const patience = 10 * time.Second
	return time.Since(m.lastCommand) < patience && len(m.agent.Background()) > 0
}

func (m *model) resize(width, height int) {
	if width <= 0 || height <= 0 {
		return
	}
	m.width, m.height = width, height
	m.transcript.Width, m.dialogs.Height = width, height-2
	m.composer.SetSize(width, max(height*2/3, 1))
	if m.pager != nil {
		m.pager.SetSize(width, height)
	}
	m.absorb(nil)
}

func (m *model) absorb(items batch) {
	for _, item := range items {
		switch item := item.(type) {
		case event.Event:
			m.observe(item)
		case dialog.Request:
			m.dialogs.Apply(item)
		}
	}
	m.live = m.transcript.Live(time.Now())
	if m.composer.Empty() && m.picker == nil && m.pager == nil {
		m.dialogs.Offer()
	}
}

func (m *model) observe(ev event.Event) {
	switch d := ev.Data.(type) {
	case event.TurnStart:
		m.used, m.armed = true, ""
	case event.UserMessage:
		delete(m.sent, d.ID)
	}
	m.activity.observe(ev)
	m.transcript.Apply(ev)
}

// say adds the chat's own words to the transcript.
func (m *model) say(style theme.Style, words string) {
	m.transcript.Note(theme.Wrap(style.Render(words), m.width)...)
}

// fail shows an error, if there is one.
func (m *model) fail(err error) tea.Cmd {
	if err != nil {
		m.say(theme.Bad, "! "+err.Error())
	}
	return nil
}
