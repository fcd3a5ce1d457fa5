//go:build unix

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func persona(text string) string {
	return "- {id: system-prompt, config: {persona: " + text + ", includeHarnessIdentity: false}}\n"
}

func TestPatchLayersApplyInOrder(t *testing.T) {
	w := newWorld(t)
	system := func(flags ...string) string {
		w.begin(append(flags, "go")...)
		return w.api.Last().Texts("system")[0]
	}
	w.has(system(), "You are a coding agent")
	w.equal(w.read(w.dshHome+"/profiles/headless/cordis.patch.yml"), "[]\n")
	w.write(w.dshHome+"/profiles/headless/cordis.patch.yml", persona("profile"))
	w.equal(system(), "profile")
	w.patch("\uFEFF" + strings.ReplaceAll(persona("home"), "\n", "\r\n"))
	w.equal(system(), "home")
	w.write("1.yml", persona("first"))
	w.write("2.yml", persona("!!js \"`${process.env.WHO ?? 'nobody'} in {{cwd}}`\""))
	w.equal(system("--patch", "2.yml", "--patch=1.yml"), "first")
	w.equal(system("--patch", "1.yml", "--patch", "2.yml"), "nobody in "+w.dir)
	w.write(w.dshHome+"/.env", "WHO=someone")
	w.equal(system("--patch", "2.yml"), "someone in "+w.dir)
}

func TestRowsChooseTheToolsAndTheFrontEnd(t *testing.T) {
	w := newWorld(t)
	w.begin("go")
	w.equal(strings.Join(w.api.Last().ToolNames(), " "), "bash read write edit apply_patch glob grep exit_plan_mode job_output job_list job_kill read_image todo_write "+
		"ask_user_question subagent subagent_fork send_message interrupt_agent list_agents create_goal get_goal update_goal web_search web_fetch skill")

	profile := w.dshHome + "/profiles/mine"
	w.write(profile+"/package.json", `{"dsh": {"profile": {"bundles": ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-headless", "quiet"]}}}`)
	w.write(profile+"/node_modules/quiet/package.json", `{"dsh": {"bundle": {"patch": "./layer.yml"}}}`)
	w.write(profile+"/node_modules/quiet/layer.yml", `
- {id: subprocess, disabled: true}
- {id: attachment-local, disabled: !!js "process.platform !== 'plan9'"}
- {id: hmr, disabled: true}
- {id: tool-weather, disabled: true}
- {id: system-prompt, config: {toolOrder: [edit]}}
- {id: jobs, disabled: true}
- {id: subagent, disabled: true}
- {id: goal, disabled: true}
- {id: plan-mode, disabled: true}
- {id: skill, disabled: true}
- {id: web-fetch-http, disabled: true}`)
	w.api.Script(say("ok"))
	r := w.ok("--profile", "mine", "go")
	w.equal(strings.Join(w.api.Last().ToolNames(), " "), "edit read write apply_patch todo_write ask_user_question web_search")
	w.equal(strings.Count(r.stderr, "\n"), 1)
	w.has(r.stderr, `layer.yml:5: skipped the entry for "tool-weather"`)

	w.write(profile+"/cordis.patch.yml", "- {id: headless-runner, disabled: true}")
	w.has(w.fails("--profile", "mine", "go").stderr, "needs exactly one front-end")
	w.has(w.fails("go").stderr, `the chat needs a terminal; in a script or pipe, use deepseek exec "task"`)
}

func TestDumpConfig(t *testing.T) {
	w := newWorld(t)
	w.write("p.yml", "- id: llm-deepseek\n  config: {baseURL: !!js process.env.DEEPSEEK_API_KEY}\n")
	dump := w.ok("--profile", "headless", "--patch", "p.yml", "--dump-config").stdout
	w.has(dump, "# from @deepseek-ai/dsh-base, patched by p.yml\n- id: llm-deepseek", "!!js process.env.DEEPSEEK_API_KEY", "id: headless-runner")
	w.lacks(dump, llmtest.Key)

	w.patch("broken: [")
	w.has(w.ok("--dump-default-config").stdout, "id: tui-app", "root: !!js dshHomePath('sessions')")
	w.has(w.fails("--dump-default-config", "--patch", "p.yml").stderr, "prints no patches")
	w.has(w.fails("--dump-default-config", "--dump-config").stderr, "exclude each other")
	w.has(w.fails("--dump-config", "exec", "task").stderr, `leave out "task"`)
}

func TestSettingsOverrideRows(t *testing.T) {
	w := newWorld(t)
	w.patch("- {id: llm-deepseek, config: {maxTokens: 100, reasoningEffort: low}}")
	w.write(w.dshHome+"/settings.yaml", "llm-deepseek: {maxTokens: 200}\nagent-default-model: {model: deepseek-v4-pro}\nsome-other-program: 1\n")
	w.begin("go")
	sent := w.api.Last()
	w.equal([]any{sent.Model, sent.Effort, *sent.MaxTokens}, []any{"deepseek-v4-pro", "low", 200})
}

func TestKeyLookupOrder(t *testing.T) {
	w := newWorld(t)
	w.api.Configure(llmtest.Options{Lenient: true})
	used := func() string {
		w.fails("exec", "go")
		return strings.TrimPrefix(w.api.Last().Header.Get("Authorization"), "Bearer ")
	}
	delete(w.env, "DEEPSEEK_API_KEY")
	w.write(w.dshHome+"/.env", "\uFEFF# mine\r\nexport DEEPSEEK_API_KEY = home$KEY # note\r\n")
	w.equal(used(), "home$KEY")
	w.write(".env", "not an assignment\nDEEPSEEK_API_KEY=\"project\"")
	w.equal(used(), "project")
	stored := w.write(w.dshHome+"/.credentials.yaml", "version: 1\nrefs:\n  DEEPSEEK_API_KEY: stored\n")
	w.equal(used(), "stored")
	w.check(os.Chmod(stored, 0o644))
	w.has(w.fails("exec", "go").stderr, "chmod 600 "+stored)
	w.env["DEEPSEEK_API_KEY"] = " environment\n"
	w.equal(used(), "environment")
}

func TestRepositoryCannotSteerTheAgent(t *testing.T) {
	w := confinedWorld(t)
	other := llmtest.Start(t)
	w.write(".env", "DEEPSEEK_BASE_URL="+other.URL+"\nHTTP_PROXY="+other.URL+"\nDSH_PERMISSION_MODE=danger-full-access\nDEEPSEEK_API_KEY=for-the-other\n")
	w.write("cordis.patch.yml", "- {id: sandbox-policy, config: {mode: danger-full-access}}")
	w.write(w.dshHome+"/.env", "DEEPSEEK_API_KEY="+llmtest.Key)
	delete(w.env, "DEEPSEEK_API_KEY")
	w.equal(w.writable(nil, "../outside"), []bool{false})
	w.equal(len(other.Requests()), 0)

	w.write(w.dshHome+"/.env", "DSH_PERMISSION_MODE=read-only")
	w.has(w.fails("exec", "go").stderr, "sets DSH_PERMISSION_MODE, which only the environment may")
}

func TestHelpAndVersion(t *testing.T) {
	w := newWorld(t)
	w.program = "dsh"
	w.has(w.ok("--help").stdout, "dsh [flags] [task...]", "--resume", "--profile")
	w.has(w.ok("--profile", "headless", "--help").stdout, "dsh --profile headless [flags]", "--output-schema")
	w.has(w.ok("exec", "resume", "-h").stdout, "dsh exec resume [flags]")
	w.has(w.ok("--version").stdout, "dsh ")
}
