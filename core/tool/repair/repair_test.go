package repair_test

import (
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/sandbox/shell/dialect"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/bash"
	"github.com/deepseek/deepseek/core/tool/files"
	"github.com/deepseek/deepseek/core/tool/question"
	"github.com/deepseek/deepseek/core/tool/repair"
	"github.com/deepseek/deepseek/core/tool/search"
	"github.com/deepseek/deepseek/core/tool/todo"
)

func roster() repair.Roster {
	foreign := func(name, schema string) tool.Tool {
		return tool.Tool{ToolSpec: event.ToolSpec{Name: name, Parameters: []byte(schema)}}
	}
	all := append(files.New(files.DefaultConfig(), nil).Tools(), search.Tools(search.DefaultConfig(), nil)...)
	all = append(all, bash.New(bash.DefaultConfig(dialect.Bash()), bash.Surroundings{}).Tool(), todo.Tool(true), question.Tool(),
		foreign("mcp__db__query", `{"type": "object", "required": ["path"], "$defs": {"n": {"type": "integer"}}, "properties": {
			"path": {"type": "string"}, "content": {"type": "string"}, "rowId": {"$ref": "#/$defs/n"},
			"dry": {"anyOf": [{"type": "boolean"}, {"type": "null"}]}, "either": {"type": ["string", "number"]}}}`),
		foreign("mcp__env__set", `{"type": "object", "properties": {"path": {"type": "string"}}, "additionalProperties": true}`),
		foreign("mcp__fs__read_file", `{"type": "object"}`),
		foreign("mcp__odd__tool", `{"type": 7}`))
	byName := map[string]tool.Tool{}
	for _, t := range all {
		byName[t.Name] = t
	}
	return repair.NewRoster(byName)
}

func TestCallsWithOneReading(t *testing.T) {
	tools := roster()
	for _, tt := range []struct{ written, meant, note string }{
		{`bash {"command": "ls", "description": "x"}`, `bash {"command": "ls", "description": "x"}`, ""},
		{`bash {"command": "ls -l"}`, `bash {"command":"ls -l","description":"ls -l"}`, ""},
		{`Bash {"cmd": "ls", "cwd": "doc"}`, `bash {"command":"ls","workdir":"doc","description":"ls"}`, `"cwd" as "workdir"`},
		{`functions.shell {"command": ["bash", "-lc", "a | b"]}`, `bash {"command":"a | b","description":"a | b"}`, `as "bash"`},
		{`bash {"command": ["ls", "-l"]}`, `bash {"command":"ls -l","description":"ls -l"}`, ""},
		{`bash {"command": "x", "timeout": 30}`, `bash {"command":"x","timeoutMs":30000,"description":"x"}`, "timeoutMs"},
		{`bash {"command": "x", "timeout": "120000"}`, `bash {"command":"x","timeoutMs":120000,"description":"x"}`, "timeoutMs"},
		{`bash {"command": "x", "explanation": "why", "env": null}`, `bash {"command":"x","description":"x"}`, `ignored "explanation",`},
		{`bash "{\"command\": \"x\"}"`, `bash {"command":"x","description":"x"}`, ""},
		{`bash {"arguments": {"command": "x"}}`, `bash {"command":"x","description":"x"}`, ""},
		{`bash {"command": "x", "sandbox_permissions": ""}`, `bash {"command":"x","sandbox_permissions":null,"description":"x"}`, ""},
		{`READ {"path": "f", "offset": "3", "limit": " 4 "}`, `read {"offset":3,"limit":4,"file_path":"f"}`, `"path" as "file_path"`},
		{`view {"filePath": "f", "end_line": 9, "start_line": 5}`, `read {"file_path":"f","limit":5,"offset":5}`, "limit"},
		{`read {"file_path": "f", "path": "f"}`, `read {"file_path":"f"}`, "path"},
		{`read {"file_path": "f", "pages": "1-2"}`, `read {"file_path":"f"}`, `ignored "pages"`},
		{`str_replace_editor {"command": "view", "path": "f", "view_range": [2, -1]}`, `read {"file_path":"f","offset":2,"limit":0}`, "read"},
		{`str_replace_editor {"command": "create", "path": "f", "file_text": "1"}`, `write {"file_path":"f","content":"1"}`, "write"},
		{`write_file {"path": "f", "content": 12345678901234567890}`, `write {"content":"12345678901234567890","file_path":"f"}`, "write"},
		{`write {"file_path": "f", "content": "{\"a\": 1}"}`, `write {"file_path": "f", "content": "{\"a\": 1}"}`, ""},
		{
			`edit {"path": "f", "old_str": "a", "newText": "", "replaceAll": "False"}`,
			`edit {"file_path":"f","old_string":"a","new_string":"","replace_all":false}`, "old_str",
		},
		{
			`edit {"path": "f", "edits": [{"oldText": "a", "newText": "b"}]}`,
			`edit {"file_path":"f","old_string":"a","new_string":"b"}`, "oldText",
		},
		{`bash {"command": ["grep", "a b", "f"]}`, `bash {"command":"grep 'a b' f","description":"grep 'a b' f"}`, ""},
		{`bash {"command": "x", "timeout": "2m"}`, `bash {"command":"x","timeoutMs":120000,"description":"x"}`, "timeoutMs"},
		{`grep {"pattern": "a", "include": ["*.c", "*.h"]}`, `grep {"pattern":"a","include":"*.c,*.h"}`, ""},
		{"apply_patch *** Begin Patch\nx", `apply_patch {"input":"*** Begin Patch\nx"}`, "input"},
		{`shell {"command": ["apply_patch", "*** Begin Patch"]}`, `apply_patch {"input":"*** Begin Patch"}`, "input"},
		{
			`bash {"command": "apply_patch <<'EOF'\n*** Begin Patch\nx\n*** End Patch\nEOF\n"}`,
			`apply_patch {"input":"*** Begin Patch\nx\n*** End Patch"}`, "input",
		},
		{`apply_patch {"patch": "p"}`, `apply_patch {"input":"p"}`, "input"},
		{
			`Grep {"glob": "*.go", "query": "a", "-i": true, "-A": 3, "-B": "1", "output_mode": "content", "-n": true}`,
			`grep {"pattern":"a","ignore_case":true,"context":3,"files_only":false,"include":"*.go"}`, `ignored "-n"`,
		},
		{`grep {"pattern": 404, "case_sensitive": false}`, `grep {"pattern":"404","ignore_case":true}`, "ignore_case"},
		{
			`TodoWrite {"todos": "[{\"content\": \"a\", \"status\": \"In-Progress\", \"activeForm\": \"b\"}]"}`,
			`todo_write {"todos":[{"content":"a","status":"in_progress"}]}`, `ignored "activeForm"`,
		},
		{`update_plan {"plan": [{"step": "a", "status": "pending"}]}`, `todo_write {"todos":[{"status":"pending","content":"a"}]}`, "step"},
		{
			`AskUserQuestion {"questions": {"question": "a?", "multiSelect": 1}}`,
			`ask_user_question {"questions":[{"question":"a?","multi_select":true,"id":"1"}]}`, "multi_select",
		},

		// Less is assumed of another program's tool, and nothing is kept from it.
		{
			`query {"file": "f", "row_id": "1234567890123456789", "dry": "true", "text": "t", "either": "1"}`,
			`mcp__db__query {"dry":true,"either":"1","path":"f","rowId":1234567890123456789,"text":"t"}`, `"row_id" as "rowId"`,
		},
		{`mcp__db__query {"x": 1, "path": 5, "rowId": "007"}`, `mcp__db__query {"x": 1, "path": 5, "rowId": "007"}`, ""},
		{`mcp__env__set {"PATH": "/bin"}`, `mcp__env__set {"PATH": "/bin"}`, ""},
		{`mcp__odd__tool {"a": "1"}`, `mcp__odd__tool {"a": "1"}`, ""},

		// The tool itself says what is wrong with these.
		{`bash {"command": "x"`, `bash {"command": "x"`, ""},
		{`bash {"command": "x", "command": "y"}`, `bash {"command": "x", "command": "y"}`, ""},
		{`bash [1]`, `bash [1]`, ""},
		{`read {"file_path": "f", "limit": "all"}`, `read {"file_path": "f", "limit": "all"}`, ""},
		{`bash {"command": ["cd a", "rm b"]}`, `bash {"command":["cd a", "rm b"],"description":""}`, ""},
	} {
		name, arguments, _ := strings.Cut(tt.written, " ")
		got := tools.Repair(name, arguments)
		if got.Name+" "+got.Arguments != tt.meant || got.Refusal != nil {
			t.Errorf("%s\n got %s %s (%v)\nwant %s", tt.written, got.Name, got.Arguments, got.Refusal, tt.meant)
		}
		if note := got.Note(); !strings.Contains(note, tt.note) || (note == "") != (tt.note == "") {
			t.Errorf("%s: the note is %q, want %q", tt.written, note, tt.note)
		}
		if again := tools.Repair(got.Name, got.Arguments); again.Arguments != got.Arguments || again.Notes != nil {
			t.Errorf("%s was repaired twice: %+v", tt.written, again)
		}
	}
}

