package profiles

import (
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/deepseek/deepseek/profiles/config"
	"github.com/deepseek/deepseek/profiles/rows"
)

// Dump writes the rows as YAML, with where each came from, and !!js as written.
func (p *Profile) Dump(w io.Writer) error {
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	if err := encoder.Encode(dump(p.rows)); err != nil {
		return err
	}
	return encoder.Close()
}

func dump(all rows.List) *yaml.Node {
	list, previous := &yaml.Node{Kind: yaml.SequenceNode}, ""
	for _, r := range all {
		item := &yaml.Node{Kind: yaml.MappingNode}
		source := "from " + strings.Join(slices.Compact(append([]string{r.Origin.File}, r.Patched...)), ", patched by ")
		if source != previous {
			item.HeadComment, previous = source, source
		}
		add := func(key string, node *yaml.Node) {
			if node != nil && (node.Kind != yaml.ScalarNode || node.Value != "") {
				item.Content = append(item.Content, config.Scalar(key), node)
			}
		}
		add("id", config.Scalar(r.ID))
		add("name", config.Scalar(r.Name))
		add("disabled", r.Disabled.Node)
		add("config", r.Config.Node)
		if r.Group {
			add("group", &yaml.Node{Kind: yaml.ScalarNode, Value: "true"})
			add("config", dump(r.Children))
		}
		list.Content = append(list.Content, item)
	}
	return list
}
