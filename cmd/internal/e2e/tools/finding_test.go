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

// An answer is a call, and the result that it must have with the project's directory left out.
type answer struct {
	call llmtest.Call
	want string
}

// checkAnswers makes all the calls in one run. A "…" in what is wanted stands for anything.
func checkAnswers(w *e2e.World, answers []answer) {
	var calls []llmtest.Call
	for _, a := range answers {
		calls = append(calls, a.call)
	}
	for i, result := range w.Calls(calls...) {
		result = strings.ReplaceAll(result, w.Dir+"/", "")
		if parts := strings.Split(answers[i].want, "…"); len(parts) > 1 {
			w.Has(result, parts...)
		} else {
			w.Equal(result, answers[i].want)
		}
	}
}

func writeAll(w *e2e.World, files map[string]string) {
	for name, content := range files {
		w.Write(name, content)
	}
}

func TestGrepOptions(t *testing.T) {
	w := e2e.NewWorld(t)
	writeAll(w, map[string]string{
		"a.go": "1\r\n2\r\nhit\r\n4\r\nHIT\r\n6\r\n7\r\n8\r\nhit", "b.ts": "hit\n", "b.test.ts": "hit\n",
		"min.js": strings.Repeat("x", 9000) + "middle" + strings.Repeat("y", 9000),
		"big":    strings.Repeat("fifteen letters\n", 8191) + "the line before\nedge\nafter\n", // The buffer ends at "edge".
	})
	with := func(a args) llmtest.Call { return call("grep", a) }
	checkAnswers(w, []answer{
		{
			with(args{"pattern": "hit", "path": "a.go", "context": 1, "ignore_case": true}),
			"Found 3 matches\n\na.go\nLine 2- 2\nLine 3: hit\nLine 4- 4\nLine 5: HIT\nLine 6- 6\n--\nLine 8- 8\nLine 9: hit",
		},
		{
			with(args{"pattern": "edge", "context": 1}),
			"Found 1 match\n\nbig\nLine 8192- the line before\nLine 8193: edge\nLine 8194- after",
		},
		{with(args{"pattern": "hit", "files_only": true}), "Found 3 files\n\na.go\nb.test.ts\nb.ts"},
		{with(args{"pattern": "hit", "files_only": true, "include": "*.go, *.{ts,tsx},!*.test.ts"}), "Found 2 files\n\na.go\nb.ts"},
		{llmtest.Grep("middle", "", ""), "Found 1 match\n\nmin.js\nLine 1: ..." +
			strings.Repeat("x", 1000) + "middle" + strings.Repeat("y", 994) + " (line truncated)"},
		{llmtest.Grep(`hit\n4$`, "", ""), "Found 1 match\n\na.go\nLine 3: hit\nLine 4: 4"},
		{llmtest.Grep(`before[\s\S]*?after`, "", ""), "Found 1 match…Line 8192: the line before\nLine 8193: edge\nLine 8194: after"},
	})
}

func TestGrepNeverSaysNothingOfWhatIsThere(t *testing.T) {
	w := e2e.NewWorld(t)
	writeAll(w, map[string]string{
		"app/[lang]/(shop)/page.tsx": "call(items[0])\nre\u0301sume\u0301\nf(\n  arg)\n", "{{name}}/x.py": "call()",
		"gbk.txt": "\xd7\xdc\xbc\xdb\n", ".gitignore": "dist/\n", "dist/out.js": "built", ".env": "TOKEN=built", "blob": "\x00\x00built",
		"wide/a.txt": "w\x00i\x00d\x00e\x00\n\x00", "a.pdf": "%PDF-1.4\n1 0 obj\n",
	})
	const page = "Found 1 match\n\napp/[lang]/(shop)/page.tsx\n"
	checkAnswers(w, []answer{
		{llmtest.Grep("items", "", "app/[lang]/(shop)/*.tsx"), page + "Line 1: call(items[0])"},
		{llmtest.Grep("items", "app/[lang]", ""), page + "Line 1: call(items[0])"},
		{llmtest.Grep("items", `app/\[lang\]`, ""), page + "Line 1: call(items[0])"},
		{llmtest.Grep("call", "app/**/*.tsx", ""), page + "Line 1: call(items[0])"},
		{llmtest.Grep("call", "", "{{name}}/*.py"), "Found 1 match\n\n{{name}}/x.py\nLine 1: call()"},
		{llmtest.Grep("call(it", "", ""), page + "…as literal text"},
		{llmtest.Grep("items[0]", "", ""), page + "…as literal text"},
		{llmtest.Grep("call(it|absent(", "", ""), page + "…parentheses as literal text"},
		{llmtest.Grep(`items\|absent`, "", ""), page + `…as "or"`},
		{llmtest.Grep(`f\(\s*arg`, "", ""), page + "Line 3: f(\nLine 4:   arg)…across lines"},
		{llmtest.Grep("résumé", "app", ""), page + "Line 2: re\u0301sume\u0301"},
		{llmtest.Grep("总价", "", "gbk.*"), "No matches found…1 file is not UTF-8…gbk.txt"},
		{llmtest.Grep("wide", "wide", ""), "No matches found…not UTF-8…wide/a.txt"},
		{llmtest.Grep("ITEMS", "app", ""), "No matches found\n\n(With ignore_case there are matches in app/[lang]/(shop)/page.tsx.)"},
		{llmtest.Grep("built", "", ""), "No matches found…ignored, hidden or binary files: .env, blob, dist/out.js. "},
		{llmtest.Grep("built", "", "dist/*.js"), "Found 1 match\n\ndist/out.js\nLine 1: built"},
		{llmtest.Grep("call", "", "*.rs"), "No matches found\n\n(No file was searched: check include and path.)"},
		{llmtest.Grep(`\w\s+$|,\s+$`, "app", ""), "No matches found"},
		{llmtest.Grep("obj", "a.pdf", ""), "No matches found\n\n(PDFs are not searched; read gives their text.)"},
		{llmtest.Grep("call(?=x)", "app", ""), "Error: …look-around"},
		{llmtest.Grep("call", "App", ""), `Error: cannot search "App": not found; did you mean "app"?`},
	})
}

