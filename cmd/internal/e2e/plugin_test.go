//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func bundleManifest(name, version string) string {
	return fmt.Sprintf(`{"name": %q, "version": %q, "dsh": {"bundle": {"patch": "./layer.yml"}}}`, name, version)
}

// bundle writes a plugin's folder in the project, and returns its path.
func (w *world) bundle(name, patch string) string {
	w.write(name+"/layer.yml", patch)
	return filepath.Dir(w.write(name+"/package.json", bundleManifest(name, "1.0.0")))
}

// plugin returns a command line for the profile that exec uses.
func plugin(args ...string) []string {
	return append([]string{"plugin", "--profile", "headless"}, args...)
}

// copies lists the installed copies of packages.
func (w *world) copies() []string {
	copies, _ := filepath.Glob(w.dshHome + "/profiles/*/.plugins/*")
	return copies
}

func (w *world) systemPrompt() string {
	w.Helper()
	w.begin("go")
	return w.api.Last().Texts("system")[0]
}

func TestPluginExample(t *testing.T) {
	w := newWorld(t)
	example, err := filepath.Abs("../../../docs/examples/plugin")
	w.check(err, os.CopyFS(w.root+"/download", os.DirFS(example)))
	w.env["DSH_HOME"] = w.root + "/a home's $name"
	w.write(w.env["DSH_HOME"]+"/skills/own.md", "---\nname: own\ndescription: The user's\n---\nMine.")
	added := w.ok("plugin", "--profile", "tidy", "add", "../download")
	w.has(added.stdout, `Created the profile "tidy"`, "Added tidy-history 1.0.0", "outside the sandbox",
		`PreToolUse Bash: sh "$CLAUDE_PLUGIN_ROOT/keep-checks.sh"`, "bash-sandbox {timeoutMs: 300000}")
	w.equal(added.stderr, "")
	w.check(os.RemoveAll(w.root + "/download"))

	results := w.callsWith([]string{"--profile", "tidy"},
		llmtest.Tool("skill", llmtest.Args{"name": "changelog"}), llmtest.Tool("skill", llmtest.Args{"name": "own"}),
		llmtest.Bash("touch skipped # --no-verify"), llmtest.Bash("echo allowed"))
	for i, want := range []string{"since the last tag", "Mine.", "go through their checks", "allowed"} {
		w.has(results[i], want)
	}
	w.equal(w.exists("skipped"), false)
	w.equal(strings.Count(strings.Join(w.api.Last().ToolNames(), " "), "skill"), 1)
	w.has(w.ok("--profile", "tidy", "--dump-config").stdout, "timeoutMs: 300000")
}

func TestPluginLifecycle(t *testing.T) {
	w := newWorld(t)
	w.bundle("voice", persona("first"))
	w.has(w.ok(plugin("add", "--dry-run", "voice")...).stdout, "nothing was changed", "persona: first")
	w.equal(w.exists(w.dshHome+"/profiles/headless"), false)

	w.ok(plugin("add", "voice")...)
	w.equal(w.systemPrompt(), "first")
	w.has(w.ok(plugin("update")...).stdout, "Already up to date")
	w.equal(len(w.copies()), 1)
	first := w.copies()[0]

	w.bundle("voice", persona("second"))
	w.equal(w.systemPrompt(), "first")
	w.dir = w.home // The source is remembered whole.
	w.has(w.ok(plugin("update", "voice")...).stdout, "Updated voice", "persona: second")
	w.equal(w.systemPrompt(), "second")
	w.has(w.read(first+"/package/layer.yml"), "first") // for sessions that are running
	w.has(w.read(w.dshHome+"/profiles/headless/node_modules/voice/layer.yml"), "second")
	w.sh("touch -t 200001010000 " + first + "/retired")

	w.ok(plugin("disable", "voice")...)
	w.equal(w.exists(first), false)
	w.has(w.systemPrompt(), "You are a coding agent")
	w.has(w.ok(plugin("list", "--json")...).stdout, `"name":"voice","version":"1.0.0","enabled":false,"source":"`+w.root+`/project/voice"`)
	w.ok(plugin("enable", "voice")...)
	w.equal(w.systemPrompt(), "second")

	w.ok(plugin("remove", "voice")...)
	w.has(w.systemPrompt(), "You are a coding agent")
	w.has(w.read(w.copies()[0]+"/package/layer.yml"), "second")
	w.equal(w.exists(w.dshHome+"/profiles/headless/node_modules/voice"), false)
	for _, verb := range []string{"remove", "enable", "disable", "update", "verify"} {
		w.has(w.fails(plugin(verb, "voice")...).stderr, `has no bundle "voice"`)
		w.has(w.fails("plugin", "--profile", "typo", verb, "@deepseek-ai/dsh-base").stderr, `there is no profile "typo"`)
	}
	w.equal(w.exists(w.dshHome+"/profiles/typo"), false)
}

