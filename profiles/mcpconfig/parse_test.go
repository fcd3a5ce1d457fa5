package mcpconfig_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/deepseek/deepseek/core/feature/mcp"
	"github.com/deepseek/deepseek/core/feature/mcp/oauth"
	"github.com/deepseek/deepseek/profiles/home"
	"github.com/deepseek/deepseek/profiles/mcpconfig"
)

type values = map[string]string

func lookup(name string) (string, bool) {
	value, set := values{"PAT": "s3cret", "HOST": "localhost", "EMPTY": ""}[name]
	return value, set
}

// only returns the one server of a file.
func only(content string) (mcp.Server, error) {
	listed, err := mcpconfig.Parse(content)
	if err != nil || len(listed) != 1 {
		return mcp.Server{}, fmt.Errorf("%d servers: %w", len(listed), err)
	}
	server := listed[0].Resolve(os.TempDir(), lookup)
	return server, server.Broken
}

func TestShapesOfAFile(t *testing.T) {
	for _, content := range []string{
		`{"mcpServers": {"a": {"command": "x"}}}`,
		`{"$schema": "s", "inputs": [], "servers": {"a": {"type": "stdio", "command": "x"}}}`,
		`{"mcp_servers": {"_comment": "text", "a": {"command": "x"}}}`,
		`{"a": {"command": "x"}}`,
		"// A comment\n{\"mcpServers\": {\"a\": {\"command\": \"x\", /* too */},},} // and",
		`{"mcpServers": {"a": {"transport": {"type": "stdio", "command": "x"}}}}`,
	} {
		if server, err := only(content); err != nil || server.Name != "a" || server.Command != "x" {
			t.Errorf("%s gave %+v, %v", content, server, err)
		}
	}
}

func TestEntries(t *testing.T) {
	const url = "http://localhost/mcp"
	for entry, want := range map[string]mcp.Server{
		`"command": ["npx", "-y"], "args": [80, "${workspaceFolder}"], "environment": {"N": 1, "K": "PAT"}`: {
			Command: "npx", Args: []string{"-y", "80", os.TempDir()}, Env: values{"N": "1", "K": "PAT"},
		},
		`"command": "x", "args": ["${NO:-a}${EMPTY:-b}${EMPTY}", "${NO:-${env:HOST}}", "$HOST", "${OWN}"], "env": {"OWN": "1"}`: {
			Command: "x", Args: []string{"ab", "localhost", "$HOST", "${OWN}"}, Env: values{"OWN": "1"},
		},
		`"command": "sh", "args": ["-c", "a=1; echo ${a}"], "env_vars": ["HOST", "NO"], "timeout": 90`: {
			Command: "sh", Args: []string{"-c", "a=1; echo ${a}"}, Env: values{"HOST": "localhost"}, CallTimeout: 90 * time.Second,
		},
		`"url": "http://${HOST}/mcp", "bearer_token_env_var": "PAT", "env_http_headers": {"A": "NO"}, "tool_timeout_sec": 1.5`: {
			URL: url, Headers: values{"Authorization": "Bearer s3cret"}, CallTimeout: 1500 * time.Millisecond,
			Secrets: []string{"s3cret"}, SecretVariables: []string{"NO", "PAT"},
		},
		`"type": "sse", "serverUrl": "` + url + `", "oauth": {"clientId": "c", "callbackPort": 8, "scopes": "a b"}`: {
			URL: url, SSE: true,
			OAuth: oauth.Client{ClientID: "c", RedirectURL: "http://localhost:8/callback", Scopes: []string{"a", "b"}},
		},
		`"command": "x", "disabled": true, "autoApprove": [], "tools": ["a"], "disabled_tools": ["b"], "required": true`: {
			Command: "x", LeftOut: "it is turned off", Remarks: []string{`"autoApprove" has no effect here`},
			EnabledTools: []string{"a"}, DisabledTools: []string{"b"}, Required: true,
		},
	} {
		got, _ := only(`{"a": {` + entry + `}}`)
		want.Name, want.Dir = "a", filepath.Clean(os.TempDir())
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", entry, diff)
		}
	}
}

