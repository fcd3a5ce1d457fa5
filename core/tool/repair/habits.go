package repair

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deepseek/deepseek/core/base/text"
)

// This file holds what models have learnt from other agents. Names match whatever their case and punctuation.

// toolNames returns the other names of a built-in tool.
func toolNames(name string) string {
	return map[string]string{
		"bash": "shell sh terminal exec execute run_command run_shell_command shell_command exec_command " +
			"execute_command execute_bash run_terminal_cmd",
		"pwsh":               "powershell shell terminal run_command run_shell_command shell_command",
		"read":               "read_file view view_file open_file cat ls list list_dir list_directory list_files",
		"read_image":         "view_image",
		"write":              "write_file write_to_file create create_file",
		"edit":               "edit_file multi_edit replace str_replace string_replace search_replace replace_in_file",
		"apply_patch":        "patch",
		"str_replace_editor": "str_replace_based_edit_tool text_editor",
		"glob":               "find find_files file_search glob_file_search",
		"grep":               "rg ripgrep grep_search grep_files search_file_content",
		"todo_write":         "write_todos update_plan",
		"ask_user_question":  "ask_user question",
		"subagent":           "task agent spawn_agent",
		"job_output":         "bash_output task_output",
		"job_kill":           "kill_shell kill_bash task_stop",
		"web_fetch":          "fetch fetch_url",
		"web_search":         "search_web",
	}[name]
}

// synonyms are groups of names for one parameter.
var synonyms = []string{
	"file_path path file filename target_file absolute_path dir_path target_directory",
	"path workdir cwd dir directory dir_path folder target_directory working_dir working_directory",
	"command cmd script",
	"old_string old_str old_text old search",
	"new_string new_str new_text new replace replacement insert_text",
	"content contents file_text file_content text step",
	"replace_all all allow_multiple",
	"input patch patch_text diff",
	"pattern regex query glob glob_pattern",
	"include glob file_pattern include_pattern",
	"ignore_case -i case_insensitive",
	"files_only -l files_with_matches",
	"offset start_line from_line",
	"limit num_lines line_count max_lines",
	"run_in_background background is_background",
	"job_id id bash_id shell_id task_id",
	"subagent_id agent_id id",
	"wait block",
	"queries query q",
	"todos plan items",
	"name skill",
	"url uri",
}

func synonymous(a, b string) bool {
	return slices.ContainsFunc(synonyms, func(group string) bool { return among(a, group) && among(b, group) })
}

// wrappers are the members in which a model may put all the others.
const wrappers = "arguments args input parameters params edits"

// asksNothing reports whether a member that a tool lacks could not have changed what the call does to anything.
func asksNothing(stray member) bool {
	const (
		remarks      = "description explanation instruction justification reason reasoning thought title summary comment"
		conveniences = "timeout timeout_ms yield_time_ms max_output_tokens subagent_type"
		offAnyway    = "run_in_background background is_background append dry_run restart tty login requires_approval " +
			"dangerously_disable_sandbox with_escalated_permissions"
	)
	written, _ := stray.value.text()
	switch {
	case among(stray.name, offAnyway):
		return unquoted(stray.value, "boolean") == "false"
	case among(stray.name, "encoding"):
		return text.Alike(written, "utf-8")
	case among(stray.name, "expected_replacements"):
		return stray.value == "1"
	}
	return among(stray.name, remarks) || among(stray.name, conveniences) ||
		slices.Contains([]value{`""`, "[]", "{}"}, stray.value)
}

