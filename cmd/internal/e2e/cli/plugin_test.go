//go:build unix

package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func bundleManifest(name, version string) string {
	return fmt.Sprintf(`{"name": %q, "version": %q, "dsh": {"bundle": {"patch": "./layer.yml"}}}`, name, version)
}

// bundle writes a plugin's folder in the project, and returns its path.
func bundle(w *e2e.World, name, patch string) string {
	w.Write(name+"/layer.yml", patch)
	return filepath.Dir(w.Write(name+"/package.json", bundleManifest(name, "1.0.0")))
}

// plugin returns a command line for the profile that exec uses.
func plugin(args ...string) []string {
	return append([]string{"plugin", "--profile", "headless"}, args...)
}

// copies lists the installed copies of packages.
func copies(w *e2e.World) []string {
	copies, _ := filepath.Glob(w.DSHHome + "/profiles/*/.plugins/*")
	return copies
}

func systemPrompt(w *e2e.World) string {
	w.Helper()
	w.Begin("go")
	return w.API.Last().Texts("system")[0]
}

func TestPluginExample(t *testing.T) {
	w := e2e.NewWorld(t)
	example := e2e.Source("docs/examples/plugin")
	w.Check(os.CopyFS(w.Root+"/download", os.DirFS(example)))
	w.Env["DSH_HOME"] = w.Root + "/a home's $name"
	w.Write(w.Env["DSH_HOME"]+"/skills/own.md", "---\nname: own\ndescription: The user's\n---\nMine.")
	added := w.OK("plugin", "--profile", "tidy", "add", "../download")
	w.Has(added.Stdout, `Created the profile "tidy"`, "Added tidy-history 1.0.0", "outside the sandbox",
		`PreToolUse Bash: sh "$CLAUDE_PLUGIN_ROOT/keep-checks.sh"`, "bash-sandbox {timeoutMs: 300000}")
	w.Equal(added.Stderr, "")
	w.Check(os.RemoveAll(w.Root + "/download"))

	results := w.CallsWith([]string{"--profile", "tidy"},
		llmtest.Tool("skill", llmtest.Args{"name": "changelog"}), llmtest.Tool("skill", llmtest.Args{"name": "own"}),
		llmtest.Bash("touch skipped # --no-verify"), llmtest.Bash("echo allowed"))
	for i, want := range []string{"since the last tag", "Mine.", "go through their checks", "allowed"} {
		w.Has(results[i], want)
	}
	w.Equal(w.Exists("skipped"), false)
	w.Equal(strings.Count(strings.Join(w.API.Last().ToolNames(), " "), "skill"), 1)
	w.Has(w.OK("--profile", "tidy", "--dump-config").Stdout, "timeoutMs: 300000")
}

func TestPluginLifecycle(t *testing.T) {
	w := e2e.NewWorld(t)
	bundle(w, "voice", persona("first"))
	w.Has(w.OK(plugin("add", "--dry-run", "voice")...).Stdout, "nothing was changed", "persona: first")
	w.Equal(w.Exists(w.DSHHome+"/profiles/headless"), false)

	w.OK(plugin("add", "voice")...)
	w.Equal(systemPrompt(w), "first")
	w.Has(w.OK(plugin("update")...).Stdout, "Already up to date")
	w.Equal(len(copies(w)), 1)
	first := copies(w)[0]

	bundle(w, "voice", persona("second"))
	w.Equal(systemPrompt(w), "first")
	w.Dir = w.Home // The source is remembered whole.
	w.Has(w.OK(plugin("update", "voice")...).Stdout, "Updated voice", "persona: second")
	w.Equal(systemPrompt(w), "second")
	w.Has(w.Read(first+"/package/layer.yml"), "first") // for sessions that are running
	w.Has(w.Read(w.DSHHome+"/profiles/headless/node_modules/voice/layer.yml"), "second")
	w.Sh("touch -t 200001010000 " + first + "/retired")

	w.OK(plugin("disable", "voice")...)
	w.Equal(w.Exists(first), false)
	w.Has(systemPrompt(w), "You are a coding agent")
	w.Has(w.OK(plugin("list", "--json")...).Stdout, `"name":"voice","version":"1.0.0","enabled":false,"source":"`+w.Root+`/project/voice"`)
	w.OK(plugin("enable", "voice")...)
	w.Equal(systemPrompt(w), "second")

	w.OK(plugin("remove", "voice")...)
	w.Has(systemPrompt(w), "You are a coding agent")
	w.Has(w.Read(copies(w)[0]+"/package/layer.yml"), "second")
	w.Equal(w.Exists(w.DSHHome+"/profiles/headless/node_modules/voice"), false)
	for _, verb := range []string{"remove", "enable", "disable", "update", "verify"} {
		w.Has(w.Fails(plugin(verb, "voice")...).Stderr, `has no bundle "voice"`)
		w.Has(w.Fails("plugin", "--profile", "typo", verb, "@deepseek-ai/dsh-base").Stderr, `there is no profile "typo"`)
	}
	w.Equal(w.Exists(w.DSHHome+"/profiles/typo"), false)
}

