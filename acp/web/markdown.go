package web

import (
	"bytes"
	"fmt"
	"html/template"
	"regexp"
	"sync"
	"unicode/utf8"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	source "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/deepseek/deepseek/core/base/text"
)

// renderMarkdown returns a model's words as HTML that loads nothing and runs nothing.
func renderMarkdown(words string) template.HTML {
	var rendered bytes.Buffer
	_ = markdown().Convert([]byte(text.Printable(words)), &rendered) // A buffer takes every write.
	return template.HTML(harmless().SanitizeBytes(rendered.Bytes()))
}

// markdown knows no HTML, entities or definitions of links: a programmer who writes Vec<T> means it as text.
var markdown = sync.OnceValue(func() goldmark.Markdown {
	inOrder := func(parsers ...any) (ordered []util.PrioritizedValue) {
		for i, one := range parsers {
			ordered = append(ordered, util.Prioritized(one, i))
		}
		return ordered
	}
	blocks := inOrder(
		parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), parser.NewListParser(),
		parser.NewListItemParser(), parser.NewCodeBlockParser(), parser.NewATXHeadingParser(),
		parser.NewFencedCodeBlockParser(), parser.NewBlockquoteParser(), parser.NewParagraphParser())
	inlines := inOrder(
		parser.NewCodeSpanParser(), extension.NewTaskCheckBoxParser(), parser.NewLinkParser(),
		parser.NewAutoLinkParser(), emphasis{})
	aligned := extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute) // The page allows no inline style.
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(parser.WithBlockParsers(blocks...), parser.WithInlineParsers(inlines...))),
		goldmark.WithExtensions(extension.NewTable(aligned), extension.Linkify, extension.Strikethrough, extension.TaskList),
		goldmark.WithRendererOptions(
			html.WithHardWraps(), html.WithWriter(literalWriter{html.DefaultWriter}),
			renderer.WithNodeRenderers(inOrder(ownNodes{})...)))
})

// harmless is the second defence: whatever the renderer lets through, only this much reaches a page.
var harmless = sync.OnceValue(func() *bluemonday.Policy {
	p := bluemonday.NewPolicy()
	p.AllowElements("p", "br", "hr", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "ul", "ol", "li", "em", "strong",
		"del", "pre", "code", "span", "figure", "figcaption", "table", "thead", "tbody", "tr", "th", "td")
	p.AllowAttrs("class").OnElements("span", "figure")
	p.AllowAttrs("start").OnElements("ol")
	p.AllowAttrs("align").OnElements("th", "td")
	p.AllowAttrs("type", "checked", "disabled").OnElements("input")
	p.AllowAttrs("href").OnElements("a")
	p.AllowURLSchemes("http", "https", "mailto")
	return p.RequireNoReferrerOnLinks(true).AddTargetBlankToFullyQualifiedLinks(true)
})

// emphasis parses the marks of emphasis, but for those that a programmer means as text: __init__, ~5, **/*.go.
type emphasis struct{}

func (emphasis) Trigger() []byte { return []byte("*_~") }

func (emphasis) Parse(parent ast.Node, block source.Reader, context parser.Context) ast.Node {
	line, segment := block.PeekLine()
	rest := bytes.TrimLeft(line, string(line[:1]))
	run := string(line[:len(line)-len(rest)])
	stars := text.OrdinaryStars
	if after, _ := utf8.DecodeRune(rest); run[0] == '*' && len(rest) > 0 {
		stars = text.ReadStars(block.PrecendingCharacter(), run, after)
	}
	switch {
	case run == "~~":
		return nil // The extension's parser comes next.
	case run[0] == '~', run[0] == '_' && len(run) > 1, stars == text.LiteralStars, bytes.HasPrefix(line, []byte("**/*")):
		block.Advance(len(run))
		return ast.NewTextSegment(segment.WithStop(segment.Start + len(run)))
	}
	node := parser.NewEmphasisParser().Parse(parent, block, context)
	if mark, ok := node.(*parser.Delimiter); ok && stars == text.UnspacedStars {
		mark.CanOpen, mark.CanClose = true, true
	}
	return node
}

// A literalWriter keeps entities as they are written, and the backslashes of a path such as C:\me\.ssh.
type literalWriter struct{ html.Writer }

var escapes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\([.\\])\B|\\([^[:^punct:].\\])`) })

func (w literalWriter) Write(to util.BufWriter, words []byte) {
	w.RawWrite(to, escapes().ReplaceAll(words, []byte("$1$2")))
}

// ownNodes renders code with colours, and an image as a link to it.
type ownNodes struct{}

func (ownNodes) RegisterFuncs(register renderer.NodeRendererFuncRegisterer) {
	register.Register(ast.KindFencedCodeBlock, renderCode)
	register.Register(ast.KindCodeBlock, renderCode)
	register.Register(ast.KindImage, renderImage)
}

func renderCode(w util.BufWriter, document []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	language := ""
	if fenced, ok := node.(*ast.FencedCodeBlock); ok {
		language = string(fenced.Language(document))
	}
	fmt.Fprintf(w, `<figure class="code"><figcaption>%s</figcaption><pre><code>%s</code></pre></figure>`,
		template.HTMLEscapeString(language), highlight(language, string(node.Lines().Value(document))))
	return ast.WalkContinue, nil
}

func renderImage(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	address := template.HTMLEscapeString(string(node.(*ast.Image).Destination))
	switch {
	case entering:
		fmt.Fprintf(w, `<a href="%s">`, address)
	case node.HasChildren():
		fmt.Fprint(w, "</a>")
	default:
		fmt.Fprint(w, address, "</a>")
	}
	return ast.WalkContinue, nil
}
