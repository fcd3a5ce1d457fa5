package promptfile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/deepseek/deepseek/core/base/text"
)

// maxFrontMatter is low because the YAML library takes quadratic time over a long mapping.
const maxFrontMatter = 16 << 10

// A Document is Markdown with optional front matter. Its keys match whatever their case and
// punctuation, so when_to_use is whenToUse. A value that cannot be used reads as absent, and sets [Document.Err].
type Document struct {
	Body string

	fields []field
	lost   []string // the keys of another format that have no field here
	err    error
}

type field struct {
	key   string
	value *yaml.Node
	raw   bool // the value is not valid YAML, so it may hold lines that were meant as fields
}

var (
	// keyLine matches the start of a field, with the slips that people make in one.
	keyLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^["']?(\pL[\pL\d_-]*)["']?[ \t]*[:：]`) })
	// lateStart matches front matter with a line or two above it.
	lateStart = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:.*\n){1,4}---[ \t]*\n(?:name|description):`)
	})
)

// Parse reads a document. Front matter that is not valid YAML is read field by field,
// and a value that is still not valid is taken as the text that it is.
func Parse(content string) (*Document, error) {
	if err := text.Intact(content); err != nil {
		return nil, err
	}
	content = strings.TrimSpace(content)
	whole := &Document{Body: content}
	first, rest, _ := strings.Cut(content, "\n")
	if !isRule(first) {
		if lateStart().MatchString(text.Head(content, 1<<10)) {
			return nil, errors.New("its front matter must come first; remove what stands above the --- line")
		}
		return whole, nil
	}

	front, body, closed := cutAtRule(rest)
	startsWithKey := keyLine().MatchString(strings.TrimSpace(front))
	switch {
	case !closed && startsWithKey:
		return nil, errors.New("its front matter has no end; add a --- line after it")
	case len(front) > maxFrontMatter && startsWithKey:
		return nil, fmt.Errorf("its front matter is larger than the limit of %s", text.Size(maxFrontMatter))
	case !closed || len(front) > maxFrontMatter:
		return whole, nil
	}
	fields, valid := parseYAML(front)
	if !valid {
		fields = parseByField(front)
	}
	if !valid && fields == nil { // The lines were Markdown's own rules.
		return whole, nil
	}
	return &Document{Body: strings.TrimSpace(body), fields: fields}, nil
}

func isRule(line string) bool {
	return strings.HasPrefix(line, "---") && strings.TrimSpace(strings.TrimLeft(line, "-")) == ""
}

func cutAtRule(s string) (before, after string, found bool) {
	at := 0
	for line := range strings.Lines(s) {
		if isRule(line) {
			return s[:at], s[at+len(line):], true
		}
		at += len(line)
	}
	return s, "", false
}

func parseYAML(source string) (fields []field, valid bool) {
	var root yaml.Node
	if yaml.Unmarshal([]byte(source), &root) != nil {
		return nil, false
	}
	if len(root.Content) == 0 {
		return nil, true
	}
	mapping := root.Content[0]
	if mapping.Kind != yaml.MappingNode {
		return nil, false
	}
	for pair := range slices.Chunk(mapping.Content, 2) {
		value := pair[1]
		if value.Alias != nil {
			value = value.Alias
		}
		fields = append(fields, field{key: pair[0].Value, value: value})
	}
	return fields, true
}

func parseByField(source string) (fields []field) {
	source = strings.NewReplacer("\t", "  ", "\u00a0", " ").Replace(strings.TrimLeft(source, "\n"))
	margin := source[:len(source)-len(strings.TrimLeft(source, " "))]
	var keys []string
	var values [][]string // each as its lines
	for line := range strings.Lines(source) {
		line = strings.TrimPrefix(line, margin)
		if start := keyLine().FindStringSubmatch(line); start != nil {
			keys = append(keys, start[1])
			values = append(values, []string{line[len(start[0]):]})
		} else if last := len(values) - 1; last >= 0 {
			values[last] = append(values[last], line)
		}
	}
	for i, key := range keys {
		written := strings.Join(values[i], "")
		if parsed, _ := parseYAML("key: " + written); len(parsed) == 1 {
			fields = append(fields, field{key: key, value: parsed[0].value})
			continue
		}
		value := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.TrimSpace(written)}
		fields = append(fields, field{key: key, value: value, raw: true})
	}
	return fields
}
