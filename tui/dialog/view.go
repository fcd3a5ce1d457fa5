package dialog

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
	"github.com/deepseek/deepseek/tui/transcript"
)

// maxNumbered is the last option that one key can choose.
const maxNumbered = 9

// A fitter puts styled text to the right of a prefix, as [theme.Hang] does.
type fitter func(prefix, styled string, width int) []string

func oneLine(prefix, styled string, width int) []string {
	return []string{theme.Clip(prefix+strings.ReplaceAll(styled, "\n", " "), width)}
}

// view draws the dialog as the first of some that are pending. Rather than be
// too high, it cuts its lines short, then drops its hint, and then scrolls.
func (d *dialog) view(width, height int, active bool, pending int) ([]string, *tea.Cursor) {
	p := d.pages[d.at]
	var head, body []string
	var caret *tea.Cursor
	for _, fit := range []fitter{theme.Hang, oneLine} {
		head = p.question(width, pending, fit)
		if len(d.pages) > 1 {
			head = slices.Insert(head, 0, theme.Clip("  "+d.tabs(), width))
		}
		if body, caret = p.answers(width, active, fit); len(head)+len(body) < height {
			body = append(body, theme.Clip(theme.Faint.Render("  "+d.hint(active)), width))
			break
		}
	}
	rows, last := max(height-len(head), 1), p.cursor
	if caret != nil {
		last = caret.Y + 1
	}
	top := max(last-rows, 0)
	lines := append(head, body[top:min(top+rows, len(body))]...)
	if caret != nil {
		caret.Y += len(head) - top
	} else if active { // The chat must know where it is when the window narrows.
		caret = tea.NewCursor(0, len(lines)-1)
	}
	return lines, caret
}

// overflow returns, whole, each of the model's questions that view may have to cut short.
func (d *dialog) overflow(width, height int) (lines []string) {
	const around = 3 // the tabs, the hint and the draft
	for _, p := range d.pages {
		answers, _ := p.answers(width, false, theme.Hang)
		if whole := append(p.question(width, 1, theme.Hang), answers...); !d.approval && len(whole)+around > height {
			lines = append(lines, whole...)
		}
	}
	return lines
}

func (p *page) question(width, pending int, fit fitter) []string {
	title := theme.Strong.Render(p.title)
	if pending > 1 {
		title += theme.Faint.Render("  " + locale.Say("1 of %d", pending))
	}
	return fit(theme.Warning.Render("? "), title, width)
}

func (p *page) answers(width int, active bool, fit fitter) (lines []string, caret *tea.Cursor) {
	for i, option := range p.options {
		mark, style, number, box := "  ", theme.Plain, strconv.Itoa(i+1), ""
		if active && p.cursor == i+1 {
			mark, style = "› ", theme.Strong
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
		lines = append(lines, fit(theme.Accent.Render(mark+number+" "+box), style.Render(option), width)...)
	}
	if active && p.writing() {
		const indent, rows = "    ", 5
		p.field.SetWidth(width - len(indent))
		field, x, y := p.field.View(rows)
		caret = tea.NewCursor(len(indent)+x, len(lines)+y)
		for _, line := range field {
			lines = append(lines, strings.TrimRight(indent+line, " "))
		}
	}
	return lines, caret
}

func (d *dialog) tabs() string {
	tabs := make([]string, len(d.pages))
	for i, p := range d.pages {
		name := text.Brief(cmp.Or(p.header, strconv.Itoa(i+1)), 24)
		tabs[i] = theme.Faint.Render(name)
		if i == d.at {
			tabs[i] = theme.Strong.Render("[" + name + "]")
		} else if p.made() {
			tabs[i] += theme.Good.Render(" ✓")
		}
	}
	return strings.Join(tabs, "  ")
}

func (d *dialog) hint(active bool) string {
	hint := locale.Say("press a number")
	switch p := d.pages[d.at]; {
	case !active:
		return locale.Say("tab to answer")
	case p.writing():
		hint = locale.Say("enter sends")
	case p.multi:
		hint = locale.Say("numbers tick · enter sends")
	}
	if d.at > 0 {
		hint += " · " + locale.Say("← back")
	}
	return hint + " · " + locale.Say("esc declines")
}

// record returns what was decided, in words, unless the call's result will say it.
func (d *dialog) record(width int) (lines []string) {
	if !d.approval && d.plan == "" && d.at >= 0 {
		return nil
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
		lines = append(lines, transcript.Decision(p.title, said, width)...)
	}
	return lines
}
