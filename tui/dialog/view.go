package dialog

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
)

// maxNumbered is the last option that one key can choose.
const maxNumbered = 9

// A fitter puts styled text to the right of a prefix, as [theme.Hang] does.
type fitter func(prefix, styled string, width int) []string

func oneLine(prefix, styled string, width int) []string {
	return []string{theme.Clip(prefix+strings.ReplaceAll(styled, "\n", " "), width)}
}

// A layout is one way to draw a dialog.
type layout struct {
	fit     fitter
	airy    bool // blank rows part its sections
	subject bool // it holds what it asks about
}

// layouts are the ways to try, from the best to the lowest.
var layouts = []layout{
	{fit: theme.Hang, subject: true, airy: true},
	{fit: theme.Hang, subject: true},
	{fit: theme.Hang, airy: true},
	{fit: theme.Hang},
	{fit: oneLine},
}

// A standing is what a dialog's look depends on, besides its own state.
type standing struct {
	width, height int
	active        bool // it has the keys
	pending       int  // how many dialogs there are, with this one
}

// view draws the dialog as a panel. Rather than be too high, it closes up, leaves its
// subject to the transcript, cuts its lines short, drops its hint, and then scrolls.
func (d *dialog) view(s standing) ([]string, *tea.Cursor) {
	p, width := d.pages[d.at], s.width-theme.PanelInset
	var head, body []string
	var caret *tea.Cursor
	for _, l := range layouts {
		if l.subject && d.spilled {
			continue
		}
		var air []string
		if l.airy {
			air = []string{""}
		}
		head = slices.Concat(air, d.heading(width, s.pending, l.fit), air)
		if subject := p.subject(width); l.subject && len(subject) > 0 {
			head = slices.Concat(head, subject, air)
		}
		body, caret = p.answers(width, s.active, l.fit)
		hint := theme.Clip(theme.Faint.Render(d.hint(s.active)), width)
		if foot := slices.Concat(air, []string{hint}, air); len(head)+len(body)+len(foot) <= s.height {
			if caret == nil && s.active { // The chat must know where it is when the window narrows.
				caret = tea.NewCursor(min(ansi.StringWidth(hint)+1, width-1), len(body)+len(air))
			}
			body = append(body, foot...)
			break
		}
	}
	rows, last := max(s.height-len(head), 1), p.cursor
	if caret != nil {
		last = caret.Y + 1
	}
	top := max(last-rows, 0)
	lines := append(head, body[top:min(top+rows, len(body))]...)
	if caret != nil {
		caret = tea.NewCursor(caret.X+theme.PanelInset, caret.Y+len(head)-top)
	} else if s.active {
		caret = tea.NewCursor(0, len(lines)-1)
	}
	bar := theme.Accent
	if d.approval {
		bar = theme.Warning
	}
	return theme.Panel(bar, lines), caret
}

// overflow returns, whole, what view may have to leave out or cut short. Once it has returned any, it returns no more.
func (d *dialog) overflow(width, height int) (lines []string) {
	const around = 2 + draftRows // with the tabs and the hint
	width -= theme.PanelInset
	if d.spilled {
		return nil
	}
	for _, p := range d.pages {
		question, subject := p.question(width, 1, theme.Hang), p.subject(width)
		answers, _ := p.answers(width, false, theme.Hang)
		switch size := len(question) + len(answers) + around; {
		case size > height && !d.approval:
			lines = slices.Concat(lines, question, subject, answers)
		case size+len(subject) > height:
			lines = append(lines, subject...)
		}
	}
	d.spilled = len(lines) > 0
	return theme.Panel(theme.Rule, lines)
}

func (d *dialog) heading(width, pending int, fit fitter) []string {
	lines := d.pages[d.at].question(width, pending, fit)
	if len(d.pages) > 1 {
		lines = slices.Insert(lines, 0, theme.Clip(d.tabs(), width))
	}
	return lines
}

func (p *page) question(width, pending int, fit fitter) []string {
	title := theme.Strong.Render(p.title)
	if pending > 1 {
		title += theme.Muted.Render("  " + locale.Say("1 of %d", pending))
	}
	return fit("", title, width)
}

// subject returns what a page asks about. It is drawn once for each width, as it may be a long diff.
func (p *page) subject(width int) []string {
	if p.about != nil && p.drawnWidth != width {
		p.drawn, p.drawnWidth = p.about(width), width
	}
	return p.drawn
}

func (p *page) answers(width int, active bool, fit fitter) (lines []string, caret *tea.Cursor) {
	for i, option := range p.options {
		selected := active && p.cursor == i+1
		mark, style, number, box := "  ", theme.Plain, strconv.Itoa(i+1), ""
		if selected {
			mark, style = "› ", theme.Accent|theme.Strong
		}
		if i >= maxNumbered {
			number = "↓"
		}
		if p.multi && i < len(p.options)-1 {
			box = "[ ] "
			if slices.Contains(p.picked, i) {
				box = "[x] "
			}
		}
		for _, line := range fit(theme.Accent.Render(mark+number+" "+box), style.Render(option), width) {
			if selected {
				line = theme.Selected.Row(line)
			}
			lines = append(lines, line)
		}
	}
	if active && p.writing() {
		const indent, rows = "    ", 5
		p.field.SetWidth(width - len(indent))
		field, x, y := p.field.View(rows)
		caret = tea.NewCursor(len(indent)+x, len(lines)+y)
		for _, line := range field {
			lines = append(lines, indent+line)
		}
	}
	return lines, caret
}

func (d *dialog) tabs() string {
	tabs := make([]string, len(d.pages))
	for i, p := range d.pages {
		name := text.Brief(cmp.Or(p.header, strconv.Itoa(i+1)), 24)
		tabs[i] = theme.Muted.Render(name)
		if i == d.at {
			tabs[i] = theme.Accent.Render("[" + name + "]")
		} else if p.made() {
			tabs[i] += theme.Good.Render(" ✓")
		}
	}
	return strings.Join(tabs, "  ")
}

func (d *dialog) hint(active bool) string {
	hint := locale.Say("press a number, or ↓ and enter")
	switch p := d.pages[d.at]; {
	case !active:
		return locale.Say("tab to answer")
	case p.writing():
		hint = locale.Say("enter sends")
	case p.multi:
		hint = locale.Say("numbers tick · enter sends")
	case p.cursor > 0:
		hint = locale.Say("enter chooses")
	}
	if d.plan != "" && !d.pages[d.at].writing() {
		hint += " · " + locale.Say("{ctrl+g} edits it")
	}
	if d.at > 0 {
		hint += " · " + locale.Say("← back")
	}
	return hint + " · " + locale.Say("esc declines")
}

// record tells what was decided, unless the call's result will.
func (d *dialog) record(tell func(question string, answers []string)) {
	if !d.approval && d.plan == "" && d.at >= 0 {
		return
	}
	for _, p := range d.pages {
		var said []string
		for _, i := range p.picked {
			said = append(said, p.options[i])
		}
		if p.words != "" {
			said = append(said, p.words)
		}
		if d.at < 0 || said == nil {
			said = []string{locale.Say("Declined")}
		} else if d.approval && p.words != "" {
			said = []string{locale.Say("Declined: %s", p.words)}
		}
		tell(p.title, said)
	}
}
