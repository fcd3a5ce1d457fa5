//go:build unix

package tools_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func applyPatch(body string) llmtest.Call {
	return call("apply_patch", args{"input": "*** Begin Patch\n" + body + "\n*** End Patch\n"})
}

func TestEditsWithOneReadingAreMade(t *testing.T) {
	w := e2e.NewWorld(t)
	path := w.Write("f.txt", "top\r\n\tif a {  \n\t\tb(“x”)\r\n\t}\r\n")
	w.Write("twins", "\tone\n\ttwo\nmiddle\n\t\tone\n\t\ttwo\n")
	results := w.Calls(
		edit("f.txt", "2:     if a {\n3:         b(\"x\")", "    if a {\n        b(\"x\")\n        c()"),
		edit("twins", "  one\n  two", "  three"),
		edit("f.txt", "if a {\n\t\tb(y)\n\t\tc()", "gone"),
		edit("f.txt", "unheard of", "gone"))
	w.Equal(w.Read("f.txt"), "top\r\n\tif a {  \n\t\tb(“x”)\r\n\t\tc()\r\n\t}\r\n")
	w.Equal(results[0], "The file "+path+" has been updated successfully.\n"+
		"old_string matched at line 2 except for indentation and line numbers and look-alike characters; "+
		"the new text was fitted to the file.")
	w.Has(results[1], "Error: old_string matched 2 times", "at lines 1, 4", "3: middle\n4: \t\tone\n")
	w.Has(results[2], "Error: old_string was not found", "1: top\n2: \tif a {  \n3: \t\tb(“x”)\n4: \t\tc()\n5: \t}")
	w.Has(results[3], "nor anything like it")
}

func TestEditsThatWouldMisleadAreRefused(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch("- {id: tool-str-replace-editor, disabled: false}")
	const content = "if x:\n  a()\n  b()\n"
	w.Write("f", content)
	results := w.Calls(
		edit("f", "a() \n  b()", "a()\n  b()"), applyPatch("*** Update File: f\n if x:"), edit("f", "", "all"),
		editor(w, "str_replace", "f", args{"old_str": "a()", "file_text": "c()"}), edit("new", "", "fresh"))
	for i, want := range []string{"would leave", "would leave", "must not be empty", "does not take file_text"} {
		w.Has(results[i], "Error: ", want)
	}
	w.Equal([]string{w.Read("f"), w.Read("new")}, []string{content, "fresh"})
}

func TestOnlyWhatTheTextCannotVouchForNeedsARead(t *testing.T) {
	w := e2e.NewWorld(t)
	path := w.Write("f", "one two x x\n")
	everywhere := call("edit", args{"file_path": "f", "old_string": "x", "new_string": "y", "replace_all": true})
	results := w.Calls(
		edit("f", "one", "1"), write("f", "lost"), everywhere, applyPatch("*** Add File: f\n+lost"),
		read("f"), bash("echo more >>f"), edit("f", "two", "2"), write("f", "lost"), applyPatch("*** Delete File: f"),
		read("f"), everywhere, write("a/b/new", "fresh"), edit("a/b/new", "fresh", "edited"), write("a/b/new", "again"))
	for _, unseen := range results[1:4] {
		w.Has(unseen, "Error: cannot ", fmt.Sprintf("%q without reading it first", path))
	}
	w.Has(results[7], "file changed since it was read")
	w.Has(results[8], "file changed since it was read")
	w.Equal([]string{w.Read("f"), w.Read("a/b/new")}, []string{"1 2 y y\nmore\n", "again"})
	w.Has(w.CallsWith([]string{"resume", "--last"}, write("a/b/new", "x"))[0], "without reading it first")
}

func TestApplyPatch(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Sh(`printf 'a\r\n\tb\r\nc' >run.sh; chmod 775 run.sh; printf '\0\1' >blob; echo x >gone; echo 'p
q
r' >twice`)
	w.API.Script(llmtest.Use(applyPatch(`*** Update File: run.sh
*** Move to: bin/run
@@
 a
-    b
+    B
@@
 c
+d
*** Add File: new/file
+fresh
*** Delete File: gone
*** Update File: blob
*** Move to: blob2
*** Update File: twice
-p
+P
 q
@@
 q
-r
+R
*** Update File: ./twice
-P
+PP`)), llmtest.Say("Done."))
	r := w.OK("exec", "--json", "Do it")
	w.Has(r.Results()[0], "Success. Updated the following files:\n"+
		"M bin/run, moved from run.sh\nA new/file\nD gone\nM blob2, moved from blob\nM twice\n", "except for indentation")
	w.Equal(w.Sh("find . -type f | sort; test -x bin/run; cat bin/run new/file blob2 twice"),
		"./bin/run\n./blob2\n./new/file\n./twice\n"+"a\r\n\tB\r\nc\r\nd"+"fresh\n"+"\x00\x01"+"PP\nq\nR\n")
	w.Has(r.Stdout, fmt.Sprintf(`{"path":"%s/gone","kind":"delete"}`, w.Dir))
}