func TestNothingIsMissedWithoutAReason(t *testing.T) {
	for content, want := range map[string]string{
		`[]`:                                               "must be an object",
		"{\n\"a\" 1}":                                      "line 2 is not valid JSON",
		"// x\n{\n\"a\" 1}":                                "line 3",
		`{"mcpServers": []}`:                               `"mcpServers" must be an object`,
		`{"mcp": {"a": {"command": "x"}}}`:                 `not read from "mcp"`,
		`{"command": "x"}`:                                 "has no name",
		`{"mcpServers": {"a": "x"}}`:                       "must be an object",
		`{"mcpServers": {"a": {}}}`:                        "needs a command or a url",
		`{"a": {"command": "x", "disable": true}}`:         `"/disable" is not a known key`,
		`{"a": {"command": "x", "args": "y"}}`:             `"/args" has the wrong type`,
		`{"a": {"type": "ws", "url": "ws://x"}}`:           `not "ws"`,
		`{"a": {"url": "${NO}"}}`:                          "the variable NO is not set",
		`{"a": {"url": "${HOST}"}}`:                        "url is not valid",
		`{"a": {"command": "${input:key}"}}`:               "VS Code asks",
		`{"a": {"url": "http://x", "headersHelper": "h"}}`: "is not supported",
		`{"a": {"command": "x", "tools": {"rm": {"approval_mode": "prompt"}}}}`: "an ask rule",
	} {
		if _, err := only(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v; want %q", content, err, want)
		}
	}
}

func TestNamesAreMadeFitAndStayApart(t *testing.T) {
	listed, err := mcpconfig.Parse(`{"a b": {"command": "x"}, "a.b": {"command": "x"}, "地图": {"command": "x"}, "天气": {"command": "x"}}`)
	var got []string
	for _, l := range listed {
		got = append(got, fmt.Sprint(l.Name[:3], l.Err != nil))
	}
	if diff := cmp.Diff([]string{"a_bfalse", "a_btrue", "serfalse", "serfalse"}, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestAChangeKeepsWhatItDoesNotTouch(t *testing.T) {
	t.Setenv("DSH_HOME", t.TempDir())
	own, err := home.Find()
	check := func(errs ...error) {
		t.Helper()
		for _, err := range errs {
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	check(err, os.WriteFile(own.Path(mcpconfig.FileName), []byte(`{"future": 1.50, "mcpServers": {
		// Ours
		"a/b": {"command": "x", "disabled": true, "env": {"K": "value"}, "odd": [1]},
		"gone": {"command": "x"}}}`), 0o600))
	foreign, err := mcpconfig.Parse(`{"servers": {"c": {"transport": "stdio", "command": "x", "env": {"K": "LITERAL"}}}}`)
	check(err)
	f, err := mcpconfig.Open(own)
	check(err)
	ours := mcpconfig.Entry{Transport: mcpconfig.Stdio, Command: "x", Env: values{"K": "VARIABLE"}}
	check(f.Enable("a/b", true), f.Remove("gone"), f.Adopt(foreign[0]), f.Add("d", ours), f.Enable("d", false))

	var got []string
	for _, l := range f.Servers {
		got = append(got, fmt.Sprintf("%s off=%v pasted=%v %v", l.Name, l.Disabled(), l.Pasted, l.Err))
	}
	want := []string{"a_b off=false pasted=true <nil>", "c off=false pasted=true <nil>", "d off=true pasted=false <nil>"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	content, err := os.ReadFile(f.Path)
	check(err)
	for _, kept := range []string{"1.50", "// Ours", `"odd"`} {
		if !strings.Contains(string(content), kept) {
			t.Errorf("%s is lost from:\n%s", kept, content)
		}
	}
}

func TestOurOwnFormIsToldFromAPastedOne(t *testing.T) {
	t.Setenv("DSH_HOME", t.TempDir())
	t.Setenv("SOURCE", "value")
	own, _ := home.Find()
	for entry, want := range map[string]string{
		`"transport": "stdio", "args": ["${A}"], "env": {"K": "SOURCE"}`: "false <nil>",
		`"transport": " Stdio", "env": {"K": "${SOURCE}", "L": null}`:    "true <nil>",
		`"env": {"K": "plain"}`:  "true <nil>",
		`"env": {"K": "SOURCE"}`: "write ${SOURCE}",
	} {
		content := `{"version": 0.0, "servers": {"a": {"command": "x", ` + entry + `}}}`
		unwritten := os.WriteFile(own.Path(mcpconfig.FileName), []byte(content), 0o600)
		f, err := mcpconfig.Open(own)
		if err != nil {
			t.Fatal(unwritten, err)
		}
		if l := f.Servers[0]; !strings.Contains(fmt.Sprint(l.Pasted, l.Err), want) || len(l.Env) != 1 {
			t.Errorf("%s gave %+v; want %s", entry, l, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"mcpServers": {"a": {"command": "${A:-${B}}", "env": {"K": 1}}, /* c */ "b": {"url": "x",}}}`)
	f.Fuzz(func(t *testing.T, content string) {
		listed, _ := mcpconfig.Parse(content)
		for _, l := range listed {
			if s := l.Resolve("/", lookup); s.Broken == nil && mcpconfig.CheckName(s.Name) != nil {
				t.Errorf("%q would start", s.Name)
			}
		}
	})
}