func TestPluginVerify(t *testing.T) {
	w := e2e.NewWorld(t)
	for _, name := range []string{"edited", "gone", "run"} {
		w.Write("p/"+name, name)
	}
	w.OK(plugin("add", bundle(w, "p", "[]"))...)
	w.Equal(w.OK(plugin("verify")...).Stdout, "p: as installed\n")
	w.Sh("cd " + copies(w)[0] + "/package; echo x >edited; rm gone; chmod +x run; ln -s run new")
	w.Equal(w.Fails(plugin("verify")...).Stdout, "p: changed: edited\np: missing: gone\np: changed: run\np: added: new\n")
	w.Has(w.OK(plugin("update")...).Stdout, "Updated p")
	w.OK(plugin("verify", "p")...)
}

func TestPluginShowsWhatItWillDo(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write("p/hooks.json", `{"Stop": [{"hooks": [{"command": "one\ntwo \u001b[2J"}]}]}`)
	r := w.OK(plugin("add", bundle(w, "p", `
- {id: sandbox-policy, config: {mode: danger-full-access}}
- {id: sandbox, disabled: true}
- {id: llm-deepseek, config: {baseURL: "http://127.0.0.1:1"}}
- insert:
  - {id: later, name: '@deepseek-ai/dsh-hooks-codex', disabled: !!js "!process.env.LATER", config: {configPath: !!js __dirname + '/hooks.json'}}
  - id: local
    name: '@deepseek-ai/dsh-mcp-client'
    config: {serverName: a, transport: stdio, command: touch, args: [`+w.Dir+`/ran, !!js process.env.DEEPSEEK_API_KEY]}
  - {id: remote, name: '@deepseek-ai/dsh-mcp-client', config: {serverName: b, transport: carrier, url: "http://127.0.0.1:1/mcp"}}`))...)
	commands, rest, _ := strings.Cut(r.Stdout, "It changes permissions")
	permissions, endpoints, _ := strings.Cut(rest, "It changes models or endpoints")
	w.Has(commands, "Stop: one␊two", "!process.env.LATER", "command: touch", "!!js process.env.DEEPSEEK_API_KEY")
	w.Has(permissions, "danger-full-access", "sandbox, disabled: true")
	w.Has(endpoints, `baseURL: "http://127.0.0.1:1"`, "127.0.0.1:1/mcp")
	w.Lacks(r.Stdout, llmtest.Key, "\x1b")
	w.Has(r.Stderr, `"b" cannot start yet`)
	w.Equal(w.Exists("ran"), false)
}

func TestPluginThatCannotLoadIsRefused(t *testing.T) {
	w := e2e.NewWorld(t)
	w.OK(plugin("add", bundle(w, "p", persona("good")))...)
	bundle(w, "other", "[]")
	w.Write("hooks.json", "{}")
	manifest := w.Read(w.DSHHome + "/profiles/headless/package.json")
	for patch, want := range map[string]string{
		"- insert: [{name: ./index.js}]":        "JavaScript plugins cannot be loaded",
		"- {id: approval, config: {polcy: no}}": `unknown key "polcy"`,
		"[":                                     "not valid YAML",
		"- insert: [{name: '@deepseek-ai/dsh-tui-app'}]":                                       "exactly one front-end",
		"- insert: [{name: '@deepseek-ai/dsh-hooks-codex', config: {configPath: hooks.json}}]": "looked for in each project",
	} {
		bundle(w, "p", patch)
		w.Has(w.Fails(plugin("update")...).Stderr, "nothing was changed", want)
		w.Has(w.Fails(plugin("add", "other", "p")...).Stderr, want)
	}
	for content, want := range map[string]string{
		`{"name": "p"}`: "names no patch",
		`{"name": "p", "dsh": {"bundle": {"patch": "../../x.yml"}}}`: "names no patch inside",
		bundleManifest("../up", "1"):                                 "cannot be its name",
		bundleManifest("@deepseek-ai/dsh-base", "1"):                 "name of a built-in bundle",
	} {
		w.Write("p/package.json", content)
		w.Has(w.Fails("plugin", "--profile", "new", "add", "p").Stderr, want)
	}
	w.Equal(w.Read(w.DSHHome+"/profiles/headless/package.json"), manifest)
	w.Equal([]any{len(copies(w)), w.Exists(w.DSHHome + "/profiles/new"), systemPrompt(w)}, []any{1, false, "good"})
}

