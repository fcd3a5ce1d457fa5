package composer

import (
	"slices"
	"strings"
)

// An Argument is a word that may follow a command.
type Argument struct{ Word, Description string }

// maxArgumentLine is the longest draft whose arguments are completed. Beyond it, they are prose.
const maxArgumentLine = 200

// takesArguments reports whether the caret is at the end of a command's one line.
func (c *Composer) takesArguments() bool {
	line := c.editor.Value()
	return c.options.Commands != nil && len(line) <= maxArgumentLine && line == c.editor.Before() &&
		strings.HasPrefix(line, "/") && !strings.Contains(line, "\n")
}

// matchArguments lists the words that the draft's command could take in place of the last:
// the exact match, then those that start with it. Many commands take prose too, so none is fuzzy.
func (c *Composer) matchArguments(word string) []choice {
	words := strings.Fields(strings.TrimSuffix(c.editor.Value(), word))
	if len(words) == 0 {
		return nil
	}
	name := words[0][1:]
	items := c.options.Commands()
	at := slices.IndexFunc(items, func(item Item) bool { return item.Name == name || slices.Contains(item.Aliases, name) })
	if at < 0 || items[at].Complete == nil {
		return nil
	}
	var exact, prefixed []choice
	for _, argument := range items[at].Complete(words[1:]) {
		offer := choice{label: argument.Word, detail: argument.Description, completion: clean(argument.Word + " ")}
		switch {
		case argument.Word == word:
			offer.exact = true
			exact = append(exact, offer)
		case strings.HasPrefix(argument.Word, word):
			prefixed = append(prefixed, offer)
		}
	}
	return append(exact, prefixed...)
}

// unbidden reports whether the menu only shows what could come next. The user has
// neither begun a word nor moved to one, so Enter still sends the command as it stands.
func (m *menu) unbidden() bool { return m.kind == argumentMenu && m.word == "" && !m.moved }
