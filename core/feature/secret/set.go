// Package secret keeps the values of secrets from the model, while commands go on using them.
//
// It learns values from where people keep secrets: the environment, .env files and their
// kin, and the shell's start-up files. Only those values are hidden, wherever they turn up.
// No other text is judged by its looks, so source code and fixtures stay as they are.
package secret

import (
	"fmt"
	"html"
	"net/url"
	"strings"
	"sync"
)

// markEnd ends every placeholder.
const markEnd = " hidden by deepseek]"

// A set is the secrets that a session has met. It only grows, as a value that has
// left its file may still be in a backup or a log. It is safe for concurrent use.
type set struct {
	mu     sync.Mutex
	values []value
	known  map[value]bool // without their labels, or names that do not matter
	labels map[string]int // how many values have each
	index  *index         // nil if values has grown since it was made
}

func newSet() *set { return &set{known: map[value]bool{}, labels: map[string]int{}} }

// add keeps the values that are new, and the ways in which programs escape them.
func (s *set) add(found findings) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, v := range found {
		if !s.keep(v) || !strings.ContainsFunc(v.text, endsName) {
			continue
		}
		v.label = "escaped " + v.label
		for _, v.text = range escapes(v.text) {
			s.keep(v)
		}
	}
}

// escapes returns the other ways in which programs print a value.
func escapes(text string) []string {
	replaced := func(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }
	quoted := replaced(text, `\`, `\\`, `"`, `\"`)
	return []string{
		url.QueryEscape(text),
		html.EscapeString(text),
		quoted,
		replaced(quoted, "&", `\u0026`, "<", `\u003c`, ">", `\u003e`), // Go's and Rails's JSON
		replaced(quoted, "/", `\/`),                                   // PHP's
		replaced(quoted, "$", `\$`, "`", "\\`"),                       // Bash's export -p
		replaced(text, `\\`, `\`, `\"`, `"`, `\$`, `$`),               // the value was escaped in its file
		backslashed(text),
	}
}

// backslashed returns a value as printf %q does.
func backslashed(text string) string {
	var out strings.Builder
	for _, r := range text {
		if strings.ContainsRune(" !\"$&'()*,;<>?[\\]^`{|}", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// keep gives a new value a label of its own, so that a placeholder stands for only one.
func (s *set) keep(v value) (isNew bool) {
	identity := v
	identity.label = ""
	if !v.weak {
		identity.name = ""
	}
	if s.known[identity] || len(v.text) < gram {
		return false
	}
	s.known[identity] = true
	s.labels[v.label]++
	if n := s.labels[v.label]; n > 1 {
		v.label += fmt.Sprintf(" #%d", n)
	}
	s.values, s.index = append(s.values, v), nil
	return true
}

// find returns where the secrets are in a text, in order. An excerpt's ends may have cut one.
func (s *set) find(text string, excerpt bool) []match {
	s.mu.Lock()
	if s.index == nil {
		s.index = newIndex(s.values)
	}
	index := s.index
	s.mu.Unlock()
	return index.find(text, excerpt)
}

// withoutNULs makes legible the UTF-16 that has been taken for bytes, as it is to a model.
// PowerShell appends such text to files in UTF-8.
func withoutNULs(text string) string { return strings.ReplaceAll(text, "\x00", "") }

// hide puts a placeholder in place of each secret in a text, but for those that are in shared.
func (s *set) hide(text string, excerpt bool, shared string) string {
	if narrow := withoutNULs(text); narrow != text {
		if hidden := s.hide(narrow, excerpt, shared); hidden != narrow {
			return hidden
		}
		return text
	}
	var out strings.Builder
	done := 0
	for _, m := range s.find(text, excerpt) {
		if !strings.Contains(shared, text[m.start:m.end]) {
			out.WriteString(text[done:m.start] + m.placeholder())
			done = m.end
		}
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

// Mask hides the secrets that one line of configuration holds, so that it can be shown. The reader may have to
// judge what the line runs, so a value stays if it could be a command, and wherever it is not after its name.
func Mask(line string) string {
	var found findings
	found.search("", line, false)
	s := newSet()
	for _, v := range found {
		v.weak = v.weak || v.name != ""
		if !strings.ContainsAny(v.text, " \t$`;|&<>(){}") {
			s.keep(v)
		}
	}
	return s.hide(line, false, "")
}
