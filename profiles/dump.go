package profiles

import (
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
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

func dump(rows []*row) *yaml.Node {
	list, previous := &yaml.Node{Kind: yaml.SequenceNode}, ""
	for _, r := range rows {
		item := &yaml.Node{Kind: yaml.MappingNode}
		source := "from " + strings.Join(slices.Compact(append([]string{r.origin.file}, r.patched...)), ", patched by ")
		if source != previous {
			item.HeadComment, previous = source, source
		}
		add := func(key string, node *yaml.Node) {
			if node != nil && (node.Kind != yaml.ScalarNode || node.Value != "") {
				item.Content = append(item.Content, scalar(key), node)
			}
		}
		add("id", scalar(r.id))
		add("name", scalar(r.name))
		add("disabled", r.disabled.Node)
		add("config", r.config.Node)
		if r.group {
			add("group", &yaml.Node{Kind: yaml.ScalarNode, Value: "true"})
			add("config", dump(r.children))
		}
		list.Content = append(list.Content, item)
	}
	return list
}

func scalar(s string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: s} }
