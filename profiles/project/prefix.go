package project

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/permit/rule"
)

// starlarkToken matches a comment, a string, a name or any other mark.
var starlarkToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`#.*|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'|\w+|\S`)
})

// readCodexRules reads a file of Codex's prefix rules. That is a Starlark program, which is
// not run: calls of prefix_rule whose values are written out are taken, and all else is named.
func (f *file) readCodexRules(content string) error {
	var statement []string
	depth := 0
	for _, token := range starlarkToken().FindAllString(content, -1) {
		switch token[0] {
		case '#':
			continue
		case '(':
			depth++
		case ')':
			depth--
		}
		statement = append(statement, token)
		if token == ")" && depth <= 0 {
			f.readStatement(statement)
			statement, depth = nil, 0
		}
	}
	if statement != nil {
		f.readStatement(statement)
	}
	return nil
}

func (f *file) readStatement(tokens []string) {
	what := text.Brief(strings.Join(tokens, ""), 80)
	if tokens[0] == "host_executable" {
		f.omit(what, "rules here match a program by its name")
		return
	}
	decision, prefixes := prefixRule(tokens)
	effect, known := map[string]rule.Effect{"forbidden": rule.Deny, "prompt": rule.Ask, "allow": rule.Allow}[decision]
	if !known || prefixes == nil {
		f.refuse(what, "only a prefix_rule whose pattern and decision are written out is read")
		return
	}
	for _, prefix := range prefixes {
		switch {
		case effect != rule.Allow:
			f.addRule(effect, "Bash("+prefix+"*)")
		case strings.Contains(prefix, "*"):
			f.omit(what, "its * would allow more here than it does in Codex")
		default: // What Codex allows, it runs outside its sandbox.
			f.addRule(effect, "Unsandboxed("+prefix+"*)")
		}
	}
}

// prefixRule returns a call's decision, and each start of a command that it is for, with a space after it.
func prefixRule(tokens []string) (decision string, prefixes []string) {
	const mostPrefixes, mostTokens = 256, 4096
	var call struct {
		Pattern  []any
		Decision string
	}
	call.Decision = "allow"
	if len(tokens) < 3 || len(tokens) > mostTokens || tokens[0] != "prefix_rule" || tokens[len(tokens)-1] != ")" {
		return "", nil
	}
	// With colons for their equals signs, literal arguments are a YAML mapping.
	arguments := slices.Clone(tokens[2 : len(tokens)-1])
	for i, token := range arguments {
		isKey := i+1 < len(arguments) && arguments[i+1] == "="
		if token == "=" {
			arguments[i] = ": "
		} else if !isKey && !strings.ContainsAny(token[:1], `"'[],`) {
			return "", nil
		}
	}
	if yaml.Unmarshal([]byte("{"+strings.Join(arguments, "")+"}"), &call) != nil || len(call.Pattern) == 0 {
		return "", nil
	}
	prefixes = []string{""}
	for _, element := range call.Pattern {
		choices, isList := element.([]any)
		if !isList {
			choices = []any{element}
		}
		var longer []string
		for _, choice := range choices {
			word, isWord := choice.(string)
			if !isWord || len(longer) > mostPrefixes {
				return "", nil
			}
			if word == "" || strings.ContainsAny(word, " \t\n\"'\\$`;&|<>()#") {
				word = text.ShellWord(word)
			}
			for _, prefix := range prefixes {
				longer = append(longer, prefix+word+" ")
			}
		}
		prefixes = longer
	}
	return call.Decision, prefixes
}