// translate returns the members that say what a stray one does in another form, or nil.
func translate(stray member, mended, given object, schema *jsonschema.Schema) object {
	n, isNumber := number(stray.value)
	written, _ := stray.value.text()
	if duration, err := time.ParseDuration(written); err == nil && !isNumber && among(stray.name, "timeout") {
		n, isNumber, stray.name = duration.Seconds(), true, "timeout_seconds"
	}
	var meant object
	switch {
	case isNumber && among(stray.name, "timeout timeout_sec timeout_secs timeout_seconds"):
		if n < 1000 || !text.Alike(stray.name, "timeout") { // Agents differ on the unit, but nobody waits under a second.
			n *= 1000
		}
		meant = object{{"timeoutMs", numeral(n)}}
		if schema.Properties["timeout_ms"] != nil {
			meant[0].name = "timeout_ms"
		}
	case isNumber && among(stray.name, "-A -B -C after_context before_context context_lines"):
		sofar, _ := number(mended.get("context"))
		meant = object{{"context", numeral(max(n, sofar))}}
		mended = mended.without("context") // The widest of several holds.
	case among(stray.name, "output_mode") && (written == "content" || written == "files_with_matches"):
		meant = object{{"files_only", truth(written != "content")}}
	case among(stray.name, "case_sensitive"):
		meant = object{{"ignore_case", truth(unquoted(stray.value, "boolean") == "false")}}
	case isNumber && among(stray.name, "end_line to_line"):
		meant = lineRange(firstLine(given), n)[1:]
	case among(stray.name, "view_range"):
		if ends, _ := split(string(unquoted(stray.value, "array")), '['); len(ends) == 2 {
			first, _ := number(ends[0])
			last, _ := number(ends[1])
			meant = lineRange(first, last)
		}
	}
	unavailable := func(m member) bool { return schema.Properties[m.name] == nil || mended.get(m.name) != "" }
	if slices.ContainsFunc(meant, unavailable) {
		return nil
	}
	return meant
}

func truth(is bool) value {
	if is {
		return "true"
	}
	return "false"
}

func firstLine(given object) float64 {
	for _, m := range given {
		if n, ok := number(m.value); ok && synonymous(m.name, "offset") {
			return n
		}
	}
	return 1
}

// lineRange returns read's parameters. A last line before the first stands for the end of the file.
func lineRange(first, last float64) object {
	first = max(first, 1)
	return object{{"offset", numeral(first)}, {"limit", numeral(max(last-first+1, 0))}}
}

// commandLine returns the command that a list of words runs, or "" if v is not plainly one.
func commandLine(v value) value {
	words := v.texts()
	switch {
	case len(words) == 0:
		return ""
	case len(words) == 1:
		return quote(words[0])
	case len(words) == 3 && among(words[0], "bash sh zsh /bin/bash /bin/sh") && (words[1] == "-c" || words[1] == "-lc"):
		return quote(words[2])
	}
	for i, word := range words {
		if word != "" && !strings.ContainsAny(word, " \t\n\"'`$\\;&|<>(){}*?[#~") {
			continue
		}
		// The list may then be one of commands, or hold a shell's operators and patterns.
		if i == 0 || !strings.Contains(word, " ") || strings.Contains(word, "'") {
			return ""
		}
		words[i] = "'" + word + "'"
	}
	return quote(strings.Join(words, " "))
}

// patchCommand matches a command that does nothing but give Codex's apply_patch a here-document.
var patchCommand = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^\s*apply_patch *<< *['"]?\w+['"]?\n(\*\*\* Begin Patch\n.*\n\*\*\* End Patch)\n\w+\s*$`)
})

// patchIn returns the patch that a call holds, if that is all that it does.
func patchIn(name, arguments string) (patch string, ok bool) {
	if !strings.Contains(arguments, "*** Begin Patch") {
		return "", false
	}
	if name == "apply_patch" {
		if quoted, ok := value(arguments).text(); ok {
			arguments = quoted
		}
		return arguments, strings.HasPrefix(strings.TrimSpace(arguments), "*** Begin Patch")
	}
	members, _ := parseObject(arguments)
	command := members.get("command")
	if name != "bash" || len(members.without("command").without("description")) > 0 {
		return "", false
	}
	if words := command.texts(); len(words) == 2 && words[0] == "apply_patch" {
		return words[1], true
	}
	script, _ := cmp.Or(commandLine(command), command).text()
	if found := patchCommand().FindStringSubmatch(script); found != nil && strings.Count(script, "\n*** End Patch") == 1 {
		return found[1], true
	}
	return "", false
}

// editorCommand takes a call of str_replace_editor apart, for an agent that has read, write and edit instead.
func editorCommand(name, arguments string) (command, rest string, ok bool) {
	if !among(name, "str_replace_editor "+toolNames("str_replace_editor")) {
		return "", "", false
	}
	members, _ := parseObject(arguments)
	command, ok = members.get("command").text()
	members = members.without("command")
	return command, members.String(), ok && among(command, "view create str_replace")
}
