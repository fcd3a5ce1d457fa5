package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/google/uuid"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/text"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/bash"
	"github.com/deepseek/deepseek/tui/locale"
	"github.com/deepseek/deepseek/tui/pager"
	"github.com/deepseek/deepseek/tui/theme"
)

// runScript runs a script as the agent's commands are run, in the given mode.
// A non-zero keep replaces the limit on its output.
func (m *model) runScript(ctx context.Context, mode sandbox.Mode, script string, keep int, show func(tail string)) (tool.Result, error) {
	agents, ok := core.Find[*bash.Shell](m.agent)
	if !ok {
		return tool.Result{}, errors.New(locale.Say("This profile has no shell"))
	}
	shell := *agents
	shell.OutputBytes = cmp.Or(keep, shell.OutputBytes)
	return shell.Run(ctx, m.agent.Scope(sandbox.Policy{Mode: mode, Roots: []string{m.agent.Dir()}}), m.agent.Dir(), script, show)
}

// shell runs the user's own command, outside the sandbox. It is shown as the
// agent's are, and the model reads its output with the next prompt.
func (m *model) shell(script string) tea.Cmd {
	id, script := uuid.NewString(), strings.TrimSpace(script)
	show := func(data event.Data) {
		m.feed.add(event.Event{Seq: event.Unlogged, Time: time.Now().UnixMilli(), Data: data})
	}
	show(event.ToolStarted{CallID: id, Name: "bash", Arguments: string(llm.AppendJSON(nil, map[string]string{"command": script, "description": script}))})
	return m.errand(func(ctx context.Context) then {
		result, err := m.runScript(ctx, sandbox.FullAccess, script, 0, func(tail string) { show(event.Output{CallID: id, Tail: tail}) })
		if err == nil {
			notice := core.Reminder(fmt.Sprintf("The user ran this command:\n%s\n\nIt printed:\n%s", script, result.Content.Text()))
			for _, key := range m.engine.Sandbox.Keys() {
				notice = strings.ReplaceAll(notice, key, "****")
			}
			err = m.agent.Deliver(event.NextStep, event.NewContext("user-shell", notice), false)
		}
		if ctx.Err() != nil {
			result = tool.Text(locale.Say("Stopped"))
		} else if err != nil {
			result = tool.Text(err.Error())
		}
		show(event.ToolFinished{Meta: result.Meta, Message: event.NewResult(event.ToolResult{CallID: id, Content: result.Content, IsError: err != nil})})
		return func() tea.Cmd { return nil }
	})
}

// diffScript includes new files, and works before the first commit.
const diffScript = `git rev-parse --git-dir >/dev/null || exit
base=$(git rev-parse -q --verify HEAD || git hash-object -t tree /dev/null)
show() { git --no-optional-locks -c core.quotePath=false diff --no-color --no-ext-diff "$@"; }
show "$base" --
git ls-files -z --others --exclude-standard | while IFS= read -r -d '' file; do show --no-index -- /dev/null "$file"; done
exit 0`

// diff runs Git in the sandbox, as a repository's configuration can name programs.
func (m *model) diff(string) tea.Cmd {
	const longest = 8 << 20
	mode, asked := sandbox.ReadOnly, time.Now()
	if now, _ := m.agent.Permissions(); now.Mode == sandbox.FullAccess {
		mode = now.Mode // There may be no sandbox.
	}
	return m.errand(func(ctx context.Context) then {
		result, err := m.runScript(ctx, mode, diffScript, longest, func(string) {})
		patch := result.Content.Text()
		return func() tea.Cmd {
			switch {
			case err != nil:
				return m.fail(err)
			case result.Meta.Trouble != "":
				return m.fail(errors.New(locale.Say("/diff needs a Git repository: %s", text.Brief(patch, 200))))
			case !strings.Contains(patch, "\n"):
				m.say(theme.Plain, locale.Say("Nothing has changed since the last commit"))
			case m.dialogs.lastKey.After(asked): // The pager would take keys that are meant for the draft.
				m.transcript.Note(patchLines(patch, m.width)...)
			default:
				m.pager = pager.New(func(width int) []string { return patchLines(patch, width) }, m.width, m.height)
				m.pager.Key(tea.KeyPressMsg{Code: tea.KeyHome})
			}
			return nil
		}
	})
}

func patchLines(patch string, width int) (lines []string) {
	styles := map[byte]theme.Style{'+': theme.Good, '-': theme.Bad, '@': theme.Accent, 'd': theme.Strong, 'i': theme.Faint}
	for line := range strings.Lines(patch) {
		lines = append(lines, theme.Wrap(styles[line[0]].Render(strings.TrimRight(line, "\r\n")), width)...)
	}
	return lines
}
