package secret

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/tool"
)

// pathsIn returns the words of a call that could be paths.
func pathsIn(call *tool.Call) []string {
	if call.View.Kind == tool.KindRead || call.View.Kind == tool.KindEdit {
		return slices.Clone(call.View.Paths)
	}
	var arguments map[string]any
	_ = json.Unmarshal([]byte(call.Arguments), &arguments) // The tool reports that.
	var words []string
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(arguments))) { // So workdir is before command.
		switch argument, _ := arguments[name].(string); {
		case argument == "" || name == "description" || name == "justification":
		case name == "workdir" || name == "path":
			words = append(words, argument)
		default:
			words = append(words, wordsIn(argument)...)
		}
	}
	return words
}

// settlePlaceholders refuses a call that would store or send a placeholder. An edit may
// quote one whose value is in its file: that gets the value back, so the line stays as it is.
func (g *Guard) settlePlaceholders(call *tool.Call) error {
	acts := call.View.Kind == tool.KindEdit || call.View.Kind == tool.KindExecute || call.View.Kind == tool.KindFetch ||
		strings.HasPrefix(call.Name, "mcp__")
	if !acts || !strings.Contains(call.Arguments, markEnd) {
		return nil
	}
	arguments := call.Arguments
	if call.View.Kind == tool.KindEdit {
		for placeholder, secret := range g.heldByAll(call, call.View.Paths) {
			quoted, _ := json.Marshal(secret) // It is valid text.
			arguments = strings.ReplaceAll(arguments, placeholder, string(quoted[1:len(quoted)-1]))
		}
	}
	before, _, left := strings.Cut(arguments, markEnd)
	if !left {
		call.Arguments = arguments
		return nil
	}
	placeholder := text.Tail(before[max(strings.LastIndexByte(before, '['), 0):], 100) + markEnd
	remedy := "have a command take the value from where it is kept, as in: set -a; . ./.env; app --token \"$NAME\""
	if call.View.Kind == tool.KindEdit {
		remedy = "an edit can keep it only in the one file that has it now. Change only the other lines, " +
			"refer to the variable by its name, or copy the line with a command, as in: grep ^NAME= .env >> other"
	}
	return fmt.Errorf("%s stands for a secret, so this call was not run; %s", placeholder, remedy)
}

// heldByAll returns, by their placeholders, the secrets that every one of some files holds.
func (g *Guard) heldByAll(call *tool.Call, paths []string) (held map[string]string) {
	for _, path := range paths {
		var content string
		target, err := fspath.Resolve(call.Scope.Abs(call.Dir, path))
		if err == nil && call.Scope.CheckRead(target) == nil {
			content = readText(target)
		}
		here := map[string]string{}
		for _, m := range g.set.find(content, false) {
			if _, everywhere := held[m.placeholder()]; m.whole() && (held == nil || everywhere) {
				here[m.placeholder()] = m.text
			}
		}
		held = here
	}
	return held
}