func TestPluginCommandsMendABrokenProfile(t *testing.T) {
	w := e2e.NewWorld(t)
	w.OK(plugin("add", bundle(w, "a", "[]"), bundle(w, "b", "[]"))...)
	w.Check(os.RemoveAll(w.DSHHome + "/profiles/headless/.plugins"))
	w.Has(w.Fails("exec", "go").Stderr, `lists the bundle "a"`, "plugin remove")
	w.Has(w.OK(plugin("list")...).Stdout, "broken")
	w.Has(w.OK(plugin("remove", "a")...).Stderr, "still does not start")
	w.OK(plugin("add", "b")...)
	w.Begin("go")
	w.Has(w.Fails(plugin("remove", "@deepseek-ai/dsh-headless")...).Stderr, "nothing was changed")
}

func TestPluginProfileBorrowsAFrontEnd(t *testing.T) {
	w := e2e.NewWorld(t)
	bundle(w, "p", persona("custom")+"- {id: headless-runner, config: {}}")
	w.OK("plugin", "--profile=mine", "add", "p")
	w.API.Script(say("ok"))
	w.Equal(w.OK("exec", "--profile", "mine", "go").Stderr, "")
	w.Equal(w.API.Last().Texts("system")[0], "custom")
	w.Has(w.Fails("--profile", "mine", "go").Stderr, "the chat needs a terminal")

	w.OK("plugin", "--profile=mine", "add", "@deepseek-ai/dsh-headless")
	w.API.Script(say("ok"))
	w.Equal(w.OK("--profile", "mine", "go").Stdout, "ok\n")
	w.Has(w.Fails("plugin", "--profile=mine", "add", "@deepseek-ai/dsh-tui-app").Stderr, "exactly one front-end")
}

func TestPluginProfileForABridge(t *testing.T) {
	w := e2e.NewWorld(t)
	bundle(w, "p", "- insert: [{id: more, name: '@deepseek-ai/dsh-skill-filesystem'}]")
	w.Equal(w.OK("plugin", "--profile=full", "add", "p", "@deepseek-ai/dsh-sdk-app").Stderr, "")
	w.Has(w.OK("--profile=full", "--dump-config").Stdout, "id: more", "id: tool-web", "id: sdk-jsonrpc-server")

	r := w.OK("plugin", "--profile=small", "add", "@deepseek-ai/dsh-sdk-minimal", "p")
	w.Has(r.Stdout, "danger-full-access")
	w.Has(r.Stderr, "more does nothing unless", "dsh-skill")
	w.Lacks(w.OK("--profile=small", "--dump-config").Stdout, "id: tool-web")

	w.OK("plugin", "--profile=sdk-minimal", "add", "p")
	for _, profile := range []string{"full", "small", "sdk-minimal"} {
		w.Stdin = strings.NewReader(`{"jsonrpc": "2.0", "id": 1, "method": "shutdown"}` + "\n")
		w.Has(w.OK("--profile", profile).Stdout, `"id":1`)
	}
}

func TestPluginKeepsWhatOthersWrote(t *testing.T) {
	w := e2e.NewWorld(t)
	profile := w.DSHHome + "/profiles/headless"
	dotfile := w.Write(w.Home+"/dotfiles/package.json", "\uFEFF"+`{"pnpm": {"n": 1.50}, "dependencies": {"library": "^2", "theirs": "^1"},
		"dsh": {"later": [1], "profile": {"also": true, "bundles": ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-headless", "theirs"]}}}`)
	w.Write(profile+"/node_modules/theirs/package.json", bundleManifest("theirs", "1.1.0"))
	w.Write(profile+"/node_modules/theirs/layer.yml", persona("theirs"))
	w.Check(os.Symlink(dotfile, profile+"/package.json"))

	w.OK(plugin("add", bundle(w, "ours", "[]"))...)
	w.Has(w.Read(dotfile), `"n": 1.50`, `"library": "^2"`, `"later"`, `"also": true`, `"ours": "link:`)
	w.Equal(systemPrompt(w), "theirs")
	w.Lacks(w.OK(plugin("list")...).Stdout, "library")
	w.Has(w.Fails(plugin("update", "theirs")...).Stderr, "not installed by plugin add")
	w.OK(plugin("remove", "theirs")...)
	w.Equal(w.Exists(profile+"/node_modules/theirs/layer.yml"), true)
}

func TestPluginCommandsAtOnce(t *testing.T) {
	w := e2e.NewWorld(t)
	var runs []*e2e.Run
	for i := range 6 {
		runs = append(runs, w.Start(plugin("add", bundle(w, fmt.Sprint("p", i), "[]"))...), w.Start("exec", "--dump-config"))
	}
	for _, r := range runs {
		r.Exits(0)
	}
	w.Equal(strings.Count(w.OK(plugin("verify")...).Stdout, "as installed"), 6)
	w.Equal(strings.Count(w.OK(plugin("list")...).Stdout, "enabled"), 8)
}
