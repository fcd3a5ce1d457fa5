package project

import (
	"path/filepath"
	"strings"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/permit/rule"
	"github.com/deepseek/deepseek/profiles/config"
)

// readOurSettings reads a settings.yaml, of which a project may set only part of one section.
func (f *file) readOurSettings(content string) error {
	document, err := config.Parse(filepath.Base(f.Path), content)
	if err != nil {
		return err
	}
	return config.Decode(document, config.Named(func(section string) config.Target {
		switch {
		case section == "permission":
			return config.Named(f.permissionKey)
		case text.Resembles(section, "permission"):
			f.refuse(section, `it is not a section; write "permission"`)
		case section == "hooks":
			f.refuse(section, "a project's hooks are read from .claude/settings.json")
		case strings.HasPrefix(section, "llm-") || listed("agent-default-model web-search-deepseek", section):
			f.omit(section, noEndpoint)
		default:
			f.omit(section, `a project may set only the section "permission"`)
		}
		return config.Unused
	}))
}

func (f *file) permissionKey(key string) config.Target {
	switch key {
	case "deny", "ask", "allow":
		return eachText(func(written string) { f.addRule(rule.Effect(key), written) })
	case "hosts":
		return eachText(f.addHost)
	case "defaultPreset":
		return textTarget(f.readPreset)
	case "network":
		f.omit("permission.network", "a project must name its hosts")
	default:
		f.refuse("permission."+key, "a project may set only deny, ask, allow, hosts and defaultPreset")
	}
	return config.Unused
}

func (f *file) readPreset(name string) {
	switch name {
	case core.ModeRead, core.ModeAskEdits:
		f.Mode = name
	case core.ModeWrite: // That is the default.
	default:
		f.refuse("permission.defaultPreset", noWideMode+": read-only or ask-edits")
	}
}

// A textTarget is a [config.Target] that is given a single value.
type textTarget func(string)

func (t textTarget) UnmarshalText(written []byte) error {
	t(string(written))
	return nil
}

func eachText(use func(string)) config.Each {
	return func() config.Target { return textTarget(use) }
}
