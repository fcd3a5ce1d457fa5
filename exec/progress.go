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
	"github.com/deepseek/deepseek/core/llm"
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

// show is given, with the start or end of a call, its start.
func (p *progress) show(agent *core.Agent, ev event.Event, call event.ToolStarted) {
	if p == nil || ev.Replaces != nil {
		return
	}
	title := func() string { return agent.Describe(call.Name, call.Arguments).Title() }
	switch d := ev.Data.(type) {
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
	case event.Child:
		if start, ok := d.Event.Data.(event.ToolStarted); ok {
			start = start.AsRun()
			p.aside(func() { p.activity = d.Label + ": " + agent.Describe(start.Name, start.Arguments).Title() })
		}
	case event.ToolStarted:
		p.aside(func() { p.activity = title() })
	case event.ToolFinished:
		mark, colour, detail := "✓", termenv.ANSIGreen, ""
		if trouble := d.Problem(); trouble != "" {
			mark, colour, detail = "✗", termenv.ANSIRed, " · "+trouble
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
func (p *progress) summarise(agent *core.Agent, meter *llm.Meter, program string) {
	if p == nil {
		return
	}
	used := meter.Usage
	fields := []string{time.Since(p.began).Round(100 * time.Millisecond).String(), fmt.Sprintf("%d tokens in, %d out", used.Prompt(), used.Output)}
	fmt.Fprintln(p.out, p.out.String(strings.Join(append(fields, meter.Summary("cache")...), " · ")).Faint())
	if agent.LogPath() != "" {
		fmt.Fprintln(p.out, p.out.String(text.Printable(fmt.Sprintf(`To continue: %s exec resume %s "..."`, program, agent.ID()))).Faint())
	}
}
