package web

import (
	"fmt"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/event"
)

func TestMarkdown(t *testing.T) {
	const link = `rel="noreferrer noopener" target="_blank"`
	for source, want := range map[string]string{
		"a **b** _c_ ~~d~~ `<e>`":        "a <strong>b</strong> <em>c</em> <del>d</del> <code>&lt;e&gt;</code>",
		"Vec<T> &amp; __init__ ~5 to ~9": "Vec&lt;T&gt; &amp;amp; __init__ ~5 to ~9",
		`C:\me\.ssh \*a\* 2*3*4`:         `C:\me\.ssh *a* 2*3*4`,
		"src/**/*.go and **/*.js":        "src/**/*.go and **/*.js",
		"**注意：**这是":                      "<strong>注意：</strong>这是",
		"[1]: a note":                    "[1]: a note",
		"a\u202eb":                       "a\ufffdb",

		"<script>alert(1)</script>":       "&lt;script&gt;alert(1)&lt;/script&gt;",
		"<img src=x onerror=alert(1)>":    "&lt;img src=x onerror=alert(1)&gt;",
		"[a](javascript:alert(1))":        "a",
		"[a](&#106;avascript:alert(1))":   "a",
		"[a](data:text/html,x) [b](/api)": "a b",
		"[a](//example.com) [b](#other)":  "a b",
		"![a](javascript:alert(1))":       "a",
		"[a](https://example.com?b&c)":    `<a href="https://example.com?b&amp;c" ` + link + `>a</a>`,
		"![a](https://example.com/a.png)": `<a href="https://example.com/a.png" ` + link + `>a</a>`,
	} {
		if got := string(renderMarkdown(source)); got != "<p>"+want+"</p>\n" {
			t.Errorf("%q is %q, want %q", source, got, want)
		}
	}
	got := string(renderMarkdown("```go\"><b\nx\n```\n```go\nreturn \"<\"\n```"))
	for _, want := range []string{"<figcaption>go&#34;&gt;&lt;b</figcaption>", `<span class="keyword">return</span>`, "&lt;&#34;</span></code>"} {
		if !strings.Contains(got, want) {
			t.Errorf("code is %q, without %q", got, want)
		}
	}
}

// longReplies are the shapes that a long reply can have, as its start and a line that it repeats.
func longReplies() map[string][2]string {
	return map[string][2]string{
		"paragraphs": {"", "Some **words** in a paragraph.\n\n"},
		"list":       {"", "- an item of a `list`\n"},
		"code":       {"```go\n", "x := f(\"a\", 1) // why\n\n"},
		"table":      {"| a | b |\n|---|---|\n", "| one | two |\n"},
		"one line":   {"", "words with no end "},
	}
}

// streamed gives a transcript a delta, and returns what a tab is then sent.
func streamed(t *transcript, delta string) (sent string) {
	before := t.revision
	t.stream(1, event.TextDelta{Text: delta})
	for _, one := range t.since(before, 0) {
		sent += render(phrase.English, one.Template, scene{It: one.Data})
	}
	return sent
}

func TestADeltaSendsNoMoreAsAReplyGrows(t *testing.T) {
	marks := map[string]string{"paragraphs": "<strong>", "list": "<li>", "code": `class="comment"`, "table": "<td>one", "one line": "no end"}
	for name, shape := range longReplies() {
		const repeats, mostBytes = 600, 16 << 10
		live := newTranscript()
		streamed(live, shape[0])
		for range repeats - 1 {
			live.stream(1, event.TextDelta{Text: shape[1]})
			if size := len(live.reply.open.Source); size > 3*maxOpenBytes {
				t.Fatalf("%s: the open piece has %d bytes", name, size)
			}
		}
		if sent := streamed(live, shape[1]); len(sent) > 2*mostBytes {
			t.Errorf("%s: a delta sent %d bytes", name, len(sent))
		}
		shown := ""
		for _, one := range live.since(0, 0) {
			shown += string(renderMarkdown(one.Data.(prose).Source))
		}
		if n := strings.Count(shown, marks[name]); n != repeats {
			t.Errorf("%s: the pieces show %d lines as they should be, of %d", name, n, repeats)
		}
	}
}

func BenchmarkDelta(b *testing.B) {
	for name, shape := range longReplies() {
		for _, size := range []int{10 << 10, 1 << 20} {
			b.Run(fmt.Sprint(name, "/", size>>10, "KB"), func(b *testing.B) {
				live := newTranscript()
				live.stream(1, event.TextDelta{Text: shape[0]})
				for range size / len(shape[1]) {
					live.stream(1, event.TextDelta{Text: shape[1]})
				}
				for b.Loop() {
					streamed(live, shape[1])
				}
			})
		}
	}
}
