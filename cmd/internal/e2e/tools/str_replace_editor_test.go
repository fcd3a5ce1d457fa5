//go:build unix

package tools_test

import (
	"maps"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// editorAlone offers the editor without the other file tools, or their rule of reading first.
const editorAlone = `
- {id: tool-fs, disabled: true}
- {id: fs-sandbox, disabled: true}
- {id: fs-observation-policy, disabled: true}
- insert:
    - {id: fs-local, name: '@deepseek-ai/dsh-fs-local', config: {cwd: !!js process.cwd()}}
    - {id: str-replace-editor, name: '@deepseek-ai/dsh-tool-str-replace-editor', config: {maxOutputChars: 1000}}
`

func editor(w *e2e.World, command, path string, more args) llmtest.Call {
	all := args{"command": command, "path": w.Dir + "/" + path}
	maps.Copy(all, more)
	return call("str_replace_editor", all)
}

func TestEditorViews(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch(editorAlone)
	for path, content := range map[string]string{
		"a": "\uFEFFone\r\ntwo\n", "open": "x\ny", "empty": "", "long": strings.Repeat("界界界\n", 100_000), "binary": "\x00", "latin": "caf\xe9",
		"d/b": "", "d/.hidden": "", "d/sub/c": "", "d/sub/deep/d": "", "d/node_modules/m": "", "d/sub/__pycache__/p": "",
	} {
		w.Write(path, content)
	}
	w.Check(syscall.Mkfifo(w.Dir+"/d/fifo", 0o600))
	span := func(path string, lines ...int) llmtest.Call {
		return editor(w, "view", path, args{"view_range": lines})
	}
	results := w.Calls(
		editor(w, "view", "a", nil), span("a", 2, 2), span("a", 3, -1), editor(w, "view", "open", nil), editor(w, "view", "empty", nil),
		span("long", 100_000, -1), editor(w, "view", "d", nil),
		editor(w, "view", "long", nil),
		span("a", 0, 1), span("a", 2, 1), span("a", 1, 4), span("a", 4, -1), span("a", 1), span("d", 1, 1),
		editor(w, "view", "binary", nil), editor(w, "view", "d/fifo", nil), editor(w, "view", "none", nil), call("str_replace_editor", args{"command": "view", "path": "a"}),
		editor(w, "view", "latin", nil))
	for i := range results {
		results[i] = strings.ReplaceAll(results[i], w.Dir+"/", "")
	}
	w.Equal(results[:7], []string{
		"Here's the content of a with line numbers (which has a total of 3 lines):\n     1  one\n     2  two\n     3  \n",
		"Here's the content of a with line numbers (which has a total of 3 lines) with view_range=[2, 2]:\n     2  two\n",
		"Here's the content of a with line numbers (which has a total of 3 lines) with view_range=[3, -1]:\n     3  \n",
		"Here's the content of open with line numbers (which has a total of 2 lines):\n     1  x\n     2  y\n",
		"Here's the content of empty with line numbers (which has a total of 1 lines):\n     1  \n",
		"Here's the content of long with line numbers (which has a total of 100001 lines) with view_range=[100000, -1]:\n100000  界界界\n100001  \n",
		"Here is what d holds, up to 2 levels deep, without hidden items, node_modules or __pycache__:\nd\td\nf\td/b\n?\td/fifo\nd\td/sub\nf\td/sub/c\nd\td/sub/deep\n",
	})
	w.Has(results[7], "total of 100001 lines", "     1  界界界\n")
	w.Equal([]int{strings.Index(results[7], "<") + len(clipped), strings.Count(results[7], "\uFFFD")}, []int{len(results[7]), 0})
	for _, result := range results[8:14] {
		w.Has(result, `Error: invalid arguments: "view_range"`)
	}
	for i, cause := range []string{"binary file", "not a regular file", "not found", "not an absolute path"} {
		w.Has(results[14+i], "Error: ", cause)
	}
	w.Has(results[18], "     1  caf\uFFFD\n", "This file is not UTF-8")
}

func TestEditorChanges(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch(editorAlone)
	replace := func(old string, replacement any) args { return args{"old_str": old, "new_str": replacement} }
	insert := func(line int, text string) args { return args{"insert_line": line, "new_str": text} }
	const edited = "has been edited successfully."
	cases := []struct {
		command       string
		args          args
		before, after string
		says          string
	}{
		{"str_replace", replace("a\nb", "x\ny\tz"), "\uFEFFa\r\nb\r\nc\n", "\uFEFFx\r\ny\tz\r\nc\n", edited},
		{"str_replace", replace("b", nil), "abc", "ac", edited},
		{"str_replace", replace("x", "$&y"), "caf\xe9 x", "caf\xe9 $&y", edited},
		{"str_replace", replace("a", "界"), "\xff\xfea\x00", "\xff\xfe\x4c\x75", edited},
		{"str_replace", replace("x", "é"), "caf\xe9 x", "caf\xe9 x", "is not UTF-8"},
		{"str_replace", replace("z", ""), "a", "a", "Error: No replacement was performed"},
		{"str_replace", replace("a", ""), "a\nb\r\na a", "a\nb\r\na a", "at lines 1, 3;"},
		{"str_replace", replace("", "x"), "a", "a", "needs an old_str"},
		{"insert", insert(0, "x"), "\uFEFFa\r\n", "\uFEFFx\r\na\r\n", edited},
		{"insert", insert(1, "x\ny"), "a\nb\n", "a\nx\ny\nb\n", edited},
		{"insert", insert(1, "x"), "a\r\n", "a\r\nx\r\n", edited},
		{"insert", insert(2, "x"), "a\nb", "a\nb\nx", edited},
		{"insert", insert(3, "x"), "a\nb", "a\nb", "from 0 to 2"},
		{"insert", args{"new_str": "x"}, "a", "a", "needs insert_line"},
		{"create", args{"file_text": "x"}, "a", "a", "Error: File already exists at: " + w.Dir},
		{"undo_edit", nil, "a", "a", `invalid arguments: "command"`},
	}
	var calls []llmtest.Call
	for i, c := range cases {
		w.Write(string(rune('a'+i)), c.before)
		calls = append(calls, editor(w, c.command, string(rune('a'+i)), c.args))
	}
	w.Check(os.Symlink(w.Write("script", "old"), w.Dir+"/link"), os.Chmod(w.Dir+"/script", 0o755))
	results := w.Calls(append(calls,
		editor(w, "create", "new/file", args{"file_text": ""}), editor(w, "create", "other", nil),
		editor(w, "insert", "new", insert(0, "x")), editor(w, "str_replace", "missing/file", replace("a", "b")), editor(w, "str_replace", "link", replace("old", "new")))...)
	for i, c := range cases {
		w.Has(results[i], c.says)
		w.Equal(w.Read(string(rune('a'+i))), c.after)
	}
	for i, says := range []string{"New file created successfully at: " + w.Dir + "/new/file", "needs file_text", "not a regular file", "not found", edited} {
		w.Has(results[len(cases)+i], says)
	}
	w.Equal(w.Sh("test -x script -a -L link -a ! -e missing -a ! -e other; cat script new/file"), "new")
}

func TestEditorSharesTheRulesOfEdit(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Patch("[{id: tool-str-replace-editor, disabled: false}, {id: session-persistence-jsonl, config: {root: !!js dshHomePath('sessions'), compression: none}}]")
	w.Write("a", "one\n")
	w.Write(w.Home+"/.ssh/id_secret", "")
	change := editor(w, "str_replace", "a", args{"old_str": "one", "new_str": "two"})
	results := w.Calls(editor(w, "insert", "a", args{"insert_line": 1, "new_str": "x"}), editor(w, "view", "a", nil), change, edit("a", "two", "three"),
		editor(w, "create", "../home/outside", args{"file_text": "x"}), editor(w, "view", "../home/.ssh", nil))
	w.Has(results[0], "without reading it first")
	w.Equal(w.Read("a"), "three\n")
	w.Has(w.Read(w.Logs()[0]), `"oldText":"one\n","newText":"two\n"`)
	for _, denied := range results[4:] {
		w.Has(denied, "[sandbox: file access denied under workspace-write mode]")
		w.Lacks(denied, "escalation", "id_secret")
	}
	w.Equal(w.Exists(w.Home+"/outside"), false)
}

func TestEditorChangesCanBeRewound(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch(editorAlone + "    - {id: checkpoints, name: '@deepseek-ai/dsh-checkpoints'}")
	w.Write("a", "one\n")
	w.Calls(editor(w, "insert", "a", args{"insert_line": 0, "new_str": "zero"}), editor(w, "create", "b", args{"file_text": "x"}))
	w.Has(w.Rewind("1 files"), "changing 2 files")
	w.Equal(w.Sh("ls; cat a"), "a\none\n")
}

func TestEditorViewsAndChangesUnsavedText(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch(editorAlone)
	w.Write("f", "saved\n")
	w.API.Script(use(editor(w, "view", "f", nil), editor(w, "str_replace", "f", args{"old_str": "un", "new_str": "not "})), say("Done."))
	e := w.ACP("acp-editor", args{"fs": args{"readTextFile": true, "writeTextFile": true}})
	prompt := e.Ask(e.Open(), e2e.Words("Go"))
	for range 2 {
		e.Send(args{"id": e.Next("method", "fs/read_text_file")["id"], "result": args{"content": "unsaved\n"}})
	}
	written := e.Next("method", "fs/write_text_file")
	e.Send(args{"id": written["id"], "result": nil})
	e.Stops(prompt, "end_turn")
	e.HangUp()
	w.Has(w.API.Last().Texts("tool")[0], "1  unsaved")
	w.Equal([]string{written.Text("params.content"), w.Read("f")}, []string{"not saved\n", "saved\n"})
}