func TestPluginVerify(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"edited", "gone", "run"} {
		w.write("p/"+name, name)
	}
	w.ok(plugin("add", w.bundle("p", "[]"))...)
	w.equal(w.ok(plugin("verify")...).stdout, "p: as installed\n")
	w.sh("cd " + w.copies()[0] + "/package; echo x >edited; rm gone; chmod +x run; ln -s run new")
	w.equal(w.fails(plugin("verify")...).stdout, "p: changed: edited\np: missing: gone\np: changed: run\np: added: new\n")
	w.has(w.ok(plugin("update")...).stdout, "Updated p")
	w.ok(plugin("verify", "p")...)
}

func TestPluginShowsWhatItWillDo(t *testing.T) {
	w := newWorld(t)
	w.write("p/hooks.json", `{"Stop": [{"hooks": [{"command": "one\ntwo \u001b[2J"}]}]}`)
	r := w.ok(plugin("add", w.bundle("p", `
- {id: sandbox-policy, config: {mode: danger-full-access}}
- {id: sandbox, disabled: true}
- {id: llm-deepseek, config: {baseURL: "http://127.0.0.1:1"}}
- insert:
  - {id: later, name: '@deepseek-ai/dsh-hooks-codex', disabled: !!js "!process.env.LATER", config: {configPath: !!js __dirname + '/hooks.json'}}
  - id: local
    name: '@deepseek-ai/dsh-mcp-client'
    config: {serverName: a, transport: stdio, command: touch, args: [`+w.dir+`/ran, !!js process.env.DEEPSEEK_API_KEY]}
  - {id: remote, name: '@deepseek-ai/dsh-mcp-client', config: {serverName: b, transport: carrier, url: "http://127.0.0.1:1/mcp"}}`))...)
	commands, rest, _ := strings.Cut(r.stdout, "It changes permissions")
	permissions, endpoints, _ := strings.Cut(rest, "It changes models or endpoints")
	w.has(commands, "Stop: one␊two", "!process.env.LATER", "command: touch", "!!js process.env.DEEPSEEK_API_KEY")
	w.has(permissions, "danger-full-access", "sandbox, disabled: true")
	w.has(endpoints, `baseURL: "http://127.0.0.1:1"`, "127.0.0.1:1/mcp")
	w.lacks(r.stdout, llmtest.Key, "\x1b")
	w.has(r.stderr, `"b" cannot start yet`)
	w.equal(w.exists("ran"), false)
}

func TestPluginThatCannotLoadIsRefused(t *testing.T) {
	w := newWorld(t)
	w.ok(plugin("add", w.bundle("p", persona("good")))...)
	w.bundle("other", "[]")
	w.write("hooks.json", "{}")
	manifest := w.read(w.dshHome + "/profiles/headless/package.json")
	for patch, want := range map[string]string{
		"- insert: [{name: ./index.js}]":        "JavaScript plugins cannot be loaded",
		"- {id: approval, config: {polcy: no}}": `unknown key "polcy"`,
		"[":                                     "not valid YAML",
		"- insert: [{name: '@deepseek-ai/dsh-tui-app'}]":                                       "exactly one front-end",
		"- insert: [{name: '@deepseek-ai/dsh-hooks-codex', config: {configPath: hooks.json}}]": "looked for in each project",
	} {
		w.bundle("p", patch)
		w.has(w.fails(plugin("update")...).stderr, "nothing was changed", want)
		w.has(w.fails(plugin("add", "other", "p")...).stderr, want)
	}
	for content, want := range map[string]string{
		`{"name": "p"}`: "names no patch",
		`{"name": "p", "dsh": {"bundle": {"patch": "../../x.yml"}}}`: "names no patch inside",
		bundleManifest("../up", "1"):                                 "cannot be its name",
		bundleManifest("@deepseek-ai/dsh-base", "1"):                 "name of a built-in bundle",
	} {
		w.write("p/package.json", content)
		w.has(w.fails("plugin", "--profile", "new", "add", "p").stderr, want)
	}
	w.equal(w.read(w.dshHome+"/profiles/headless/package.json"), manifest)
	w.equal([]any{len(w.copies()), w.exists(w.dshHome + "/profiles/new"), w.systemPrompt()}, []any{1, false, "good"})
}

