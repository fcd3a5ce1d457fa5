package profiles

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/deepseek/deepseek/core/base/text"
)

// A value is a piece of YAML that knows where it was written. Its Node is nil
// if it was left out.
type value struct {
	*yaml.Node
	file string
	key  string // the way to it from the row's config, for messages
}

// parseYAML returns a file's one document, with aliases and merges expanded.
func parseYAML(file, content string) (value, error) {
	var document yaml.Node
	stream := yaml.NewDecoder(strings.NewReader(content))
	err := stream.Decode(&document)
	if errors.Is(err, io.EOF) {
		return value{file: file}, nil
	}
	for err == nil {
		var second yaml.Node
		if err = stream.Decode(&second); err == nil && second.Content[0].Tag != "!!null" {
			err = fmt.Errorf("line %d: a second document begins, where there can be only one", second.Line)
		}
	}
	if !errors.Is(err, io.EOF) {
		problem, line := strings.TrimPrefix(err.Error(), "yaml: "), 1
		if n, _ := fmt.Sscanf(problem, "line %d:", &line); n == 1 {
			_, problem, _ = strings.Cut(problem, ": ")
		}
		lines := strings.Split(content, "\n")
		near := strings.Join(lines[min(max(line-2, 0), len(lines)):min(line+1, len(lines))], "\n")
		return value{}, fmt.Errorf("%s:%d: not valid YAML: %s%s; correct the file there, or just above", file, line, problem, lookalike(near))
	}
	room := allowance{values: maxValues, bytes: maxExpanded}
	root := room.expand(document.Content[0], 0)
	if room.spent() {
		return value{}, fmt.Errorf("%s: with its aliases it holds more than the limit of %d values, %s or %d levels; make it simpler",
			file, maxValues, text.Size(maxExpanded), maxDepth)
	}
	parsed := value{Node: root, file: file}
	if root.Kind == yaml.MappingNode { // Its sections are looked up one by one, so a second of one name would be lost.
		return parsed, decoder{}.decode(parsed, named(func(string) target { return unused }))
	}
	return parsed, nil
}

// lookalike names, in brackets, a character of source that passes for YAML's syntax but is not.
func lookalike(source string) string {
	for _, suspect := range [][2]string{
		{"\n\t", "a tab cannot indent"},
		{"\u00A0", "a no-break space is not a space"},
		{"\u3000", "a full-width space is not a space"},
		{"：", "a full-width colon is not a colon"},
	} {
		if strings.Contains(source, suspect[0]) {
			return " (" + suspect[1] + ")"
		}
	}
	return ""
}

// The limits on a document, once its aliases are expanded.
const maxValues, maxExpanded, maxDepth = 200_000, 2 * maxFileSize, 100

// An allowance is what is left of those limits.
type allowance struct {
	values, bytes int
	tooDeep       bool
}

func (a *allowance) spent() bool { return a.values < 0 || a.bytes < 0 || a.tooDeep }

func (a *allowance) expand(node *yaml.Node, depth int) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	a.values, a.bytes, a.tooDeep = a.values-1, a.bytes-len(node.Value), a.tooDeep || depth > maxDepth
	out := yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value, Line: node.Line}
	for _, child := range node.Content {
		if a.spent() {
			break
		}
		out.Content = append(out.Content, a.expand(child, depth+1))
	}
	if out.Kind == yaml.MappingNode && !a.spent() {
		written := len(out.Content)
		out.Content = merge(out.Content)
		a.values -= max(len(out.Content)-written, 0)
	}
	return &out
}

// merge replaces a mapping's "<<" with the members that it lends.
func merge(pairs []*yaml.Node) []*yaml.Node {
	var own, lent []*yaml.Node
	has := map[string]bool{}
	for pair := range slices.Chunk(pairs, 2) {
		switch source := pair[1]; {
		case pair[0].Tag != "!!merge" || source.Kind == yaml.ScalarNode: // such as an alias without its star
			own, has[pair[0].Value] = append(own, pair...), true
		case source.Kind == yaml.MappingNode:
			lent = append(lent, source.Content...)
		default:
			for _, mapping := range source.Content {
				lent = append(lent, mapping.Content[:len(mapping.Content)&^1]...)
			}
		}
	}
	for pair := range slices.Chunk(lent, 2) {
		if !has[pair[0].Value] {
			own, has[pair[0].Value] = append(own, pair...), true
		}
	}
	return own
}

func (v value) position() string { return fmt.Sprintf("%s:%d", v.file, v.Line) }

func (v value) errorf(format string, args ...any) error {
	if v.key != "" {
		format, args = "%s: "+format, append([]any{v.key}, args...)
	}
	return fmt.Errorf("%s: %w", v.position(), fmt.Errorf(format, args...))
}

// unquoted returns a scalar as if it had been written without quotes, for a
// target that can only be a number or a truth value.
func (v value) unquoted() *yaml.Node {
	bare := &yaml.Node{Kind: yaml.ScalarNode, Value: strings.TrimSpace(v.Value)}
	if bare.ShortTag() == "!!null" { // which would decode as anything
		return v.Node
	}
	return bare
}

func (v value) items() []value {
	items := make([]value, len(v.Content))
	for i, node := range v.Content {
		items[i] = value{Node: node, file: v.file}
		if v.key != "" {
			items[i].key = fmt.Sprintf("%s[%d]", v.key, i)
		}
	}
	return items
}

// members yields each key of a mapping, as a value for its position, with its value.
func (v value) members() iter.Seq2[value, value] {
	return func(yield func(value, value) bool) {
		for pair := range slices.Chunk(v.Content, 2) {
			if !yield(value{pair[0], v.file, v.key}, value{pair[1], v.file, strings.TrimPrefix(v.key+"."+pair[0].Value, ".")}) {
				return
			}
		}
	}
}

// member returns the value of a key, if v is a mapping that has it.
func (v value) member(name string) value {
	if v.Node != nil && v.Kind == yaml.MappingNode {
		for key, member := range v.members() {
			if key.Value == name {
				return member
			}
		}
	}
	return value{file: v.file}
}