func TestGlobPutsTheProjectFirst(t *testing.T) {
	w := e2e.NewWorld(t)
	writeAll(w, map[string]string{
		"src/build/own.js": "", "dist/bundle.js": "", "app/[lang]/page.tsx": "", "app/[[...all]]/[id].tsx": "",
		"docs/README.md": "", "docs/re\u0301sume\u0301\u202f1.txt": "", "node_modules/one/only.cjs": "",
	})
	for i := range 150 {
		w.Write(fmt.Sprintf("node_modules/many/%d.js", i), "")
	}
	w.Check(os.Symlink("docs/README.md", w.Dir+"/link.rst"))
	glob := func(pattern string) llmtest.Call { return call("glob", args{"pattern": pattern}) }
	checkAnswers(w, []answer{
		{glob("**/*.js"), "src/build/own.js\ndist/bundle.js\n\n(Left out, in whole or part, as ignored, dependencies or " +
			"build output: node_modules/. Give one as path to list it.)"},
		{glob("*.cjs"), "node_modules/one/only.cjs"},
		{glob("node_modules/**/*.js"), "…Showing 100 of 150 paths"},
		{glob("**/node_modules/many/*.js"), "…Showing 100 of 150 paths"},
		{glob("app/[lang]/*.tsx"), "app/[lang]/page.tsx"},
		{glob("app/[lang]/[o-q]*.{ts,tsx}"), "app/[lang]/page.tsx"},
		{glob("app/[[...all]]/[id].tsx"), "app/[[...all]]/[id].tsx"},
		{glob("{src/build,nowhere}/*.js"), "src/build/own.js"},
		{glob("résumé 1.*"), "docs/re\u0301sume\u0301\u202f1.txt"},
		{glob("*.rst"), "link.rst"},
		{glob("**/build"), "No files found\n\n(Directories that match: src/build/.)"},
		{glob("*/"), "No files found\n\n(Directories that match: app/, dist/, docs/, node_modules/, src/.)"},
		{glob("readme.*"), "No files found\n\n(In another case or at another depth, it matches docs/README.md.)"},
		{glob("build/*.js"), "No files found\n\n(In another case or at another depth, it matches src/build/own.js.)"},
	})
}

func TestNamesThatLookTheSame(t *testing.T) {
	w := e2e.NewWorld(t)
	const dir, file = "cafe\u0301", "cafe\u0301/re\u0301sume\u0301\u00a01.md"
	writeAll(w, map[string]string{file: "one\n", "Shot 1\u202fPM.png": e2e.Picture(2, 2), "a\u00a0b": "", "a\u202fb": ""})
	checkAnswers(w, []answer{
		{read("café/résumé 1.md"), "…1: one"},
		{call("edit", args{"file_path": "café/résumé 1.md", "old_string": "one", "new_string": "two"}), "…"},
		{llmtest.Grep("two", "café", ""), "Found 1 match…"},
		{write("café/résumé 1.md", "three\n"), "…Updated file"},
		{write("café/new/é.md", "new\n"), "…Created file"},
		{call("glob", args{"pattern": "café/new/*"}), "…é.md"},
		{call("read_image", args{"file_path": "Shot 1 PM.png"}), "…2x2 px"},
		{write("a b", ""), `Error: …a\u00a0b"…a\u202fb"`},
	})
	w.Equal(w.Read(file)+w.Read(dir+"/new/é.md"), "three\nnew\n")
	entries, err := os.ReadDir(w.Dir)
	w.Check(err)
	w.Equal(len(entries), 4)
}

