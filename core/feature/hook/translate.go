package hook

import (
	"maps"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/permit/rule"
)

// fields are the members of an object that a hook is sent.
type fields = map[string]any

// encode is for values that hold only valid JSON.
func encode(value any) jsontext.Value {
	encoded, _ := json.Marshal(value, event.Lenient(), json.Deterministic(true))
	return encoded
}

// decode reports whether a value has the shape of a variable.
func decode(value jsontext.Value, into any) bool {
	return json.Unmarshal(value, into, event.Lenient()) == nil
}

// objectOf returns no members for what is not an object.
func objectOf(source string) members {
	var object members
	if !decode(jsontext.Value(source), &object) || object == nil {
		return members{}
	}
	return object
}

// renamings maps the parameters of one of our tools to Claude Code's, where they differ.
func renamings(tool string) map[string]string {
	switch tool {
	case "bash", "pwsh":
		return map[string]string{"timeoutMs": "timeout"}
	case "grep":
		return map[string]string{"include": "glob", "ignore_case": "-i", "context": "-C"}
	case "str_replace_editor":
		return map[string]string{
			"path": "file_path", "file_text": "content", "old_str": "old_string", "new_str": "new_string",
		}
	case "skill":
		return map[string]string{"name": "skill"}
	case "job_output", "job_kill":
		return map[string]string{"job_id": "task_id"}
	}
	return nil
}

// implied returns the parameters that Claude Code's tool of some name has, and ours does without.
func implied(name string, input members) fields {
	switch name {
	case "Agent", "Task":
		return fields{"subagent_type": plainAgent}
	case "MultiEdit":
		old, replacement := unquote(input["old_string"]), unquote(input["new_string"])
		return fields{"edits": []fields{{"old_string": old, "new_string": replacement}}}
	case "Grep":
		if string(input["files_only"]) == "true" {
			return fields{"output_mode": "files_with_matches"}
		}
		return fields{"output_mode": "content"}
	case "Bash", "PowerShell":
		if unquote(input["sandbox_permissions"]) == string(permit.FullAccess) {
			return fields{"dangerouslyDisableSandbox": true}
		}
	}
	return nil
}

// asClaudes returns what a hook is told of a use, as Claude Code would tell it of its tool with some name.
func (u *use) asClaudes(name string, place rule.Place) fields {
	input := objectOf(u.Arguments)
	told := fields{"tool_input": input}
	if strings.HasPrefix(name, "mcp__") {
		return told
	}
	for ours, theirs := range renamings(u.Name) {
		move(input, ours, theirs)
	}
	absolute := func(path jsontext.Value) string {
		return fspath.Abs(place.Dir, fspath.ExpandHome(unquote(path), place.Home))
	}
	if u.path != "" && input["file_path"] != nil {
		input["file_path"] = encode(u.path)
	}
	if path := input["path"]; path != nil {
		input["path"] = encode(absolute(path))
	}
	if dir := input["workdir"]; dir != nil { // Claude Code's commands start in its cwd.
		told["cwd"] = absolute(dir)
	}
	for parameter, value := range implied(name, input) {
		if input[parameter] == nil {
			input[parameter] = encode(value)
		}
	}
	return told
}

// fromClaudes returns our arguments for the input that a hook has given Claude Code's tool with some name.
func (u *use) fromClaudes(name string, updated jsontext.Value) jsontext.Value {
	if strings.HasPrefix(name, "mcp__") {
		return updated
	}
	input, before := objectOf(string(updated)), objectOf(u.Arguments)
	added := implied(name, before)
	maps.DeleteFunc(input, func(parameter string, _ jsontext.Value) bool {
		return added[parameter] != nil && before[parameter] == nil
	})
	for ours, theirs := range renamings(u.Name) {
		move(input, theirs, ours)
	}
	// The hook cannot know that these are needed, and without its workdir a command would run elsewhere.
	for _, needed := range []string{"workdir", "description", "command"} {
		if input[needed] == nil && before[needed] != nil {
			input[needed] = before[needed]
		}
	}
	return encode(input)
}

func move(object members, from, to string) {
	if value := object[from]; value != nil {
		object[to] = value
		delete(object, from)
	}
}

// responseOf returns a call's result in the shape that Claude Code's tool with some name gives it.
func (u *use) responseOf(name, result string) any {
	blocks := []fields{{"type": "text", "text": result}}
	switch name {
	case "Bash", "PowerShell":
		return fields{"stdout": result, "stderr": "", "interrupted": false, "isImage": false}
	case "Read":
		return fields{"type": "text", "file": fields{"filePath": u.path, "content": result}}
	case "Edit", "MultiEdit", "Write":
		return fields{"filePath": u.path, "success": true, "content": result}
	case "Agent", "Task":
		return fields{"content": blocks}
	}
	if strings.HasPrefix(name, "mcp__") {
		return blocks
	}
	return fields{"content": result}
}

// textOf undoes [use.responseOf]. A value of any other shape stands for itself.
func textOf(response jsontext.Value) string {
	var blocks []jsontext.Value
	if decode(response, &blocks) {
		texts := make([]string, len(blocks))
		for i, block := range blocks {
			texts[i] = textOf(block)
		}
		return strings.Join(texts, "\n")
	}
	object := objectOf(string(response))
	if stdout := object["stdout"]; stdout != nil {
		return unquote(stdout) + unquote(object["stderr"])
	}
	for _, holder := range []string{"file", "content", "text"} {
		if inner := object[holder]; inner != nil {
			return textOf(inner)
		}
	}
	return unquote(response)
}
