package web

import (
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/view"
)

//go:embed templates static
var files embed.FS

// The templates are parsed for each language that is asked for.
var (
	inEnglish = sync.OnceValue(func() *template.Template { return parse(phrase.English) })
	inChinese = sync.OnceValue(func() *template.Template { return parse(phrase.Chinese) })
)

func parse(in phrase.Language) *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"language": func() phrase.Language { return in },
		// say takes a literal format, which a test looks for in each table. The next two take the engine's words.
		"say":    func(format string, args ...any) string { return text.Printable(phrase.New(format, args...).In(in)) },
		"phrase": func(said *phrase.Phrase) string { return text.Printable(said.In(in)) },
		"word":   func(english string) string { return text.Printable(in.Text(english)) },
		// plain shows controls, such as those that reverse text, as symbols.
		"plain": text.Printable,
		"brief": func(bytes int, words string) string { return text.Printable(text.Brief(words, bytes)) },
		"lines": func(lines []string) string { return text.Printable(strings.Join(lines, "\n")) },
		"base":  filepath.Base,
		"icon":  icon,

		"markdown": renderMarkdown, "command": highlightCommand, "diff": diffOf,
		"asks": view.Asks, "label": view.Label, "compare": view.Compare, "age": view.Age,
		"between": func(from, to int64) string { return view.Seconds(to - from) },
	}).ParseFS(files, "templates/*.html"))
}

// icon refers to one of the symbols in icons.html.
func icon(name any) template.HTML {
	const use = `<svg class="icon" aria-hidden="true"><use href="#icon-%s"/></svg>`
	return template.HTML(fmt.Sprintf(use, template.HTMLEscapeString(fmt.Sprint(name))))
}

// render applies a template. If that fails it shows why in its stead, so that the rest of a page still works.
func render(in phrase.Language, name string, data any) string {
	templates := inEnglish
	if in == phrase.Chinese {
		templates = inChinese
	}
	var out strings.Builder
	if err := templates().ExecuteTemplate(&out, name, data); err != nil {
		return `<p class="notice error unrendered">` + template.HTMLEscapeString(err.Error()) + "</p>"
	}
	return text.Valid(out.String())
}

func writePage(w http.ResponseWriter, r *http.Request, name string, data any) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.WriteString(w, render(languageOf(r), name, data)) // The browser may have left.
}

// shell serves the page. A cookie alone opens it, so it says nothing of the user's.
func (a *App) shell(w http.ResponseWriter, r *http.Request) {
	writePage(w, r, "shell", struct {
		Guest        bool
		Theme        string
		MaxMegabytes int
	}{a.sessions.opts.Guest, preference(r, "theme"), maxUpload >> 20})
}

// preference returns what the user has chosen in the page's settings, or "".
func preference(r *http.Request, name string) string {
	if cookie, err := r.Cookie("dsh-" + name); err == nil {
		return cookie.Value
	}
	return ""
}

// languageOf returns the language that the user has chosen, or else the one that the browser puts first.
func languageOf(r *http.Request) phrase.Language {
	if strings.HasPrefix(cmp.Or(preference(r, "language"), r.Header.Get("Accept-Language")), string(phrase.Chinese)) {
		return phrase.Chinese
	}
	return phrase.English
}
