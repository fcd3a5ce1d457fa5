package rows

import (
	"go.yaml.in/yaml/v3"

	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/permit/rule"
	"github.com/deepseek/deepseek/core/sandbox/proxy"
	"github.com/deepseek/deepseek/profiles/config"
)

// permissionsName is the directory, in the home, of what the user has saved for each project.
const permissionsName = "permissions"

// withLists configures a row that has, besides its other keys, lists of hosts or rules. Each item keeps the
// place where it was written. Those of the settings add to a patch's, and cannot take one away.
func (b *builder) withLists(configure reader, others keys, lists ...string) error {
	items := make([][]value, len(lists))
	for i, list := range lists {
		others[list] = each(func() target { return config.Appended(&items[i], value{}) })
	}
	if err := configure(others); err != nil {
		return err
	}
	for i, list := range lists {
		for _, item := range items[i] {
			item.Key = "permission." + list
			if err := b.addItem(list, item); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *builder) addItem(list string, item value) error {
	if item.Kind == yaml.MappingNode {
		return item.Errorf("an item that holds a colon and a space needs quotes around it")
	}
	var written string
	if err := b.decoder().Decode(item, &written); err != nil {
		return err
	}
	rules, origin := &b.Engine.Rules, rule.Origin{File: item.File, Line: item.Line}
	if list == "hosts" {
		host, err := proxy.Parse(written)
		if err != nil {
			return item.Errorf("%w", err)
		}
		b.Engine.Sandbox.Hosts = append(b.Engine.Sandbox.Hosts, host)
		rules.Hosts = append(rules.Hosts, permit.GrantedHost{Host: host, Origin: origin.String()})
		return nil
	}
	r, err := rule.Parse(rule.Effect(list), written, origin)
	if err != nil {
		return item.Errorf("%w", err)
	}
	rules.Rules = append(rules.Rules, r)
	return nil
}

// keepRules gives the engine its place for each project's rules, and refuses to leave the settings' unread.
func (b *builder) keepRules() error {
	if b.present["permission-presets"] {
		b.Engine.Rules.Store = b.Home.Path(permissionsName)
		return nil
	}
	for _, effect := range []rule.Effect{rule.Deny, rule.Ask} {
		if list := b.setting("permission", string(effect)); list.Node != nil && len(list.Content) > 0 {
			return list.Errorf("these rules would have no effect, as the profile lacks the row \"permission\"; enable it")
		}
	}
	return nil
}