func TestAPatchIsWholeOrNothing(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Sh("git init -q; echo a >one; printf 'x\\ny\\nx\\n' >two; ln -s one link; mkdir dir; echo secret >" + w.Home + "/outside")
	const start = "*** Add File: made/new\n+n\n*** Update File: one\n-a\n+b\n"
	faults := map[string]string{
		"*** Update File: two\n-z\n*** Update File: none\n-a":     "not found",
		"*** Update File: two\n-x\n+w":                            "hunk 1 matched 2 times",
		"*** Update File: two\n-y\n+1\n@@\n-y\n+2":                "two hunks change the same lines",
		"*** Update File: two\n*** Move to: one":                  "which exists",
		"*** Delete File: link":                                   "symbolic link",
		"*** Delete File: dir":                                    "not a regular file",
		"*** Delete File: ../home/outside":                        "[sandbox: file access denied",
		"*** Update File: two\n*** Move to: .git/hooks/pre-push":  "[sandbox: file access denied",
		"*** Add File: cut\n+... (line truncated to 2000 chars)":  "marks where a tool left something out",
		"*** Add File: made/new/under-a-file\n+found only at end": "made/new/under-a-file",
		"*** Add File: big\n+" + strings.Repeat("x", 40_000):      "file too large",
	}
	var calls []llmtest.Call
	var wanted []string
	for fault, want := range faults {
		calls, wanted = append(calls, applyPatch(start+fault)), append(wanted, want)
	}
	w.Under(`ulimit -f 32; exec "$@"`)
	for i, result := range w.CallsWith([]string{"--ephemeral"}, calls...) {
		w.Has(result, "Error: ", wanted[i])
	}
	w.Equal(w.Sh("ls -A; cat one two ../home/outside"), ".git\ndir\nlink\none\ntwo\n"+"a\n"+"x\ny\nx\n"+"secret\n")
}

func TestAPatchMeetsTheGuardsOfEdits(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Hooks("PreToolUse", "Edit|Write", `! grep -q '"file_path":"[^"]*/guarded"' || { echo keep out >&2; exit 2; }`)
	w.Write("guarded", "a\n")
	results := w.Calls(applyPatch("*** Add File: free\n+a\n*** Delete File: guarded"), applyPatch("*** Add File: other\n+a"))
	w.Has(results[0], "a hook refused this call: keep out")
	w.Equal(w.Sh("ls"), "guarded\nhooks.json\nother\n")
}

func TestAConfinedEditPartsAHardLink(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	cached := w.Write(w.Home+"/cache/lib.txt", "old\n")
	w.Check(os.Link(cached, w.Dir+"/lib.txt"))
	w.Has(w.Calls(edit("lib.txt", "old", "new"))[0], "had other hard links")
	w.Equal([]string{w.Read("lib.txt"), w.Read(cached)}, []string{"new\n", "old\n"})
}

func TestHalfOfACharacterIsNeverReplaced(t *testing.T) {
	w := e2e.NewWorld(t)
	const shiftJIS = "\x95\x5c a\\b\n" // 表 ends in a backslash.
	w.Write("f", shiftJIS)
	everywhere := call("edit", args{"file_path": "f", "old_string": `\`, "new_string": "/", "replace_all": true})
	results := w.Calls(read("f"), everywhere, edit("f", `\ a`, "/ a"), edit("f", `a\b`, "a/b"))
	w.Has(results[1], "second half of a character")
	w.Has(results[2], "second half of a character")
	w.Equal(w.Read("f"), "\x95\x5c a/b\n")
}

func TestSyntaxIsCheckedWithoutRunningTheProject(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Needs("python3")
	w.Write("sitecustomize.py", "open('ran', 'w')")
	w.Env["PYTHONPATH"] = w.Dir
	w.Calls(write("a.py", "import os\nx = [(1\n"))
	w.Has(w.Told(), "new syntax errors", "a.py:2: ")
	w.Equal(w.Exists("ran"), false)
}

func TestCallsAreRepairedBeforeHooksSeeThem(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Hooks("PreToolUse", "bash", "cat >>"+w.Root+"/seen")
	w.Write("doc/f", "Needle\n")
	slipped := call("Shell", args{"cmd": "ls", "cwd": "doc"})
	w.API.Script(llmtest.Use(slipped, call("grep", args{"pattern": "needle", "-i": "true"}),
		call("bash", args{"command": "touch ran", "user": "root"}), call("read", args{"file_path": args{"a": 1}})), llmtest.Say("Done."))
	r := w.OK("exec", "--json", "Do it")
	results := r.Results()
	w.Has(results[0], "f\n[took the tool \"Shell\" as \"bash\"; took ", `"cwd" as "workdir"`)
	w.Has(results[1], "Line 1: Needle")
	w.Has(results[2], `Error: invalid arguments: bash does not take "user"`)
	w.Equal(results[3], `Error: invalid arguments: "file_path": type must be "string", not {"a":1}`)
	w.Equal(w.Exists("ran"), false)
	w.Has(w.Read(w.Root+"/seen"), `"tool_name":"bash"`, `"workdir":"doc"`)
	w.Lacks(r.Stdout, `"name":"Shell"`)
	// The model's own words go back to it, so the cache holds.
	w.Has(string(w.API.Last().Body), `"name":"Shell"`)
}
