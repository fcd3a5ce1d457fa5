//go:build unix

package e2e

import (
	"maps"
	"os"
	"strings"
	"syscall"
	"testing"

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

func (w *world) editor(command, path string, more args) llmtest.Call {
	all := args{"command": command, "path": w.dir + "/" + path}
	maps.Copy(all, more)
	return call("str_replace_editor", all)
}

func TestEditorViews(t *testing.T) {
	w := newWorld(t)
	w.patch(editorAlone)
	for path, content := range map[string]string{
		"a": "\uFEFFone\r\ntwo\n", "open": "x\ny", "empty": "", "long": strings.Repeat("界界界\n", 100_000), "binary": "\x00", "latin": "caf\xe9",
		"d/b": "", "d/.hidden": "", "d/sub/c": "", "d/sub/deep/d": "", "d/node_modules/m": "", "d/sub/__pycache__/p": "",
	} {
		w.write(path, content)
	}
	w.check(syscall.Mkfifo(w.dir+"/d/fifo", 0o600))
	span := func(path string, lines ...int) llmtest.Call { return w.editor("view", path, args{"view_range": lines}) }
	results := w.calls(
		w.editor("view", "a", nil), span("a", 2, 2), span("a", 3, -1), w.editor("view", "open", nil), w.editor("view", "empty", nil),
		span("long", 100_000, -1), w.editor("view", "d", nil),
		w.editor("view", "long", nil),
		span("a", 0, 1), span("a", 2, 1), span("a", 1, 4), span("a", 4, -1), span("a", 1), span("d", 1, 1),
		w.editor("view", "binary", nil), w.editor("view", "d/fifo", nil), w.editor("view", "none", nil), call("str_replace_editor", args{"command": "view", "path": "a"}),
		w.editor("view", "latin", nil))
	for i := range results {
		results[i] = strings.ReplaceAll(results[i], w.dir+"/", "")
	}
	w.equal(results[:7], []string{
		"Here's the content of a with line numbers (which has a total of 3 lines):\n     1  one\n     2  two\n     3  \n",
		"Here's the content of a with line numbers (which has a total of 3 lines) with view_range=[2, 2]:\n     2  two\n",
		"Here's the content of a with line numbers (which has a total of 3 lines) with view_range=[3, -1]:\n     3  \n",
		"Here's the content of open with line numbers (which has a total of 2 lines):\n     1  x\n     2  y\n",
		"Here's the content of empty with line numbers (which has a total of 1 lines):\n     1  \n",
		"Here's the content of long with line numbers (which has a total of 100001 lines) with view_range=[100000, -1]:\n100000  界界界\n100001  \n",
		"Here is what d holds, up to 2 levels deep, without hidden items, node_modules or __pycache__:\nd\td\nf\td/b\n?\td/fifo\nd\td/sub\nf\td/sub/c\nd\td/sub/deep\n",
	})
	w.has(results[7], "total of 100001 lines", "     1  界界界\n")
	w.equal([]int{strings.Index(results[7], "<") + len(clipped), strings.Count(results[7], "\uFFFD")}, []int{len(results[7]), 0})
	for _, result := range results[8:14] {
		w.has(result, `Error: invalid arguments: "view_range"`)
	}
	for i, cause := range []string{"binary file", "not a regular file", "not found", "not an absolute path"} {
		w.has(results[14+i], "Error: ", cause)
	}
	w.has(results[18], "     1  caf\uFFFD\n", "This file is not UTF-8")
}

func TestEditorChanges(t *testing.T) {
	w := newWorld(t)
	w.patch(editorAlone)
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
		{"create", args{"file_text": "x"}, "a", "a", "Error: File already exists at: " + w.dir},
		{"undo_edit", nil, "a", "a", `invalid arguments: "command"`},
	}
	var calls []llmtest.Call
	for i, c := range cases {
		w.write(string(rune('a'+i)), c.before)
		calls = append(calls, w.editor(c.command, string(rune('a'+i)), c.args))
	}
	w.check(os.Symlink(w.write("script", "old"), w.dir+"/link"), os.Chmod(w.dir+"/script", 0o755))
	results := w.calls(append(calls,
		w.editor("create", "new/file", args{"file_text": ""}), w.editor("create", "other", nil),
		w.editor("insert", "new", insert(0, "x")), w.editor("str_replace", "missing/file", replace("a", "b")), w.editor("str_replace", "link", replace("old", "new")))...)
	for i, c := range cases {
		w.has(results[i], c.says)
		w.equal(w.read(string(rune('a'+i))), c.after)
	}
	for i, says := range []string{"New file created successfully at: " + w.dir + "/new/file", "needs file_text", "not a regular file", "not found", edited} {
		w.has(results[len(cases)+i], says)
	}
	w.equal(w.sh("test -x script -a -L link -a ! -e missing -a ! -e other; cat script new/file"), "new")
}

func TestEditorSharesTheRulesOfEdit(t *testing.T) {
	w := confinedWorld(t)
	w.patch("[{id: tool-str-replace-editor, disabled: false}, {id: session-persistence-jsonl, config: {root: !!js dshHomePath('sessions'), compression: none}}]")
	w.write("a", "one\n")
	w.write(w.home+"/.ssh/id_secret", "")
	change := w.editor("str_replace", "a", args{"old_str": "one", "new_str": "two"})
	results := w.calls(w.editor("insert", "a", args{"insert_line": 1, "new_str": "x"}), w.editor("view", "a", nil), change, edit("a", "two", "three"),
		w.editor("create", "../home/outside", args{"file_text": "x"}), w.editor("view", "../home/.ssh", nil))
	w.has(results[0], "without reading it first")
	w.equal(w.read("a"), "three\n")
	w.has(w.read(w.logs()[0]), `"oldText":"one\n","newText":"two\n"`)
	for _, denied := range results[4:] {
		w.has(denied, "[sandbox: file access denied under workspace-write mode]")
		w.lacks(denied, "escalation", "id_secret")
	}
	w.equal(w.exists(w.home+"/outside"), false)
}

func TestEditorChangesCanBeRewound(t *testing.T) {
	w := newWorld(t)
	w.patch(editorAlone + "    - {id: checkpoints, name: '@deepseek-ai/dsh-checkpoints'}")
	w.write("a", "one\n")
	w.calls(w.editor("insert", "a", args{"insert_line": 0, "new_str": "zero"}), w.editor("create", "b", args{"file_text": "x"}))
	w.has(w.rewind("1 files"), "changing 2 files")
	w.equal(w.sh("ls; cat a"), "a\none\n")
}

func TestEditorViewsAndChangesUnsavedText(t *testing.T) {
	w := newWorld(t)
	w.patch(editorAlone)
	w.write("f", "saved\n")
	w.api.Script(use(w.editor("view", "f", nil), w.editor("str_replace", "f", args{"old_str": "un", "new_str": "not "})), say("Done."))
	e := w.acp("acp-editor", args{"fs": args{"readTextFile": true, "writeTextFile": true}})
	prompt := e.ask(e.open(), words("Go"))
	for range 2 {
		e.send(args{"id": e.next("method", "fs/read_text_file")["id"], "result": args{"content": "unsaved\n"}})
	}
	written := e.next("method", "fs/write_text_file")
	e.send(args{"id": written["id"], "result": nil})
	e.stops(prompt, "end_turn")
	e.hangUp()
	w.has(w.api.Last().Texts("tool")[0], "1  unsaved")
	w.equal([]string{written.text("params.content"), w.read("f")}, []string{"not saved\n", "saved\n"})
}
