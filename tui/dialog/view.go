package dialog

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/text"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/theme"
	"github.com/deepseek/deepseek/tui/transcript"
)

// View returns the dialog's lines, and the caret's place if it has the caret.
// It is the first of some that are pending. Rather than be too high, it cuts its lines short.
func (d *Dialog) View(width, height int, active bool, pending int) ([]string, *tea.Cursor) {
	lines, caret := d.lines(width, active, pending, theme.Hang)
	if len(lines) > height {
		lines, caret = d.lines(width, active, pending, func(prefix, styled string, width int) []string {
			return []string{theme.Clip(prefix+strings.ReplaceAll(styled, "\n", " "), width)}
		})
	}
	if len(lines) > height {
		lines = lines[:len(lines)-1] // The hint.
	}
	return lines, caret
}

func (d *Dialog) lines(width int, active bool, pending int, fit func(prefix, styled string, width int) []string) (lines []string, caret *tea.Cursor) {
	p := d.pages[d.at]
	title := theme.Strong.Render(p.title)
	if pending > 1 {
		title += theme.Faint.Render("  " + locale.Say("1 of %d", pending))
	}
	if len(d.pages) > 1 {
		lines = []string{theme.Clip("  "+d.tabs(), width)}
	}
	lines = append(lines, fit(theme.Warning.Render("? "), title, width)...)
	for i, option := range p.options {
		mark, style, box := "  ", theme.Plain, ""
		if active && p.cursor == i+1 {
			mark, style = "› ", theme.Strong
		}
		if p.multi && i < len(p.options)-1 {
			box = "[ ] "
			if slices.Contains(p.Options, i) {
				box = "[x] "
			}
		}
		lines = append(lines, fit(theme.Accent.Render(fmt.Sprint(mark, i+1, " ", box)), style.Render(option), width)...)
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
	return append(lines, theme.Clip(theme.Faint.Render("  "+d.hint(active)), width)), caret
}

func (d *Dialog) tabs() string {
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

func (d *Dialog) hint(active bool) string {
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

// Record returns what was decided, in words, unless the call's result will say it.
func (d *Dialog) Record(width int) (lines []string) {
	if !d.approval && d.plan == "" && d.at >= 0 {
		return nil
	}
	for _, p := range d.pages {
		var said []string
		for _, i := range p.Options {
			said = append(said, p.options[i])
		}
		if p.Words != "" {
			said = append(said, p.Words)
		}
		if d.at < 0 || said == nil {
			said = []string{locale.Say("Declined")}
		} else if d.approval && p.Words != "" {
			said = []string{locale.Say("Declined: %s", p.Words)}
		}
		lines = append(lines, transcript.Decision(p.title, said, width)...)
	}
	return lines
}