func TestReadSaysWhatIsThere(t *testing.T) {
	w := e2e.NewWorld(t)
	writeAll(w, map[string]string{
		"src/util.ts": "", "src/Main.go": "", "src/deep/moved.go": "", "node_modules/x/moved.go": "",
		"a.png": e2e.Picture(3, 2), "a.docx": "PK\x03\x04\x00\x00", "a.db": "SQLite format 3\x00", "bad.pdf": "%PDF-1.4\n1 0 obj\n",
	})
	checkAnswers(w, []answer{
		{read("src/util.js"), `Error: cannot read "src/util.js": not found; did you mean "src/util.ts"?`},
		{read("src/mian.go"), `…did you mean "src/Main.go"?`},
		{read("lib/moved.go"), `…did you mean "src/deep/moved.go"?`},
		{call("edit", args{"file_path": "src/utils.ts", "old_string": "a", "new_string": "b"}), `…did you mean "src/util.ts"?`},
		{read("src"), "<path>src</path>\n<type>directory</type>\n<content>\n1: Main.go\n2: deep/\n3: util.ts\n…"},
		{read("a.png"), "<type>image</type>…3x2 px"},
		{read("a.docx"), "Error: …binary file (a document"},
		{read("a.db"), "Error: …sqlite3"},
		{read("bad.pdf"), "Error: …it is a PDF, and pdftotext"},
	})
	w.Equal(w.SentImages(), []string{"png 3x2"})
}

func TestReadGivesTheTextOfAPDF(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Needs("pdftotext")
	document := func(drawing string) string {
		return "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj\n" +
			"3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents 4 0 R" +
			"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj\n" +
			fmt.Sprintf("4 0 obj <</Length %d>> stream\n%s\nendstream endobj\n", len(drawing), drawing) +
			"trailer <</Root 1 0 R>>\n%%EOF\n"
	}
	writeAll(w, map[string]string{"a.pdf": document("BT /F 12 Tf 20 100 Td (Total due) Tj ET"), "scan.pdf": document("")})
	checkAnswers(w, []answer{
		{read("a.pdf"), "<type>pdf</type>\n<content>\n1: [page 1]\n2: Total due\n…"},
		{read("scan.pdf"), "Error: …it has no text"},
	})
}

func TestSuggestionsKeepTheSandboxsSecrets(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Write(w.Home+"/.ssh/cle\u0301", "secret")
	w.Write(w.Home+"/seen", "")
	w.Check(os.Symlink(w.Home+"/.ssh", w.Dir+"/lie\u0301n"), os.Symlink(w.Home+"/.ssh/cle\u0301", w.Dir+"/key.pem"))
	results := w.Calls(
		read("lién/clé"), read("lién"), read("~/.ssj"), read("~"), read("key.pen"),
		llmtest.Grep("secret", "~", ""), call("glob", args{"pattern": "~/*"}), call("glob", args{"pattern": "*.pem"}),
	)
	w.Has(results[0], "may hold credentials")
	w.Has(results[1], "may hold credentials")
	w.Lacks(results[0]+results[1], "cle\u0301")
	w.Has(results[3], "seen")
	w.Lacks(strings.Join(results[2:], "\n"), ".ssh", "key.pem")
}

func TestTallScreenshotsStayReadable(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write("page.png", e2e.Picture(64, 16000))
	w.Write("strip.png", e2e.Picture(16000, 64))
	w.API.Script(use(call("read_image", args{"file_path": "page.png"})), say("Seen."))
	w.OK("exec", "-i", "page.png", "-i", "strip.png", "look")
	sent := w.SentImages()
	w.Equal(len(sent), 19)
	w.Equal(sent[8:11], []string{"png 64x1823", "png 2000x8", "png 64x1822"})
	w.Has(w.API.Last().Texts("user")[0], "[page.png is 64x16000 px; shown from the top in 9 slices", "reduced to 12%")
	w.Has(w.API.Last().Texts("tool")[0], "64x16000 px", "9 slices")
}

func TestPastAGatewaysCapTheOldestImageGoes(t *testing.T) {
	w := e2e.NewWorld(t)
	view := func(side int) llmtest.Reply {
		return use(call("read_image", args{"file_path": w.Write(fmt.Sprint(side, ".png"), e2e.Picture(side, side))}))
	}
	refusal := llmtest.Refuse(400, "At most 2 image(s) may be provided in one request.")
	w.API.Script(view(1), view(2), view(3), refusal, view(4), say("Seen."))
	w.Has(w.OK("exec", "look").Stderr, "only the newest images")
	w.Equal(w.SentImages(), []string{"png 3x3", "png 4x4"})
}
