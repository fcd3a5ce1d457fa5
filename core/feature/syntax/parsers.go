package syntax

import (
	"context"
	"errors"
	goparser "go/parser"
	"go/scanner"
	"go/token"
	"io"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/deepseek/deepseek/core/sandbox"
)

// A parser returns the first problem in a file's content. It returns
// the zero problem if there is none, and also if it cannot tell.
type parser func(ctx context.Context, scope *sandbox.Scope, content string) problem

// parserFor goes by a file's name, or by its #! line if that names a shell or there is no extension.
// It returns nil for a language that has no parser here.
func parserFor(path, content string) parser {
	language := strings.ToLower(filepath.Ext(path))
	if found := shebang().FindStringSubmatch(content); found != nil && (language == "" || strings.HasSuffix(found[1], "sh")) {
		language = found[1]
	}
	switch language {
	case ".go":
		return parseGo
	case ".json":
		if allowsComments().MatchString(filepath.ToSlash(path)) {
			return nil
		}
		return parseJSON
	case ".yaml", ".yml":
		return parseYAML
	case ".sh", ".bash", "sh", "bash", "dash":
		return parseShell
	case ".py", ".pyi", "python", "python3":
		return parsePython
	case ".js", "node":
		return javaScript("module", "commonjs")
	case ".mjs":
		return javaScript("module")
	case ".cjs":
		return javaScript("commonjs")
	}
	return nil
}

// shebang finds the program that a script names, past env and its options.
var shebang = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^#! *\S*/(?:env +(?:-\S+ +)*)?([a-z]+\d?)[\d.]*\s`)
})

// allowsComments matches the files that are named .json, but that their tools read with comments and trailing commas.
var allowsComments = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`/(\.vscode/.*|\.zed/.*|[jt]sconfig[^/]*|\.?devcontainer[^/]*|\.[^/]*rc\.json|` +
		`(deno|turbo|biome|pyrightconfig|wrangler|tslint|typedoc|rush|api-extractor|launchSettings|appsettings[^/]*)\.json)$`)
})

func parseGo(_ context.Context, _ *sandbox.Scope, content string) problem {
	files := token.NewFileSet()
	_, err := goparser.ParseFile(files, "", content, goparser.SkipObjectResolution)
	found, ok := errors.AsType[scanner.ErrorList](err)
	if !ok || len(found) == 0 {
		return problem{}
	}
	return problem{line: lineAt(content, found[0].Pos.Offset), message: found[0].Msg} // Pos.Line obeys //line comments.
}

func parseJSON(_ context.Context, _ *sandbox.Scope, content string) problem {
	value := jsontext.Value(content)
	found, ok := errors.AsType[*jsontext.SyntacticError](value.Compact())
	if !ok {
		return problem{}
	}
	return problem{line: lineAt(content, int(found.ByteOffset)), message: found.Err.Error()}
}

func lineAt(content string, offset int) int {
	return 1 + strings.Count(content[:min(offset, len(content)-1)], "\n")
}

var (
	// template matches the marks of Helm, Jinja and ERB, which make YAML only once they are filled in.
	template = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)(^|[:-])[ \t]*\{\{|\{%|<%`) })
	yamlLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`) })
)

func parseYAML(_ context.Context, _ *sandbox.Scope, content string) problem {
	decoder := yaml.NewDecoder(strings.NewReader(content))
	for {
		err := decoder.Decode(new(yaml.Node)) // A node's aliases are not expanded, nor its tags judged.
		switch {
		case err == nil:
		case errors.Is(err, io.EOF) || template().MatchString(content):
			return problem{}
		case strings.Contains(content, `\/`) || strings.Contains(content, "%YAML 1.2"): // The library lacks these.
			return problem{}
		default:
			found := located(yamlLine(), err.Error())
			found.vague = true
			return found
		}
	}
}

// located reads a problem from a parser's words, by a pattern whose groups are the line and the message.
func located(pattern *regexp.Regexp, words string) problem {
	found := pattern.FindStringSubmatch(words)
	if found == nil {
		return problem{}
	}
	line, _ := strconv.Atoi(found[1]) // Some messages have none.
	return problem{line: line, message: found[2]}
}
