package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/core/base/text"
)

// Save sets a value, or a map of them, in a YAML file of the user's, and keeps the
// rest with its comments. A new file starts from blank, and is the owner's alone.
func Save(path, blank string, value any, keys ...string) (err error) {
	if path == "" {
		return errors.New("this profile has no file to save that in")
	}
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot save to %s: %w", path, text.Cause(err))
		}
	}()
	if err := atomicfile.Ensure(path, []byte(blank)); err != nil {
		return err
	}
	content, readErr := text.ReadFile(path, MaxFileSize)
	var document yaml.Node
	if err := cmp.Or(readErr, text.Intact(content), yaml.Unmarshal([]byte(content), &document)); err != nil {
		return err
	}
	var out bytes.Buffer
	if document.Kind == 0 { // It holds at most comments, which YAML drops.
		out.WriteString(content + "\n")
		document = yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{}}}
	}
	for _, key := range slices.Backward(keys) {
		value = map[string]any{key: value}
	}
	if err := assign(document.Content[0], value); err != nil {
		return err
	}
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := cmp.Or(encoder.Encode(&document), encoder.Close()); err != nil {
		return err
	}
	return atomicfile.Save(path, bytes.TrimLeft(out.Bytes(), "\n"))
}

// assign sets a node to a value, or its members to those of a map.
func assign(node *yaml.Node, value any) error {
	members, isMap := value.(map[string]any)
	if !isMap {
		defer func(comment string) { node.LineComment = comment }(node.LineComment)
		return node.Encode(value)
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		member := memberOf(node, key)
		if member.Anchor != "" || member.Alias != nil {
			return fmt.Errorf("%s is shared through a YAML anchor; change it by hand", key)
		}
		if err := assign(member, members[key]); err != nil {
			return err
		}
	}
	return nil
}

// memberOf returns the value of a key, which it adds if need be.
func memberOf(mapping *yaml.Node, key string) *yaml.Node {
	if mapping.Kind != yaml.MappingNode {
		*mapping = yaml.Node{Kind: yaml.MappingNode}
	}
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	member := &yaml.Node{}
	mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, member)
	return member
}
