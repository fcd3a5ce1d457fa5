package composer

import (
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/tui/composer/editor"
	"github.com/deepseek/deepseek/tui/locale"
)

const (
	maxPlainLines = 10
	maxPlainBytes = 2 << 10
	maxUnfolded   = 256 << 10 // beyond this, editing in place would slow the keys
)

func (c *Composer) paste(content string) tea.Cmd {
	content = clean(content)
	if c.search != nil {
		c.find(c.search.query+text.Brief(content, maxPlainBytes), c.search.at)
		return nil
	}
	if c.burst.held != nil {
		c.editor.Type(pasted(*c.burst.held))
	}
	c.burst, c.escaping = burst{}, false
	defer c.dismiss()
	if images := droppedImages(content); images != nil {
		for i, path := range images {
			images[i] = c.image(path)
		}
		c.editor.Insert(strings.Join(images, " "))
		return nil
	}
	if c.editor.Before() == "" {
		c.editor.Insert(defused(content))
	}
	switch start, again := c.editor.Follows(content); {
	case !again:
		c.editor.Insert(c.fold(content))
	case len(content) > maxUnfolded:
		return send(Notice(locale.Say("This paste is too long to unfold here; {ctrl+g} opens it in your editor")))
	default:
		c.editor.Replace(start, len(c.editor.Before()), content)
	}
	return nil
}

// defused returns what must go before a paste that begins the draft. Many a log starts like a shell command.
func defused(paste string) (prefix string) {
	if strings.HasPrefix(paste, ShellMark) {
		return " "
	}
	return ""
}

// clean makes text valid, with plain newlines: terminals paste them as CR.
func clean(content string) string {
	return text.Newlines(text.Valid(content))
}

// fold returns content, or a token for it if it is long.
func (c *Composer) fold(content string) string {
	lines := strings.Count(strings.TrimSuffix(content, "\n"), "\n") + 1
	switch {
	case lines <= maxPlainLines && len(content) <= maxPlainBytes:
		return content
	case lines == 1:
		return c.editor.Token(editor.Token{Label: locale.Say("[1 line, %s]", text.Size(len(content))), Text: content})
	}
	return c.editor.Token(editor.Token{Label: locale.Say("[%d lines]", lines), Text: content})
}

// image returns a token that attaches the file.
func (c *Composer) image(path string) string {
	label := locale.Say("[image %s]", text.Valid(filepath.Base(path)))
	return c.editor.Token(editor.Token{Label: label, Text: imageMark(path), File: path})
}

// Restore brings back a draft, on a line after anything written since.
func (c *Composer) Restore(draft Draft) {
	if draft.Text == "" {
		return
	}
	value, end := c.restore(draft), len(c.editor.Value())
	if end > 0 {
		value = "\n" + value
	}
	c.editor.Replace(end, end, value)
	c.dismiss()
}

// imageMark is what stands for an image in the text that the model reads.
func imageMark(path string) string { return "[image " + text.Valid(filepath.Base(path)) + "]" }

// restore turns a draft back into a value to edit. An image whose mark is gone is dropped.
func (c *Composer) restore(draft Draft) string {
	value := clean(draft.Text)
	for _, path := range draft.Images {
		value = strings.Replace(value, imageMark(path), c.image(path), 1)
	}
	if len(value) > maxUnfolded {
		// The long stretches fold; the images' tokens, which are not text, stay out of them.
		return editor.MapText(value, c.fold)
	}
	return value
}
