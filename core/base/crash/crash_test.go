package crash_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Go has no hook for a panic on any goroutine, so each function literal that
// the engine starts as one must see to its own.
func TestEveryGoroutineIsGuarded(t *testing.T) {
	// The first two are mostly the helper process, which has no terminal.
	exempt := []string{"sandbox", "shell", "llmtest"}
	files, found := token.NewFileSet(), 0
	err := filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case slices.Contains(exempt, entry.Name()):
			return fs.SkipDir
		case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if literal, ok := started(node).(*ast.FuncLit); ok {
				found++
				if !slices.ContainsFunc(literal.Body.List, guards) {
					t.Errorf("%s: a panic here would leave the terminal raw; begin with defer crash.Guard()", files.Position(literal.Pos()))
				}
			}
		}
		return nil
	})
	if err != nil || found == 0 {
		t.Errorf("found %d goroutines: %v", found, err)
	}
}

// started returns the function that a go statement, or a call of a group's Go, runs.
func started(node ast.Node) ast.Expr {
	switch n := node.(type) {
	case *ast.GoStmt:
		return n.Call.Fun
	case *ast.CallExpr:
		if method, ok := n.Fun.(*ast.SelectorExpr); ok && (method.Sel.Name == "Go" || method.Sel.Name == "TryGo") {
			return n.Args[0]
		}
	}
	return nil
}

// guards reports whether a statement defers Guard, or a recovery of its own.
func guards(statement ast.Stmt) bool {
	if _, deferred := statement.(*ast.DeferStmt); deferred {
		for node := range ast.Preorder(statement) {
			if name, ok := node.(*ast.Ident); ok && (name.Name == "Guard" || name.Name == "recover") {
				return true
			}
		}
	}
	return false
}
