package phrase

import (
	"context"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// literal returns the value of a string, or of several that are added together.
func literal(expr ast.Expr) (value string, ok bool) {
	switch expr := expr.(type) {
	case *ast.BasicLit:
		value, err := strconv.Unquote(expr.Value)
		return value, err == nil
	case *ast.BinaryExpr:
		left, leftOK := literal(expr.X)
		right, rightOK := literal(expr.Y)
		return left + right, leftOK && rightOK
	}
	return "", false
}

// saidBy returns the expression that a node gives to be translated, or nil.
func saidBy(node ast.Node) ast.Expr {
	switch node := node.(type) {
	case *ast.CallExpr:
		sayers := []string{"locale.Say", "say", "v.say", "phrase.New", "phrase.Errorf", "core.Sayf", "event.Noticef"}
		if slices.Contains(sayers, types.ExprString(node.Fun)) {
			return node.Args[0]
		}
	case *ast.CompositeLit: // A command, a completion or the view of a call, known by its fields as its type may be left out.
		fields := map[string]ast.Expr{}
		for _, element := range node.Elts {
			if field, ok := element.(*ast.KeyValueExpr); ok {
				fields[types.ExprString(field.Key)] = field.Value
			}
		}
		if fields["Name"] != nil && (fields["Run"] != nil || fields["Expand"] != nil) || fields["Word"] != nil {
			return fields["Description"]
		}
		if verb, _ := literal(fields["Verb"]); fields["Kind"] != nil && verb != "$" {
			return fields["Verb"]
		}
	}
	return nil
}

// saidIn returns what a Go file or a template gives to be translated.
func saidIn(path string) (said []string, err error) {
	switch {
	case strings.HasSuffix(path, ".html"):
		template, err := os.ReadFile(path)
		for _, found := range regexp.MustCompile(`\bsay "([^"]*)"`).FindAllSubmatch(template, -1) {
			said = append(said, string(found[1]))
		}
		return said, err
	case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
		return nil, nil
	}
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	for node := range ast.Preorder(file) {
		if english, ok := literal(saidBy(node)); ok {
			said = append(said, english)
		}
	}
	return said, nil
}

func TestEverythingSaidIsTranslated(t *testing.T) {
	verbs := regexp.MustCompile(`%.|\{.*?\}`)
	found := 0
	check := func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && strings.HasSuffix(path, "test") {
			return fs.SkipDir
		}
		said, err := saidIn(path)
		for _, english := range said {
			found++
			translated := inChinese(english)
			if translated == "" || !slices.Equal(verbs.FindAllString(english, -1), verbs.FindAllString(translated, -1)) {
				t.Errorf("%s says %q, which in Chinese is %q", path, english, translated)
			}
		}
		return err
	}
	for _, dir := range []string{"core", "tui", "acp", "profiles"} {
		if err := filepath.WalkDir(filepath.Join("../../..", dir), check); err != nil {
			t.Fatal(err)
		}
	}
	if found == 0 {
		t.Error("nothing said was found")
	}
}

func TestAPhraseTranslatesThoseInItAndWrapsItsErrors(t *testing.T) {
	said := Lines[error](New("%d h ago", 2), Errorf("Declined: %s", New("just now")), context.Canceled)
	if got := said.In(Chinese); got != "2 小时前\n已拒绝：刚刚\ncontext canceled" {
		t.Errorf("in Chinese it is %q", got)
	}
	if got := said.Error(); got != "2 h ago\nDeclined: just now\ncontext canceled" || !errors.Is(said, context.Canceled) {
		t.Errorf("as an error it is %q, and wraps %v", got, said.Unwrap())
	}
}