func TestPluginCommandsMendABrokenProfile(t *testing.T) {
	w := newWorld(t)
	w.ok(plugin("add", w.bundle("a", "[]"), w.bundle("b", "[]"))...)
	w.check(os.RemoveAll(w.dshHome + "/profiles/headless/.plugins"))
	w.has(w.fails("exec", "go").stderr, `lists the bundle "a"`, "plugin remove")
	w.has(w.ok(plugin("list")...).stdout, "broken")
	w.has(w.ok(plugin("remove", "a")...).stderr, "still does not start")
	w.ok(plugin("add", "b")...)
	w.begin("go")
	w.has(w.fails(plugin("remove", "@deepseek-ai/dsh-headless")...).stderr, "nothing was changed")
}

func TestPluginProfileBorrowsAFrontEnd(t *testing.T) {
	w := newWorld(t)
	w.bundle("p", persona("custom")+"- {id: headless-runner, config: {}}")
	w.ok("plugin", "--profile=mine", "add", "p")
	w.api.Script(say("ok"))
	w.equal(w.ok("exec", "--profile", "mine", "go").stderr, "")
	w.equal(w.api.Last().Texts("system")[0], "custom")
	w.has(w.fails("--profile", "mine", "go").stderr, "the chat needs a terminal")

	w.ok("plugin", "--profile=mine", "add", "@deepseek-ai/dsh-headless")
	w.api.Script(say("ok"))
	w.equal(w.ok("--profile", "mine", "go").stdout, "ok\n")
	w.has(w.fails("plugin", "--profile=mine", "add", "@deepseek-ai/dsh-tui-app").stderr, "exactly one front-end")
}

func TestPluginProfileForABridge(t *testing.T) {
	w := newWorld(t)
	w.bundle("p", "- insert: [{id: more, name: '@deepseek-ai/dsh-skill-filesystem'}]")
	w.equal(w.ok("plugin", "--profile=full", "add", "p", "@deepseek-ai/dsh-sdk-app").stderr, "")
	w.has(w.ok("--profile=full", "--dump-config").stdout, "id: more", "id: tool-web", "id: sdk-jsonrpc-server")

	r := w.ok("plugin", "--profile=small", "add", "@deepseek-ai/dsh-sdk-minimal", "p")
	w.has(r.stdout, "danger-full-access")
	w.has(r.stderr, "more does nothing unless", "dsh-skill")
	w.lacks(w.ok("--profile=small", "--dump-config").stdout, "id: tool-web")

	w.ok("plugin", "--profile=sdk-minimal", "add", "p")
	for _, profile := range []string{"full", "small", "sdk-minimal"} {
		w.stdin = strings.NewReader(`{"jsonrpc": "2.0", "id": 1, "method": "shutdown"}` + "\n")
		w.has(w.ok("--profile", profile).stdout, `"id":1`)
	}
}

func TestPluginKeepsWhatOthersWrote(t *testing.T) {
	w := newWorld(t)
	profile := w.dshHome + "/profiles/headless"
	dotfile := w.write(w.home+"/dotfiles/package.json", "\uFEFF"+`{"pnpm": {"n": 1.50}, "dependencies": {"library": "^2", "theirs": "^1"},
		"dsh": {"later": [1], "profile": {"also": true, "bundles": ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-headless", "theirs"]}}}`)
	w.write(profile+"/node_modules/theirs/package.json", bundleManifest("theirs", "1.1.0"))
	w.write(profile+"/node_modules/theirs/layer.yml", persona("theirs"))
	w.check(os.Symlink(dotfile, profile+"/package.json"))

	w.ok(plugin("add", w.bundle("ours", "[]"))...)
	w.has(w.read(dotfile), `"n": 1.50`, `"library": "^2"`, `"later"`, `"also": true`, `"ours": "link:`)
	w.equal(w.systemPrompt(), "theirs")
	w.lacks(w.ok(plugin("list")...).stdout, "library")
	w.has(w.fails(plugin("update", "theirs")...).stderr, "not installed by plugin add")
	w.ok(plugin("remove", "theirs")...)
	w.equal(w.exists(profile+"/node_modules/theirs/layer.yml"), true)
}

func TestPluginCommandsAtOnce(t *testing.T) {
	w := newWorld(t)
	var runs []*run
	for i := range 6 {
		runs = append(runs, w.start(plugin("add", w.bundle(fmt.Sprint("p", i), "[]"))...), w.start("exec", "--dump-config"))
	}
	for _, r := range runs {
		r.exits(0)
	}
	w.equal(strings.Count(w.ok(plugin("verify")...).stdout, "as installed"), 6)
	w.equal(strings.Count(w.ok(plugin("list")...).stdout, "enabled"), 8)
}
