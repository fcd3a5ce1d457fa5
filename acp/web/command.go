package web

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/mention"
	"github.com/deepseek/deepseek/core/base/phrase"
)

// A command is one of the chat's that the page has a control for. The rest are the session's.
type command struct {
	names       string // its own, then its aliases
	description *phrase.Phrase
	run         func(*visit) (outcome, error)
	needs       needs
}

func ownCommands() []command {
	return []command{
		{"new clear", phrase.New("Start a new session"), (*visit).startBeside, owning},
		{"model", phrase.New("Choose the model, and how hard it thinks"), (*visit).models, 0},
		{"diff", phrase.New("Review what has changed"), (*visit).changes, 0},
		{"rewind restore", phrase.New("Go back to before a turn"), (*visit).points, owning},
		{"undo", phrase.New("Take back the last turn"), (*visit).preview, owning},
		{"status", phrase.New("Show the session, its cost and your balance"), (*visit).status, 0},
		{"context", phrase.New("Show what fills the model's window"), (*visit).window, 0},
		{"usage cost", phrase.New("Show tokens and cost by day, project and model"), (*visit).usage, 0},
		{"export", phrase.New("Save the conversation as Markdown"), (*visit).export, 0},
		{"fork", phrase.New("Continue in a copy of this session"), (*visit).fork, owning},
		{"delete", phrase.New("Delete this session"), (*visit).confirmDelete, owning},
		{"credentials login", phrase.New("Replace the saved API key"), (*visit).askForKey, owning},
		{"help", phrase.New("List the commands and keys"), (*visit).help, 0},
	}
}

func ownCommandNames() (names []string) {
	for _, own := range ownCommands() {
		names = append(names, strings.Fields(own.names)...)
	}
	return names
}

func ownCommand(name, args string) (command, bool) {
	for _, own := range ownCommands() {
		names := strings.Fields(own.names)
		if slices.Contains(names, name) {
			return own, names[0] != "rewind" || args == "" // With arguments, it is the session's.
		}
	}
	return command{}, false
}

func (v *visit) runOwn(own command, args string) (outcome, error) {
	name, _ := core.CutWord(own.names)
	switch {
	case own.needs&owning != 0 && v.app.sessions.opts.Guest:
		return outcome{}, errInTerminal
	case name == "model" && args != "":
		choice, err := core.ParseChoice(strings.Fields(args))
		if err != nil {
			return outcome{}, err
		}
		return v.change(core.Change{Model: choice})
	case name == "usage":
		return v.usageOver(args)
	case args != "" && name != "credentials": // A key that was typed there must not return to the draft.
		return outcome{}, phrase.Errorf("/%s takes nothing after it here.", name)
	}
	return own.run(v)
}

// A suggestion is an entry of the composer's menu.
type suggestion struct {
	Word               string // takes the place of the one before the caret
	Label, Usage, Note string
}

// menu lists the commands.
func (v *visit) menu() (all []suggestion) {
	add := func(name, usage, description string) {
		all = append(all, suggestion{"/" + name + " ", "/" + name, usage, description})
	}
	for _, own := range ownCommands() {
		if name, _ := core.CutWord(own.names); own.needs&owning == 0 || !v.app.sessions.opts.Guest {
			add(name, "", own.description.In(v.language))
		}
	}
	for _, one := range v.session.Commands() {
		if _, taken := ownCommand(one.Name, ""); taken {
			one.Name = one.Fallback
		}
		if one.Name != "" {
			add(one.Name, one.Usage, v.language.Text(one.Description))
		}
	}
	return all
}

func (v *visit) help() (outcome, error) { return v.dialog("help", v.menu()) }

// complete suggests how to finish the word before the caret. It is given the draft up to there.
func (v *visit) complete() (outcome, error) {
	before := v.text("before")
	start := strings.LastIndexAny(before, " \t\n") + 1
	word := before[start:]
	var found []suggestion
	switch {
	case strings.HasPrefix(word, "@"):
		for _, path := range mention.Best(v.Context(), v.conversation.files.paths(v.app.ctx, v.session.Dir()), word[1:]) {
			found = append(found, suggestion{Word: mention.Of(path), Label: path})
		}
	case strings.HasPrefix(word, "/") && start == 0:
		found = matching(v.menu(), word)
	case strings.HasPrefix(before, "/"):
		found = matching(v.arguments(before[:start]), word)
	}
	return v.region("menu", found)
}

// arguments lists what may follow the start of a command.
func (v *visit) arguments(given string) (all []suggestion) {
	command, _ := v.session.Command(core.Typed(given))
	if command.Complete == nil {
		return nil
	}
	for _, one := range command.Complete(strings.Fields(given)[1:]) {
		all = append(all, suggestion{Word: one.Word + " ", Label: one.Word, Note: v.language.Text(one.Description)})
	}
	return all
}

// matching keeps those that have a word's letters in order, and puts the closest first.
func matching(all []suggestion, word string) []suggestion {
	gaps := func(s suggestion) int {
		if s.Label == word {
			return 0
		}
		if spread := mention.Spread(strings.ToLower(s.Label), strings.ToLower(word)); spread >= 0 {
			return spread + 1
		}
		return -1
	}
	all = slices.DeleteFunc(all, func(s suggestion) bool { return gaps(s) < 0 })
	slices.SortStableFunc(all, func(a, b suggestion) int { return cmp.Compare(gaps(a), gaps(b)) })
	return all
}

// A fileIndex keeps a directory's paths for as long as it takes to type one.
type fileIndex struct {
	mu   sync.Mutex
	all  []string
	made time.Time
}

func (x *fileIndex) paths(ctx context.Context, dir string) []string {
	const life = 5 * time.Second
	x.mu.Lock()
	defer x.mu.Unlock()
	if time.Since(x.made) > life {
		x.all = mention.Index(ctx, dir)
		x.made = time.Now()
	}
	return x.all
}
