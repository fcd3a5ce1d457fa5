package exec

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
	"github.com/muesli/termenv"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
)

// progress shows a person at a terminal a line for each finished call, and
// under them one that says what is happening now. A nil progress shows nothing.
type progress struct {
	terminal *os.File
	out      *termenv.Output
	began    time.Time

	mu       sync.Mutex
	step     int
	activity string      // empty when there is no live line
	clock    *time.Timer // redraws the live line's elapsed time
}

func newProgress(terminal *os.File) *progress {
	return &progress{terminal: terminal, out: termenv.NewOutput(terminal), began: time.Now()}
}

func (p *progress) show(u view.Update) {
	if p == nil {
		return
	}
	title := func() string { return u.Call.View().Title() }
	if u.From != nil {
		if _, ok := u.Data.(event.ToolStarted); ok {
			p.aside(func() { p.activity = u.From.Label + ": " + title() })
		}
		return
	}
	switch d := u.Data.(type) {
	case event.StepStart:
		p.aside(func() { p.step, p.activity = d.Step, "waiting for the model" })
	case event.AssistantChunk:
		if start, ok := d.Chunk.(event.BlockStart); ok {
			activity := "writing"
			if start.BlockType == (event.Reasoning{}).BlockType() {
				activity = "thinking"
			}
			p.aside(func() { p.activity = activity })
		}
	case event.CompactionStart:
		p.aside(func() { p.activity = "summarising the conversation" })
	case event.ToolStarted:
		p.aside(func() { p.activity = title() })
	case event.ToolFinished:
		mark, colour, detail := "✓", termenv.ANSIGreen, ""
		if problem := d.Problem(); problem != "" {
			mark, colour, detail = "✗", termenv.ANSIRed, " · "+problem
		}
		p.aside(func() { p.print(mark, colour, title()+detail) })
	case event.Retry:
		wait := (time.Duration(d.DelayMs) * time.Millisecond).Round(100 * time.Millisecond)
		p.aside(func() { p.print("!", termenv.ANSIYellow, fmt.Sprintf("retrying in %s · %s", wait, d.Failure.Message)) })
	}
}

// aside takes the live line away while f prints, or changes what it says.
func (p *progress) aside(f func()) {
	if p == nil {
		f()
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.clock != nil {
		p.clock.Stop()
		p.clock = nil
		fmt.Fprint(p.out, "\r", ansi.EraseLineRight)
	}
	f()
	if p.activity != "" && os.Getenv("TERM") != "dumb" {
		elapsed := time.Since(p.began)
		fmt.Fprint(p.out, p.out.String(p.fit(fmt.Sprintf("%s · step %d · %s", elapsed.Truncate(time.Second), p.step, p.activity), 1)).Faint())
		p.clock = time.AfterFunc(time.Second-elapsed%time.Second, func() { p.aside(func() {}) })
	}
}

func (p *progress) print(mark string, colour termenv.Color, line string) {
	fmt.Fprintln(p.out, p.out.String(mark).Foreground(p.out.Convert(colour)), p.fit(line, 3))
}

// fit makes text one harmless line that leaves some columns free.
func (p *progress) fit(line string, spare int) string {
	const longest = 1000
	width, _, _ := term.GetSize(p.terminal.Fd())
	return ansi.Truncate(text.Printable(text.Brief(line, longest)), cmp.Or(width, 80)-spare, "…")
}

func (p *progress) stop() {
	if p != nil {
		p.aside(func() { p.activity = "" })
	}
}

// summarise ends the run with what it used, and how to go on.
func (p *progress) summarise(session *core.Session, program string) {
	if p == nil {
		return
	}
	now := session.Snapshot()
	meter := now.Spending.Run
	used := meter.Usage
	fields := []string{time.Since(p.began).Round(100 * time.Millisecond).String(), fmt.Sprintf("%d tokens in, %d out", used.Prompt(), used.Output)}
	fmt.Fprintln(p.out, p.out.String(strings.Join(append(fields, meter.Summary("cache")...), " · ")).Faint())
	if !now.Ephemeral {
		hint := fmt.Sprintf(`To continue: %s exec resume %s "..."`, program, session.ID())
		fmt.Fprintln(p.out, p.out.String(text.Printable(hint)).Faint())
	}
}
