package rows

import (
	"errors"

	"github.com/deepseek/deepseek/core/base/preferences"
	"github.com/deepseek/deepseek/core/llm/scripted"
)

const terminalSection, historyName = "terminal", "history.jsonl"

func terminalApp(b *builder, configure reader) error {
	p, languages := preferences.Default(), oneOf{}
	for _, language := range []string{"auto", "en", "zh"} {
		languages[language] = func() { p.Language = language }
	}
	p.History, b.Preferences = b.Home.Path(historyName), p
	p.Save = func(key string, value any) error {
		path, err := b.saveSetting(value, terminalSection, key)
		if err == nil {
			p.Sources[key] = path
		}
		return err
	}
	p.SaveModel = b.saveModel
	b.Engine.Sandbox.Ports = true
	settable := keys{
		"language": languages, "vim": &p.Vim, "notifications": &p.Notifications, "animation": &p.Animation,
		"keys": named(func(action string) target {
			p.Keys[action] = new(string)
			return p.Keys[action]
		}),
	}
	for key := range settable {
		if set := b.setting(terminalSection, key); set.Node != nil {
			p.Sources[key] = set.File
		}
	}
	return configure(settable)
}

func (b *builder) saveModel(provider, model, effort string) error {
	if provider == scripted.Name {
		return errors.New("a scripted model comes from a patch, and cannot be the default")
	}
	choice := map[string]any{"provider": provider, "model": model, "reasoningEffort": nil}
	if effort != "" {
		choice["reasoningEffort"] = effort
	}
	_, err := b.saveSetting(choice, "agent-default-model")
	return err
}