func TestCallsThatAreRefused(t *testing.T) {
	tools := roster()
	for written, want := range map[string]string{
		`teleport {}`:  `unknown tool "teleport"; the tools are apply_patch, ask_user_question, bash,`,
		`read_file {}`: "choose from mcp__fs__read_file, read",
		`write {"file_path": "f", "content": "x", "append": true}`:     `write does not take "append", so nothing was done; its parameters are "content",`,
		`write {"file_path": "f", "path": "g", "content": "x"}`:        `does not take "path"`,
		`write {"file_path": "f", "content": "x", "overwrite": false}`: `does not take "overwrite"`,
		`bash {"command": "x", "env": {"A": "1"}}`:                     `does not take "env"`,
		`bash {"command": "x", "workdir": "a", "cwd": "b"}`:            `does not take "cwd"`,
		`edit {"path": "f", "edits": [{"old": "a"}, {"old": "b"}]}`:    `does not take "edits"`,
		`str_replace_editor {"command": "insert", "insert_line": 1}`:   "unknown tool",
	} {
		name, arguments, _ := strings.Cut(written, " ")
		if got := tools.Repair(name, arguments).Refusal; got == nil || !strings.Contains(got.Error(), want) {
			t.Errorf("%s: got %v, want %q", written, got, want)
		}
	}
}

func FuzzRepair(f *testing.F) {
	f.Add("Grep", `{"query": "a", "-A": "3", "view_range": [1, 2], "args": {"input": "{\"path\": 1}"}}`)
	f.Add("todo_write", `{"plan": {"step": 1, "status": "x"}}`)
	tools := roster()
	f.Fuzz(func(t *testing.T, name, arguments string) {
		valid := func(arguments string) bool { return tool.Validate(arguments, func(any) []string { return nil }) == nil }
		if got := tools.Repair(name, arguments); valid(arguments) && !valid(got.Arguments) && !strings.ContainsAny(arguments, "eE") {
			t.Fatalf("%q became %q", arguments, got.Arguments)
		}
	})
}
