package tui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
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

// tickTime is the time between ticks.
const tickTime = 250 * time.Millisecond

// A chat is one session on the screen. It routes messages between the session and its own parts.
type chat struct {
	*terminal
	session    *core.Session
	updates    *core.Subscription
	transcript *transcript.Transcript
	composer   *composer.Composer
	dialogs    dialog.Queue
	attention  attention
	activity   activity
	picker     *picker.Picker // nil when closed
	pager      *pager.Pager   // likewise
	watching   *watch         // the subagent that the pager shows, if it shows one

	width, height int
	live          []string // the transcript's live part, as of the last batch or tick
	place         place    // as of the last call or command
	ticking       bool
	used          bool                      // the session has something in it
	sent          map[string]composer.Draft // by message id, in case they come back

	loan  *loan        // a command that waits for the terminal
	armed string       // the last key, if pressing it again does more
	next  *destination // set when this session is to be left for another
}

func newChat(t *terminal, session *core.Session, updates *core.Subscription) *chat {
	width, height := t.window.size.Width, t.window.size.Height
	c := &chat{terminal: t, session: session, updates: updates, sent: map[string]composer.Draft{}}
	c.transcript = transcript.New(session.Describe, session.Dir(), width)
	c.place = placeOf(session.Dir())
	c.dialogs.Transcript = c.transcript
	c.dialogs.Answer = func(id string, reply view.Reply) {
		_ = session.Answer(id, reply) // It may have been settled a moment ago.
	}

	past := updates.Take()
	c.used = slices.ContainsFunc(past, func(u view.Update) bool { return u.Past })
	c.transcript.Restore(past)
	for _, u := range past {
		c.dialogs.Apply(u) // A job of a session that was kept may be waiting for an answer.
	}
	c.transcript.Apply(view.Signal(session.Snapshot().Waiting))

	c.composer = composer.New(composer.Options{
		History: t.opts.Preferences.History, Dir: session.Dir(), Commands: c.menu, Private: c.private,
	})
	c.composer.SetVim(t.opts.Preferences.Vim)
	c.resize(width, height)
	return c
}

// start takes over what the last session, or the command line, left for this one.
func (c *chat) start(to destination) tea.Cmd {
	c.printer.add(c.header()...) // A print also draws the first frame, without waiting for a tick.
	c.fail(c.session.Set(core.Change{Mode: to.featureMode}))
	if now := c.settingsNow().Permissions.Mode; to.Ceiling != "" && now != to.Ceiling {
		c.say(theme.Warning, locale.Say("! This session keeps its own mode, %s", now))
	}
	if offers := c.opts.OffersImport; offers != nil && offers() {
		c.say(theme.Faint, locale.Say("To bring your set-up from Claude Code or Codex, run: %s import", c.opts.Program))
	}
	c.composer.Restore(to.draft)
	first := c.enter(composer.Draft{Text: to.task}, event.NextStep)
	if to.pick {
		first = c.pickSession(c.toLaunched)
	}
	if c.next != nil { // The task was a command such as /resume.
		return c.switchSession()
	}
	return tea.Batch(first, c.awaitUpdates(), c.schedule())
}

func (c *chat) update(msg tea.Msg) tea.Cmd {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		cmd = c.key(msg)
	case tea.PasteMsg:
		cmd = c.paste(msg)
	case composer.Submit:
		cmd = c.submit(event.NextStep)
	case composer.Notice:
		c.say(theme.Warning, "! "+string(msg))
	case dialog.Held:
		c.dialogs.Release(msg)
	case then:
		cmd = msg()
	case tea.WindowSizeMsg:
		c.resize(msg.Width, msg.Height)
	case tea.FocusMsg, tea.BlurMsg:
		_, c.attention.away = msg.(tea.BlurMsg)
	case arrived:
		if msg.updates == c.updates { // It may be the last session's.
			c.catchUp()
			cmd = c.awaitUpdates()
		}
	case tick:
		c.ticking = false
		c.refresh()
	default:
		cmd = c.composer.Update(msg)
	}
	return tea.Batch(cmd, c.schedule())
}

// schedule starts whatever the new state calls for. No timer runs while idle.
func (c *chat) schedule() tea.Cmd {
	cmd := c.attention.update(c.phase(), c.opts.Preferences.Notifications)
	clock, unfocused := c.activity.busy() && c.opts.Preferences.Animation, c.dialogs.Showing() && !c.dialogs.Answering()
	if c.ticking || !clock && !unfocused {
		return cmd
	}
	c.ticking = true
	return tea.Batch(cmd, tea.Tick(tickTime, func(time.Time) tea.Msg { return tick{} }))
}

func (c *chat) resize(width, height int) {
	c.width, c.height = width, height
	c.transcript.Width = width
	c.dialogs.SetHeight(height - 3)
	c.composer.SetSize(width, max(height*2/3, 1))
	if c.pager != nil {
		c.pager.SetSize(width, height)
	}
	c.refresh()
}

func (c *chat) settingsNow() core.Settings { return c.session.Snapshot().Settings }

// say adds the chat's own words to the transcript.
func (c *chat) say(style theme.Style, words string) {
	c.transcript.Note(theme.Wrap(style.Render(words), c.width)...)
}

// fail shows an error, if there is one.
func (c *chat) fail(err error) tea.Cmd {
	if err != nil {
		c.say(theme.Bad, "! "+locale.Error(err))
	}
	return nil
}
