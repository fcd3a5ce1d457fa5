package markdown_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/deepseek/deepseek/tui/markdown"
)

func render(source string, piece, width int) string {
	var stream markdown.Stream
	var lines []string
	for delta := range slices.Chunk([]rune(source), piece) {
		lines = append(lines, stream.Write(string(delta), width)...)
	}
	return strings.Join(append(lines, stream.Close(width)...), "\n")
}

func TestRendering(t *testing.T) {
	code := strings.Repeat("\tx := \"a very long line that must not be wrapped\" // 界\n\n", 30)
	for source, want := range map[string]string{
		"# Title\r\n\r\n\r\nSome **bold** words that wrap.":        "Title\n\nSome bold words that\nwrap.",
		"0. a\n1. b\n### Then\n1. c\n7. d":                         "0. a\n1. b\n\nThen\n1. c\n7. d",
		"```\n    ```\n```\n*a*":                                   "    ```\n\na",
		"1. ```sh\n   make\n   ```\n2. **b**":                      "1.\n   sh\n   make\n2. b",
		"Run:\n\n    # it\n    rm *.o *.a":                         "Run:\n\n    # it\n    rm *.o *.a",
		"| a | b |\n|-|-|\n| `x|y` | z |\n|1|2|3|":                 " a     │ b\n───────┼───────\n x|y   │ z\n 1     │ 2 | 3",
		"1. a\n1. b\n\nText\n\n1. c":                               "1. a\n2. b\n\nText\n\n1. c",
		"So:\n  - a\n\n    more **b**":                             "So:\n\n• a\n\n    more b",
		"- a\n\t```\n\tb\n    ```\n*c*":                            "• a\n    b\nc",
		"[a](b) `m[k]: v`":                                         "a b m[k]: v",
		"2*3*4 ~5 to~9 ~~no~~":                                     "2*3*4 ~5 to~9 no",
		"a/**/*.ts b/**/*.js\n**/*.go **/bin/**":                   "a/**/*.ts b/**/*.js\n**/*.go /bin/",
		`C:\me\.ssh \\host`:                                        `C:\me\.ssh \\host`,
		"[d]: /docs\nAll.":                                         "[d]: /docs\nAll.",
		"Vec<T> &amp; `a && b`":                                    "Vec<T> &amp; a && b",
		"1. one\n2. two\n\n    more\n\n- [x] done":                 "1. one\n2. two\n\n    more\n\n[x] done",
		"解析器只保留一个前瞻记号。":                                            "解析器只保留一个前瞻\n记号。",
		"Code:\n```go\n" + code + "```\nAfter":                     "Code:\n\ngo\n" + code + "\nAfter",
		"- item\n  ````\n  ```\n  ````":                            "• item\n  ```",
		"- a\n  ```\n  b\n    c\n  ```":                            "• a\nb\n  c",
		"```\nnever closed":                                        "never closed",
		"| a | b |\n|---|--:|\n| one | 界 |":                        " a   │  b\n─────┼────\n one │ 界",
		"So:\n| Name | Use |\n|-|-|\n| the lexer | splits a\\|b |": "So:\n• Name: the lexer\n  Use: splits a|b",

		"解析器parser只保留一个lookahead记号 and 继续处理输入的内容":            "解析器parser只保留一\n个lookahead记号 and\n继续处理输入的内容",
		"Go 解析器只保留一个前瞻记号。":                                   "Go 解析器只保留一个\n前瞻记号。",
		"解析器只保留一个lookahead":                                  "解析器只保留一个\nlookahead",
		"解析器只保留一个记号。":                                        "解析器只保留一个记\n号。",
		"- an item with **bold words that** wrap":            "• an item with bold\n  words that wrap",
		"> a quote of words that wrap":                       "│ a quote of words\n│ that wrap",
		"see abcdefghijklmnopqrstuvwxyz now":                 "see\nabcdefghijklmnopqrst\nuvwxyz\nnow",
		"twenty columns exact and `more code to be wrapped`": "twenty columns exact\nand more code to be\nwrapped",
		"**注意：**这是*对。*的":                                     "注意：这是对。的",
		"用**`a*中`**和**“b”**。":                                "用a*中和“b”。",
		"* 好：**`c`** \\*中\\*":                                "• 好：c *中*",
		"| a | b |\n|-|-|\n| **甲：**乙 | 界 |":                  " a      │ b\n────────┼────────\n 甲：乙 │ 界",
		"__init__.py, _it_":                                  "__init__.py, it",
		"[unused]: reference":                                "[unused]: reference",
	} {
		whole := render(source, len(source), 20)
		if got := ansi.Strip(whole); got != want {
			t.Errorf("%.60q:\ngot  %q\nwant %q", source, got, want)
		}
		if streamed := render(source, 1, 20); streamed != whole {
			t.Errorf("%.60q streams as %q, but is %q whole", source, streamed, whole)
		}
	}
}

func TestCodeBlocks(t *testing.T) {
	const source = "Use `x`:\n```go\r\n\ta \r\n\r\nb\r\n```\r\n- item\n  ````\n  ```\n    c\n  ````\n~~~\nnever closed"
	if got, want := markdown.CodeBlocks(source), []string{"\ta \r\n\r\nb", "```\n  c", "never closed"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWrappingFitsAndLosesNothing(t *testing.T) {
	pieces := []string{"解析", "，", "（注）", "word", " ", " **bold text** ", " `a b` ", "é", "👍", "long-hyphenated-name"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		source, width := "x", 8+random.IntN(40)
		for range 30 {
			source += pieces[random.IntN(len(pieces))]
		}
		got := ansi.Strip(render(source, len(source), width))
		bare := strings.NewReplacer(" ", "", "\n", "", "*", "", "`", "")
		tooWide := func(line string) bool { return ansi.StringWidth(line) > width }
		if bare.Replace(got) != bare.Replace(source) || slices.ContainsFunc(strings.Split(got, "\n"), tooWide) {
			t.Fatalf("%q at width %d:\n%s", source, width, got)
		}
	}
}
