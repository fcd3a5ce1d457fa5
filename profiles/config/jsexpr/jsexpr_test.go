package jsexpr_test

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/profiles/config/jsexpr"
)

func eval(source string) (any, error) {
	return jsexpr.Eval(source, jsexpr.Globals{Cwd: "/work", Home: "/home", Platform: "linux", ExecutablePath: "/bin/dsh", Env: func(name string) (string, bool) {
		value, set := map[string]string{"A": "a", "EMPTY": "", "N": " 42 ", "JSON": `{"on":[true]}`}[name]
		return value, set
	}})
}

func TestEval(t *testing.T) {
	for source, want := range map[string]any{
		`process.env.A`:                    "a",
		`process.env.NONE`:                 nil,
		`process.env['A'] + "\u754c\n\'";`: "a界\n'",
		`process.env.EMPTY ?? 'v'`:         "",
		`process.env.EMPTY || 'v'`:         "v",
		`process.env.NONE ?? null ?? 1e3`:  1000.0,
		`process.cwd() + '/.dsh'`:          "/work/.dsh",
		`dshHomePath('sessions', 'a')`:     filepath.Join("/home", "sessions", "a"),
		`process.execPath`:                 "/bin/dsh",
		`process.platform === 'win32'`:     false,
		`process.platform !== 'win32'`:     true,
		`!process.env.NONE && !!(1 + -1)`:  false,
		`null === undefined`:               false,
		`Number(process.env.N) + 1_000`:    1042.0,
		`JSON.parse(process.env.JSON)`:     map[string]any{"on": []any{true}},
		`ctx.webStartup.port ?? 3080`:      3080.0,
		"`Bearer ${process.env.A}${1}$`":   "Bearer a1$",
		`process.env.NONE === undefined ? true : JSON.parse(process.env.NONE)`:     true,
		`(process.env.NONE ?? 'x') === 'y' ? 'one' : process.env.A ? 'two' : 'no'`: "two",
		`JSON.parse('[]') === JSON.parse('[]') || Number(JSON.parse('{}')) || 0`:   0.0,
	} {
		if got, err := eval(source); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s = %#v, %v; want %#v", source, got, err, want)
		}
	}
}

func TestEverythingElseIsAnError(t *testing.T) {
	for source, want := range map[string]string{
		``: "ends too soon", `'open`: "ends too soon", `(1`: "ends too soon", "`${": "ends too soon", `1 ? 2`: "ends too soon",
		`require('fs')`: "require() is not supported", `true || process.pid`: "process.pid is not supported", `1 == 1`: `"== 1" is not supported`,
		`process.env.A.trim()`: "is not supported", `JSON.parse(process.env.A)`: "not JSON", strings.Repeat("(", 1<<20): "limit",
	} {
		if got, err := eval(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s = %#v, %v; want an error with %q", source, got, err, want)
		}
	}
}

func TestDirnameIsAbsolute(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	got, err := jsexpr.Eval("__dirname + '/hooks.json'", jsexpr.Globals{File: filepath.Join("plugin", "patch.yml")})
	if want := filepath.Join(dir, "plugin") + "/hooks.json"; got != want || err != nil {
		t.Errorf("got %v, %v; want %s", got, err, want)
	}
}
