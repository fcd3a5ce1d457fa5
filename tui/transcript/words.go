package transcript

import (
	"strings"

	"github.com/deepseek/deepseek/tui/markdown"
	"github.com/deepseek/deepseek/tui/theme"
)

// The blocks that are only words.
type (
	// A prompt is what the user sent.
	prompt string
	// A prompting is why a turn began, when the user did not begin it.
	prompting string
	// A document is Markdown.
	document string
	// A thought is the model's reasoning.
	thought string
	// A note is lines of the chat's own, already styled.
	note []string
	// A remark is plain words in one style, after any mark.
	remark struct {
		style       theme.Style
		mark, words string
	}
	// A decision is a question that the user has answered.
	decision struct {
		question string
		answers  []string
	}
)

func (p prompt) text() string    { return string(p) }
func (p prompting) text() string { return string(p) }
func (d document) text() string  { return strings.NewReplacer("**", "", "`", "").Replace(string(d)) }
func (t thought) text() string   { return string(t) }
func (n note) text() string      { return strings.Join(n, "\n") }
func (r remark) text() string    { return r.words }
func (d decision) text() string  { return d.question + strings.Join(d.answers, "; ") }

func (p prompt) draw(c canvas) []string {
	const shownLines = 50
	words := c.ends(theme.Strong.Render, string(p), shownLines)
	lines := theme.Hang(theme.Prompt(), words, c.width-theme.PanelInset)
	if !strings.HasPrefix(string(p), "/") { // A command is a smaller event than a prompt.
		lines = theme.Padded(lines)
	}
	return theme.Panel(theme.Accent, lines)
}

func (p prompting) draw(c canvas) []string {
	return theme.Hang(theme.Muted.Render("> "), (theme.Muted | theme.Italic).Render(string(p)), c.width)
}

func (d document) draw(c canvas) []string { return markdown.Render(string(d), c.width) }

func (t thought) draw(c canvas) []string {
	return theme.Hang(margin+theme.Faint.Render("~ "), (theme.Muted | theme.Italic).Render(string(t)), c.width)
}

func (n note) draw(canvas) []string { return n }

func (r remark) draw(c canvas) []string {
	style := r.style
	if style == theme.Warning { // Its mark is enough. Whole lines of that colour would outshout the answer.
		style = theme.Plain
	}
	return theme.Hang(r.style.Render(r.mark), style.Render(r.words), c.width)
}

func (d decision) draw(c canvas) []string {
	answers := strings.Join(d.answers, "; ")
	if answers == "" {
		answers = "—"
	}
	return c.row(theme.Warning.Render("?"), theme.Muted.Render(d.question+" → ")+theme.Plain.Render(answers), "")
}
