// Package config reads and edits the YAML that people write. Each of its errors
// names the file and the line.
package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"syscall"

	"go.yaml.in/yaml/v3"

	"github.com/deepseek/deepseek/core/base/text"
)

// MaxFileSize bounds each file of configuration.
const MaxFileSize = 4 << 20

// A Value is a piece of YAML that knows where it was written. Its Node is nil
// if it was left out.
type Value struct {
	*yaml.Node
	File string
	Key  string // the way to it from the row's config, for messages
}

// Parse returns a file's one document, with aliases and merges expanded.
func Parse(file, content string) (Value, error) {
	var document yaml.Node
	stream := yaml.NewDecoder(strings.NewReader(content))
	err := stream.Decode(&document)
	if errors.Is(err, io.EOF) {
		return Value{File: file}, nil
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
		return Value{}, fmt.Errorf("%s:%d: not valid YAML: %s%s; correct the file there, or just above", file, line, problem, lookalike(near))
	}
	room := allowance{values: maxValues, bytes: maxExpanded}
	root := room.expand(document.Content[0], 0)
	if room.spent() {
		return Value{}, fmt.Errorf("%s: with its aliases it holds more than the limit of %d values, %s or %d levels; make it simpler",
			file, maxValues, text.Size(maxExpanded), maxDepth)
	}
	parsed := Value{Node: root, File: file}
	if root.Kind == yaml.MappingNode { // Its sections are looked up one by one, so a second of one name would be lost.
		return parsed, Decode(parsed, Named(func(string) Target { return Unused }))
	}
	return parsed, nil
}

// ReadMapping reads an optional YAML file.
func ReadMapping(path string) (Value, error) {
	content, err := text.ReadFile(path, MaxFileSize)
	if err != nil && !Absent(err) {
		return Value{}, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return ParseMapping(path, content)
}

// ParseMapping is [Parse] for a document that is a mapping, or empty.
func ParseMapping(file, content string) (Value, error) {
	v, err := Parse(file, content)
	if err == nil && v.Node != nil && v.Kind != yaml.MappingNode && v.Tag != "!!null" {
		err = v.Errorf("expected a mapping of keys to values")
	}
	return v, err
}

// Absent reports whether an optional file is simply not there.
func Absent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }

// Scalar returns a string as YAML.
func Scalar(s string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: s} }

// lookalike names, in brackets, a character of source that passes for YAML's syntax but is not, or the reverse.
func lookalike(source string) string {
	const unquotedStar = `a value that starts with * needs quotes, as in "*.example.com"`
	for _, suspect := range [][2]string{
		{"\n\t", "a tab cannot indent"},
		{"\u00A0", "a no-break space is not a space"},
		{"\u3000", "a full-width space is not a space"},
		{"：", "a full-width colon is not a colon"},
		{" *.", unquotedStar},
		{"[*.", unquotedStar},
	} {
		if strings.Contains(source, suspect[0]) {
			return " (" + suspect[1] + ")"
		}
	}
	return ""
}

// The limits on a document, once its aliases are expanded.
const maxValues, maxExpanded, maxDepth = 200_000, 2 * MaxFileSize, 100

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

// Position returns the file and line.
func (v Value) Position() string { return fmt.Sprintf("%s:%d", v.File, v.Line) }

// Errorf returns an error that says where the value was written.
func (v Value) Errorf(format string, args ...any) error {
	if v.Key != "" {
		format, args = "%s: "+format, append([]any{v.Key}, args...)
	}
	return fmt.Errorf("%s: %w", v.Position(), fmt.Errorf(format, args...))
}

// unquoted returns a scalar as if it had been written without quotes, for a
// target that can only be a number or a truth value.
func (v Value) unquoted() *yaml.Node {
	bare := &yaml.Node{Kind: yaml.ScalarNode, Value: strings.TrimSpace(v.Value)}
	if bare.ShortTag() == "!!null" { // which would decode as anything
		return v.Node
	}
	return bare
}

// Items returns those of a list.
func (v Value) Items() []Value {
	items := make([]Value, len(v.Content))
	for i, node := range v.Content {
		items[i] = Value{Node: node, File: v.File}
		if v.Key != "" {
			items[i].Key = fmt.Sprintf("%s[%d]", v.Key, i)
		}
	}
	return items
}

// Members yields each key of a mapping, as a value for its position, with its value.
func (v Value) Members() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		for pair := range slices.Chunk(v.Content, 2) {
			if !yield(Value{pair[0], v.File, v.Key}, Value{pair[1], v.File, strings.TrimPrefix(v.Key+"."+pair[0].Value, ".")}) {
				return
			}
		}
	}
}

// Member returns the value of a key, if v is a mapping that has it.
func (v Value) Member(name string) Value {
	if v.Node != nil && v.Kind == yaml.MappingNode {
		for key, member := range v.Members() {
			if key.Value == name {
				return member
			}
		}
	}
	return Value{File: v.File}
}
