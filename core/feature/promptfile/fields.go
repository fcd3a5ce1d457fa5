package promptfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/deepseek/deepseek/core/base/text"
)

// Err returns the first problem with a field that was asked for.
func (d *Document) Err() error { return d.err }

func (d *Document) fail(format string, args ...any) {
	d.err = cmp.Or(d.err, fmt.Errorf(format, args...))
}

func (d *Document) find(key string) (value *yaml.Node) {
	for _, f := range d.fields {
		if !text.Alike(f.key, key) || f.value.Tag == "!!null" {
			continue
		}
		if value != nil && flatten(value) != flatten(f.value) {
			d.fail("it gives %s twice; keep one", key)
		}
		value = f.value
	}
	return value
}

// Has reports whether a field has a value.
func (d *Document) Has(key string) bool { return d.find(key) != nil }

// Text returns a field as text. What YAML takes for a list, as in "[file]", gets its brackets back.
func (d *Document) Text(key string) string {
	if value := d.find(key); value != nil {
		return strings.TrimSpace(flatten(value))
	}
	return ""
}

func flatten(value *yaml.Node) string {
	var parts []string
	for _, part := range value.Content {
		parts = append(parts, flatten(part))
	}
	switch value.Kind {
	case yaml.SequenceNode:
		return "[" + strings.Join(parts, ", ") + "]"
	case yaml.MappingNode:
		return strings.Join(parts, ": ")
	default:
		return value.Value
	}
}

// Bool returns a field that is true or false, in any usual spelling.
func (d *Document) Bool(key string, absent bool) bool {
	switch written := d.Text(key); strings.ToLower(written) {
	case "":
	case "true", "yes", "on", "1":
		return true
	case "false", "no", "off", "0":
		return false
	default:
		d.fail("%s is %q; write true or false", key, text.Brief(written, 40))
	}
	return absent
}

// List returns a field that is a YAML list, or items with commas or spaces between them.
func (d *Document) List(key string) (items []string) {
	switch value := d.find(key); {
	case value == nil:
	case value.Kind == yaml.ScalarNode:
		return splitList(value.Value)
	case value.Kind == yaml.SequenceNode:
		for _, item := range value.Content {
			items = append(items, flatten(item))
		}
	default:
		d.fail("%s must be a list", key)
	}
	return items
}

// splitList keeps together what stands in round or curly brackets, as in "Bash(git log *)" and "*.{c,h}".
func splitList(s string) (items []string) {
	if strings.HasPrefix(s, "[") && strings.HasSuffix(s, "]") {
		s = s[1 : len(s)-1]
	}
	var item strings.Builder
	depth := 0
	for _, c := range s + " " {
		switch {
		case c == '(' || c == '{':
			depth++
		case c == ')' || c == '}':
			depth--
		case depth <= 0 && (unicode.IsSpace(c) || strings.ContainsRune(",;，、", c)):
			items = append(items, strings.Trim(item.String(), `"'“”`))
			item.Reset()
			continue
		}
		item.WriteRune(c)
	}
	items = append(items, item.String()) // An unclosed bracket is for the caller to refuse.
	return slices.DeleteFunc(items, func(item string) bool { return item == "" || item == "-" })
}

// Restricts names the fields that narrow something, so that a slip in one's name is an error.
func (d *Document) Restricts(keys ...string) {
	for _, f := range d.fields {
		for _, key := range keys {
			if text.Resembles(f.key, key) && !text.Alike(f.key, key) {
				d.fail("%q would restrict nothing; write %s", f.key, key)
			}
			if f.swallows(key) {
				d.fail("%s is indented, and so would restrict nothing; remove the spaces before it", key)
			}
		}
	}
	if strings.Contains(d.Text("hooks"), "PreToolUse") {
		d.fail("its PreToolUse hook would not run here, and may be a guard; move it to your own hooks")
	}
}

// swallows reports whether a later line of the value was meant as a field with this key.
func (f field) swallows(key string) bool {
	return f.raw && slices.ContainsFunc(strings.Split(f.value.Value, "\n")[1:], func(line string) bool {
		start := keyLine().FindStringSubmatch(strings.TrimSpace(line))
		return start != nil && text.Alike(start[1], key)
	})
}

// Ignored returns a remark for each of these fields that the document has, and for any that it lost.
func (d *Document) Ignored(keys ...string) (remarks []string) {
	present := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !d.Has(key) })
	for _, key := range append(present, d.lost...) {
		remarks = append(remarks, key+" has no effect")
	}
	return remarks
}

// Description returns that field or, failing it, the body's first line.
func (d *Document) Description() string {
	first, _, _ := strings.Cut(d.Body, "\n")
	return cmp.Or(d.Text("description"), strings.TrimLeft(first, "# "))
}
