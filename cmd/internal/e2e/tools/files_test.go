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

// body returns what a read's envelope holds.
func body(result string) string {
	_, content, ok := strings.Cut(result, "<content>\n")
	if !ok {
		return result
	}
	return strings.TrimSuffix(content, "\n</content>")
}

func TestRead(t *testing.T) {
	const two = "1: one\n2: 界\n\n(End of file - total 2 lines)"
	for name, tt := range map[string]struct {
		content string
		more    args
		want    string
	}{
		"plain":         {"one\n界\n", nil, two},
		"no final LF":   {"one\n界", nil, two},
		"BOM and CRLF":  {"\uFEFFone\r\n界\r\n", nil, two},
		"UTF-16":        {"\xff\xfeo\x00n\x00e\x00\n\x00\x4c\x75", nil, two},
		"bare CR":       {"one\r界\r", nil, two},
		"empty":         {"", nil, "(End of file - total 0 lines)"},
		"window":        {"a\nb\nc\nd", args{"offset": 2, "limit": 2}, "2: b\n3: c\n\n(Showing lines 2-3 of 4. Use offset=4 to continue.)"},
		"exact end":     {"a\nb\n", args{"offset": 2, "limit": 1}, "2: b\n\n(End of file - total 2 lines)"},
		"deep":          {strings.Repeat("filler\n", 99_999) + "last", args{"offset": 100_000}, "100000: last\n\n(End of file - total 100000 lines)"},
		"long line":     {strings.Repeat("界", 100_000) + "\nb", nil, "1: " + strings.Repeat("界", 2000) + "... (line truncated to 2000 chars)\n2: b\n\n(End of file - total 2 lines)"},
		"past the end":  {"a\n", args{"offset": 2}, "Error: offset 2 is beyond the end of the file, which has 1 line"},
		"limit too big": {"a\n", args{"limit": 2001}, "1: a\n\n(End of file - total 1 lines)"},
		"binary":        {"a\x00b", nil, `Error: cannot read "DIR/f": binary file`},
		"Latin-1": {"caf\xe9\n", nil, "1: caf\uFFFD\n\n(End of file - total 1 lines)\n" +
			"(This file is not UTF-8. Bytes shown as \uFFFD cannot be matched; edit the text around them.)"},
	} {
		t.Run(name, func(t *testing.T) {
			w := e2e.NewWorld(t)
			w.Write("f", tt.content)
			arguments := args{"file_path": "f"}
			maps.Copy(arguments, tt.more)
			w.Equal(strings.ReplaceAll(body(w.Calls(call("read", arguments))[0]), w.Dir, "DIR"), tt.want)
		})
	}
}

func TestReadCapsItsOutputAndRefusesSpecialFiles(t *testing.T) {
	w := e2e.NewWorld(t)
	path := w.Write("big", strings.Repeat(strings.Repeat("x", 1000)+"\n", 100))
	w.Check(syscall.Mkfifo(w.Dir+"/pipe", 0o600))
	results := w.Calls(read("big"), read("pipe"), read("/dev/zero"), call("grep", args{"pattern": "y"}))
	w.Has(results[0], "<path>"+path+"</path>\n<type>file</type>\n<content>\n1: x", "\n\n(Output capped. Showing lines 1-50. Use offset=51 to continue.)")
	for _, result := range results[1:3] {
		w.Has(result, "not a regular file")
	}
	w.Equal(results[3], "No matches found")
}

func TestChangesKeepEveryOtherByte(t *testing.T) {
	for name, tt := range map[string]struct {
		before string
		change llmtest.Call
		after  string
	}{
		"mixed endings":      {"a\r\nb\r\nc\nd\n", edit("f", "a\nb", "x\ny\nz"), "x\r\ny\r\nz\r\nc\nd\n"},
		"new line in CRLF":   {"a\r\nb", edit("f", "b", "b\nc"), "a\r\nb\r\nc"},
		"bare CR":            {"a\rb\rc\r", edit("f", "a\nb", "x\ny\nz"), "x\ry\rz\rc\r"},
		"write over CR":      {"a\rb\r", write("f", "a\nc\n"), "a\rc\r"},
		"BOM":                {"\uFEFFa\n", edit("f", "a", "b"), "\uFEFFb\n"},
		"Latin-1":            {"caf\xe9 x", edit("f", "x", "y"), "caf\xe9 y"},
		"UTF-16":             {"\xfe\xff\x00a\x00\r\x00\n", edit("f", "a", "界"), "\xfe\xff\x75\x4c\x00\r\x00\n"},
		"replace all":        {"a a\r\na", call("edit", args{"file_path": "f", "old_string": "a", "new_string": "$1", "replace_all": true}), "$1 $1\r\n$1"},
		"write over CRLF":    {"\uFEFFa\r\nb\r\n", write("f", "a\nc\n"), "\uFEFFa\r\nc\r\n"},
		"write over mixed":   {"a\r\nb\r\nc\nd\n", write("f", "a\nB\nc\nD\n"), "a\r\nB\r\nc\nD\n"},
		"write only endings": {"a\r\n", write("f", "a\n"), "a\n"},
		"mixing encodings":   {"\xd6\xd0 x", edit("f", "x", "你好"), "\xd6\xd0 x"},
		"write to empty":     {"a\n", write("f", ""), ""},
		"write mangled":      {"caf\xe9\n", write("f", "caf\uFFFD\nmore\n"), "caf\xe9\n"},
		"ambiguous":          {"a\na\n", edit("f", "a", "b"), "a\na\n"},
		"ambiguous overlap":  {"aaa", edit("f", "aa", "b"), "aaa"},
	} {
		t.Run(name, func(t *testing.T) {
			w := e2e.NewWorld(t)
			w.Write("f", tt.before)
			result := w.Calls(read("f"), tt.change)[1]
			w.Equal(w.Read("f"), tt.after)
			w.Equal(strings.HasPrefix(result, "Error: "), tt.before == tt.after)
		})
	}
}

