package mcp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
)

const maxPromptBytes = 256 << 10

// commands are /mcp, and one for each prompt that is known so far.
func (g *group) commands() []core.Command {
	g.watch() // Whoever asks now wants to hear of those that come later.
	commands := []core.Command{{Name: "mcp", Description: "Show the state of each MCP server", Run: g.report}}
	members, _ := g.now()
	for _, m := range members {
		conn := m.known.Load()
		if conn == nil {
			continue
		}
		for _, prompt := range conn.prompts {
			name, _ := m.names(prompt.Name)
			about := cmp.Or(prompt.Description, prompt.Title, prompt.Name)
			commands = append(commands, core.Command{
				Name: name, Usage: usageOf(prompt), Description: text.Printable(text.Brief(about, 200)),
				Expand: func(ctx context.Context, args string) (string, error) { return m.expand(ctx, name, args) },
			})
		}
	}
	return append(commands, core.Command{Name: namePrefix, Prefix: true, Expand: g.expandLate})
}

// expandLate expands a prompt that was typed before its server was ready.
func (g *group) expandLate(ctx context.Context, line string) (string, error) {
	name, args := core.CutWord(line[1:])
	for _, m := range slices.Backward(g.adopt()) {
		if _, its := m.cutPrefix(name); its {
			return m.expand(ctx, name, args)
		}
	}
	return "", fmt.Errorf("no MCP server has the prompt /%s; /mcp lists the servers", name)
}

// expand returns the text of the prompt that a command stands for.
func (c *client) expand(ctx context.Context, command, args string) (string, error) {
	conn, err := c.reach(ctx)
	if err != nil {
		return "", err
	}
	var commands []string
	for _, prompt := range conn.prompts {
		name, _ := c.names(prompt.Name)
		commands = append(commands, "/"+name)
	}
	at := slices.Index(commands, "/"+command)
	if at < 0 {
		listed := text.Brief(cmp.Or(strings.Join(commands, ", "), "none"), 1000)
		return "", fmt.Errorf("there is no command /%s; the prompts of the MCP server %q are: %s", command, c.Name, listed)
	}
	prompt := conn.prompts[at]
	values := bind(prompt.Arguments, args)
	for _, argument := range prompt.Arguments {
		if argument.Required && values[argument.Name] == "" {
			return "", fmt.Errorf("%q is missing; write /%s %s", argument.Name, command, usageOf(prompt))
		}
	}
	get := func(ctx context.Context, conn *connection, meta sdk.Meta) (*sdk.GetPromptResult, error) {
		return conn.session.GetPrompt(ctx, &sdk.GetPromptParams{Meta: meta, Name: prompt.Name, Arguments: values})
	}
	answer, err := request[*sdk.GetPromptResult]{send: get}.to(ctx, c)
	if err != nil {
		return "", err
	}
	return c.promptText(answer.Messages)
}

func (c *client) promptText(messages []*sdk.PromptMessage) (string, error) {
	r := &reading{}
	r.say("The user's command stands for this prompt, from the MCP server %q:", c.Name)
	role := sdk.Role("user")
	for _, message := range slices.DeleteFunc(messages, func(m *sdk.PromptMessage) bool { return m == nil }) {
		if message.Role != role {
			role = message.Role
			r.say("[%s]", role)
		}
		r.add(message.Content)
	}
	whole := text.Valid(strings.Join(r.lines, "\n\n"))
	if len(whole) > maxPromptBytes {
		return "", fmt.Errorf("the prompt is larger than the limit of %s, so it was not sent", text.Size(maxPromptBytes))
	}
	return whole, nil
}

func usageOf(prompt *sdk.Prompt) string {
	var words []string
	for _, argument := range prompt.Arguments {
		if argument.Required {
			words = append(words, "<"+argument.Name+">")
		} else {
			words = append(words, "["+argument.Name+"]")
		}
	}
	return text.Printable(text.Brief(strings.Join(words, " "), 200))
}

// bind gives each argument a word of what was typed: in order, or by name as in "city=Oslo".
// Quotes hold words together, and the last argument takes all that is left.
func bind(arguments []*sdk.PromptArgument, typed string) map[string]string {
	values := map[string]string{}
	for open := slices.Clone(arguments); typed != "" && len(open) > 0; {
		at := slices.IndexFunc(open, func(a *sdk.PromptArgument) bool { return strings.HasPrefix(typed, a.Name+"=") })
		if at >= 0 {
			typed = typed[len(open[at].Name+"="):]
		}
		at = max(at, 0)
		value, rest := cutValue(typed)
		if len(open) == 1 && rest != "" {
			value = typed
		}
		values[open[at].Name] = value
		open = slices.Delete(open, at, at+1)
		typed = rest
	}
	return values
}

func cutValue(typed string) (value, rest string) {
	if strings.IndexAny(typed, `"'`) == 0 {
		if value, rest, paired := strings.Cut(typed[1:], typed[:1]); paired {
			return value, strings.TrimSpace(rest)
		}
	}
	return core.CutWord(typed)
}