func TestChangesKeepLinksAndModes(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Env["DSH_PERMISSION_MODE"] = "danger-full-access" // Confined, an edit parts a hard link.
	w.Sh("echo a >script; chmod 755 script; echo a >real; ln -s real soft; echo a >one; ln one two; ln -s made dangling; touch plain")
	w.Calls(read("script"), edit("script", "a", "b"), read("soft"), edit("soft", "a", "b"), read("one"), edit("one", "a", "b"), write("dangling", "b\n"))
	w.Equal(w.Sh("cat script real two made; readlink soft dangling; ls -A"), "b\nb\nb\nb\nreal\nmade\ndangling\nmade\none\nplain\nreal\nscript\nsoft\ntwo\n")
	mode := func(name string) os.FileMode {
		info, err := os.Stat(w.Dir + "/" + name)
		w.Check(err)
		return info.Mode()
	}
	w.Equal([]os.FileMode{mode("script"), mode("made")}, []os.FileMode{0o755, mode("plain")})
}

func TestChangesThatCannotBeMadeLoseNothing(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Sh("echo a >one; ln one two; yes | head -n 1000001 >many")
	w.Under(`ulimit -f 8; exec "$@"`)
	results := w.CallsWith([]string{"--ephemeral", "--yolo"}, read("one"), write("one", strings.Repeat("b", 10_000)), read("many"), edit("many", "y", "n"))
	w.Has(results[1]+results[3], "file too large", "limit of 1000000 places")
	w.Equal(w.Read("two"), "a\n")
}

func TestEveryToolKnowsTheHome(t *testing.T) {
	w := e2e.NewWorld(t)
	file := w.Write(w.Home+"/notes/a.txt", "needle\n")
	results := w.Calls(read("~/notes/a.txt"), llmtest.Grep("needle", "~/notes", ""), call("glob", args{"pattern": "~/notes/*"}), bash("ls $PWD/*", args{"workdir": "~/notes"}))
	for _, result := range results {
		w.Has(result, file)
		w.Lacks(result, "Error")
	}
}

func TestMarkersOfShortenedResultsAreNotWritten(t *testing.T) {
	w := e2e.NewWorld(t)
	content := "top\n" + strings.Repeat("x", 3000) + "\n"
	w.Write("f", content)
	w.Write("many", strings.Repeat("\n", 3000))
	w.Write("wide", strings.Repeat(content, 50))
	shown := w.Calls(read("f"), llmtest.Grep("xxx", "f", ""), read("many"), read("wide"), bash("seq 20000"), bash("seq 12000"),
		bash("yes | head -n 9000"), bash("seq -s, 20000"), bash("seq -f 'error: %g' 9000"))
	var cut []string
	for i, marker := range []string{
		"(line truncated to", "(line truncated)", "(Showing", "(Output capped", "[output truncated", " omitted", " repeats", "cut ...]\n", " other lines",
	} {
		for line := range strings.Lines(shown[i]) {
			if strings.Contains(line, marker) {
				cut = append(cut, line)
			}
		}
	}
	w.Equal(len(cut), 9)
	calls := []llmtest.Call{read("f")}
	for _, line := range cut {
		calls = append(calls, write("f", "top\n"+line), edit("f", "top", strings.TrimSpace(line)), write("copy", line))
	}
	for _, result := range w.Calls(calls...)[1:] {
		w.Has(result, "Error: ", "marks where a tool left something out")
	}
	w.Equal([]any{w.Read("f"), w.Exists("copy")}, []any{content, false})

	w.Write("doc", "... (line truncated to 10 chars)\n")
	w.Calls(read("doc"), edit("doc", "to 10 chars)", "to 20 chars)\n... (line truncated to 30 chars)"), write("code", `mark = " (line truncated)", f"(Showing lines {a}-{b} of {n})"`))
	w.Has(w.Read("doc")+w.Read("code"), "to 30 chars", "mark = ")
}

func TestOnlyNewContentMakesAFileStale(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write("read", "one")
	w.Write("same-size", "one")
	w.Write("large", "one\n"+strings.Repeat("\n", 2<<20))
	results := w.Calls(write("s.sh", "one"), read("read"), read("same-size"), read("large"), edit("large", "one", "uno"),
		bash("chmod +x s.sh; cp read copy; mv copy read; cp -p same-size times; printf eno >same-size; touch -r times same-size; echo >>large"),
		write("s.sh", "two"), write("read", "two"), write("same-size", "two"), write("large", "two"))
	w.Has(results[4], "updated successfully")
	w.Equal([]string{w.Read("s.sh"), w.Read("read"), w.Sh("test -x s.sh")}, []string{"two", "two", ""})
	w.Has(results[8], "file changed since it was read")
	w.Has(results[9], "file changed since it was read")
}
