//go:build unix

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
)

// writable reports, for each path, whether a command and the write tool can
// create or change a file there. They must agree.
func (w *world) writable(flags []string, paths ...string) []bool {
	w.Helper()
	var calls []llmtest.Call
	for _, path := range paths {
		calls = append(calls, bash("echo x >>"+path), read(path), write(path, "y"))
	}
	results := w.callsWith(flags, calls...)
	allowed := make([]bool, len(paths))
	for i, path := range paths {
		command, tool := results[3*i], results[3*i+2]
		if allowed[i] = command == "(no output)"; allowed[i] {
			w.equal(w.read(path), "y")
		} else {
			w.has(command, "[sandbox: file access denied under ", "\n[sandbox: that cannot be granted", "\n[exit code: 1]")
			w.has(tool, "Error: ", "[sandbox: file access denied under ")
			w.lacks(tool, "escalation available") // Nobody could grant it.
		}
	}
	return allowed
}

// A box is a world whose commands are confined on one rung.
type box struct {
	*world
	rung sandbox.Rung
	user string
}

// onEachRung runs a test on each rung, as the current user and as one without privileges.
func onEachRung(t *testing.T, test func(w *box)) {
	t.Parallel()
	for _, rung := range rungs {
		for _, user := range []string{"self", "nobody"} {
			t.Run(string(rung)+"/"+user, func(t *testing.T) {
				w := &box{confinedWorld(t), rung, user}
				if user == "nobody" {
					w.dropRoot(w.root)
					unprivileged := w.prepare
					w.prepare = func(cmd *exec.Cmd) {
						w.sh("chown -R 65534:65534 " + w.root)
						unprivileged(cmd)
					}
				}
				w.write(w.home+"/.gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n[safe]\ndirectory = *\n")
				w.limitTo(rung)
				test(w)
			})
		}
	}
}

// needs skips a test unless the user can run the programs.
func (w *box) needs(programs ...string) {
	for _, program := range programs {
		probe := w.process("sh", "-c", program)
		if w.prepare != nil {
			w.prepare(probe)
		}
		if probe.Run() != nil {
			w.Skipf("%s cannot run %q", w.user, program)
		}
	}
}

// around makes one call, does something outside the agent, and returns the results of later calls.
func (w *world) around(first llmtest.Call, outside func(), later ...llmtest.Call) []string {
	w.Helper()
	done := make(chan struct{})
	reply := use(later...)
	reply.Hold = done
	w.api.Script(use(first), reply, say("Done."))
	before := len(w.api.Requests())
	r := w.start("exec", "--json", "go")
	w.api.Await(before + 2)
	outside()
	close(done)
	return r.exits(0).results()[1:]
}

func TestSandboxModes(t *testing.T) {
	onEachRung(t, func(w *box) {
		temp, err := os.MkdirTemp("/tmp", "")
		w.check(err, os.Chmod(temp, 0o777), os.Mkdir(w.dir+"2", 0o755), os.Symlink(w.dir+"2", w.dir+"/link"))
		w.Cleanup(func() { _ = os.RemoveAll(temp) })
		for flags, want := range map[string][]bool{
			"":                           {true, true, false, false, false},
			"--full-auto":                {true, true, false, false, false},
			"--sandbox read-only -a ask": {false, false, false, false, false},
			"--add-dir ../project2":      {true, true, true, true, false},
			"-s read-only --add-dir ..":  {false, false, false, false, false},
			"-s danger-full-access":      {true, true, true, true, true},
			"--yolo":                     {true, true, true, true, true},
		} {
			w.equal(w.writable(strings.Fields(flags), "inside", temp+"/f", "../project2/beside", "link/through", w.home+"/f"), want)
		}
	})
}

func TestReadOnlyChangesNoMetadata(t *testing.T) {
	onEachRung(t, func(w *box) {
		w.write("f", "kept")
		for _, result := range w.callsWith([]string{"-s", "read-only"}, bash("chmod 777 f"), bash("touch -d 2001-01-01 f"), bash("truncate -s0 f"), bash("rm f")) {
			w.has(result, "[exit code: 1]")
		}
		w.equal(w.sh("stat -c %a f; find f -newermt 2002-01-01; cat f"), "600\nf\nkept")
	})
}

func TestCredentialsCannotBeRead(t *testing.T) {
	onEachRung(t, func(w *box) {
		// Reversed, as what is shown to the model is also searched for the key.
		reversed := strings.TrimSpace(w.sh("echo " + llmtest.Key + " | rev"))
		w.env["XDG_CONFIG_HOME"] = w.root + "/moved"
		calls := []llmtest.Call{
			bash("{ env; cat /proc/*/environ /proc/*/task/*/environ; } | tr '\\0' '\\n' | grep -a API_KEY | rev"), read("/proc/self/environ"), read("link"),
			grep("sk-", w.home+"/.ssh", ""), call("glob", args{"pattern": "id_*", "path": w.home}),
			bash("ln .env a; ln ~/.ssh/id_secret b; mv .env c; cp -r ~/.ssh /tmp/$$ && rev /tmp/$$/*; rm -rf /tmp/$$"), bash("rev a b c link /proc/*/cwd/.env"),
		}
		for _, path := range []string{".env", w.home + "/.ssh/id_secret", w.home + "/.netrc", w.home + "/.cargo/credentials", w.home + "/.zshrc", w.root + "/moved/gh/hosts.yml", w.dshHome + "/.env", w.dshHome + "/.credentials.yaml"} {
			w.write(path, "DEEPSEEK_API_KEY="+llmtest.Key+"\n")
			calls = append(calls, bash("rev "+path), read(path), grep("sk-", path, ""))
		}
		w.write(w.dshHome+"/.credentials.yaml", "refs: {DEEPSEEK_API_KEY: "+llmtest.Key+"}")
		w.write(".ignore", "!.env\n")
		w.write(w.home+"/.bashrc", "no key here")
		w.check(os.Symlink(w.home+"/.ssh/id_secret", w.dir+"/link"))
		for _, mode := range []string{"read-only", "workspace-write"} {
			results := w.callsWith([]string{"-s", mode}, append(calls, grep("sk-", "", ""), bash("cat ~/.bashrc"))...)
			w.lacks(strings.Join(results, "\n"), llmtest.Key, reversed, "API key hidden")
			w.equal(results[4], "No files found")
			w.equal(results[len(results)-1], "no key here")
		}
	})
}

// Editors and Git save a file by replacing it, which takes away its mount, or its grant.
func TestRulesOutlastASaveOutside(t *testing.T) {
	onEachRung(t, func(w *box) {
		w.write(".env", "DEEPSEEK_API_KEY="+llmtest.Key)
		w.sh("git init -q; mkdir -p .husky/_; git config core.hooksPath .husky/_")
		sleeper, alive := w.sleeper()
		results := w.around(bash(sleeper+" &"), func() {
			w.sh("cp -p .env copy; mv copy .env; git config x.y z; git config --global x.z saved; echo secret >~/.netrc; echo new >fresh; chmod a+r ~/.gitconfig")
		}, bash("git config --global x.z; cat fresh"), bash("rev .env"), bash("rev ~/.netrc"), bash("git config a.b c"), bash("touch .husky/pre-push"))
		w.has(results[0], "saved\nnew\n")
		w.has(results[1], "Permission denied")
		w.lacks(results[2], "terces")
		if w.rung != sandbox.Landlock {
			w.has(results[3], "[exit code: ")
			w.has(results[4], "[exit code: ")
		}
		w.equal(alive(), false)
	})
}

func TestOtherSpellingsAreProtected(t *testing.T) {
	w := confinedWorld(t)
	w.write(".env", "DEEPSEEK_API_KEY="+llmtest.Key)
	results := w.calls(read(".ENV"), read("~/.SSH/id"), read("~/.ßh/id"), write(".GIT/config", ""), write(".g\u200cit/config", ""), write("ÉTÉ.env", ""))
	for _, result := range results[:5] {
		w.has(result, "[sandbox: file access denied")
	}
	w.equal(w.exists("ÉTÉ.env"), true)
}

func TestRootSwappedForALinkGrantsNothing(t *testing.T) {
	w := confinedWorld(t)
	w.sh("mkdir ../extra ../private")
	w.equal(w.writable([]string{"--add-dir", "../extra"}, "../extra/f"), []bool{true})
	w.sh("rm -r ../extra; ln -s private ../extra")
	w.equal(w.writable([]string{"resume", "--last"}, "../private/f"), []bool{false})
}

// dropRoot has the program run as a user without privileges, who owns dirs.
func (w *world) dropRoot(dirs ...string) {
	if os.Geteuid() != 0 {
		w.Skip("the other run is already unprivileged")
	}
	const nobody = 65534
	w.sh(fmt.Sprintf("chown -R %d:%[1]d %s", nobody, strings.Join(dirs, " ")))
	w.prepare = func(cmd *exec.Cmd) {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
}

func TestPolicyAndRootsPersist(t *testing.T) {
	w := confinedWorld(t)
	w.sh("mkdir ../one ../two")
	paths := []string{"f", "../one/f", "../two/f"}
	w.equal(w.writable([]string{"--add-dir", "../one"}, paths...), []bool{true, true, false})
	w.equal(w.writable([]string{"resume", "--last", "--add-dir", "../two"}, paths...), []bool{true, true, true})
	w.equal(w.writable([]string{"resume", "--last", "-s", "read-only"}, paths...), []bool{false, false, false})
	w.equal(w.writable([]string{"resume", "--last"}, paths...), []bool{false, false, false})
	w.check(w.api.CacheBreak())
}

func TestEscalationWithNobodyToAsk(t *testing.T) {
	w := confinedWorld(t)
	asking := func(grant string) llmtest.Call {
		return bash("touch ../outside", args{"sandbox_permissions": grant, "justification": "I need it"})
	}
	results := w.calls(asking("danger-full-access"), asking("workspace-write"), bash("true", args{"sandbox_permissions": "network"}))
	w.has(results[0], "Error: ", "no approval channel is available")
	w.has(results[1], "Read-only file system") // It asked for nothing new, so it simply ran.
	w.has(results[2], "Error: invalid arguments", "both")
	w.has(w.callsWith([]string{"-a", "never"}, asking("danger-full-access"))[0], `the approval policy is "never"`)
	w.equal(w.exists("../outside"), false)
}

func TestCommandsNeverRunUnconfinedByAccident(t *testing.T) {
	w := newWorld(t)
	w.patch("- {id: sandbox, disabled: true}")
	w.write("f", "needle")
	results := w.callsWith([]string{"-s", "workspace-write"}, bash("touch ran"), grep("needle", "", ""))
	w.has(results[0], "Error: commands cannot be confined here", "no approval channel", "--sandbox danger-full-access")
	w.has(results[1], "Found 1 match")
	w.equal(w.exists("ran"), false)
	w.equal(w.callsWith([]string{"--yolo"}, bash("touch ran")), []string{"(no output)"})
}

func TestKeyStaysHiddenWhereverItIsKept(t *testing.T) {
	onEachRung(t, func(w *box) {
		w.env["MY_COPY"] = "Bearer " + llmtest.Key
		w.sh("git init -q")
		for _, path := range []string{".env.local", "sub/odd.py"} {
			w.write(path, "KEY = "+llmtest.Key)
		}
		w.write("sub/.env", "DEEPSEEK_API_KEY=a_placeholder_that_is_long")
		results := w.callsWith([]string{"-C", "sub"}, bash("env | rev"), bash("rev ../.env.local"), read("odd.py"),
			write("odd.py", "KEY = [API key hidden by deepseek]"), bash("cat .env"), read("~/.ssh/id"),
			bash("echo 'KEY = [API key hidden by deepseek]' > odd.py"), read(llmtest.Key))
		w.lacks(results[0], "YPOC_YM")
		w.has(results[1], "Permission denied")
		w.has(results[2], "KEY = [API key hidden by deepseek]")
		w.has(w.read("sub/odd.py"), llmtest.Key)
		w.has(results[4], "a_placeholder")
		w.has(results[5], w.home+"/.ssh/id", "may hold credentials")
		w.has(results[6], "this call was not run")
		w.has(results[7], "Error: ", "[API key hidden by deepseek]")
	})
}

func TestNarrowerModeWins(t *testing.T) {
	w := confinedWorld(t)
	w.begin("--yolo", "go")
	w.api.Script(say("ok"))
	w.has(w.ok("exec", "resume", "--last", "go").stderr, "this session has no sandbox")
	w.env["DSH_PERMISSION_MODE"] = "read-only"
	w.equal(w.writable([]string{"resume", "--last"}, "f"), []bool{false})

	delete(w.env, "DSH_PERMISSION_MODE")
	w.write(w.dshHome+"/settings.yaml", "permission: {defaultPreset: danger-full-access}")
	w.equal(w.writable(nil, "../f"), []bool{true})
	w.write("p.yml", "- {id: sandbox-policy, config: {mode: workspace-write}}")
	w.equal(w.writable([]string{"--patch", "p.yml"}, "f", "../f", "p.yml"), []bool{true, false, false})
}

func TestMisspeltSettingsSectionRunsNothing(t *testing.T) {
	w := newWorld(t)
	for _, slip := range []string{"permision", "permissions", "Permission", "pemrission"} {
		w.write(w.dshHome+"/settings.yaml", "locale: {}\n"+slip+": {defaultPreset: read-only}")
		w.has(w.fails("exec", "go").stderr, `settings.yaml:2: "`+slip+`" is not a section; write "permission"`)
	}
	w.write(w.dshHome+"/settings.yaml", "locale: {}\ntool_web: {}")
	w.api.Script(say("ok"))
	stderr := w.ok("exec", "go").stderr
	w.has(stderr, `settings.yaml:2: "tool_web" is not a section, and has no effect`)
	w.lacks(stderr, "locale")
}

func TestDirectoryThatIsNotUTF8(t *testing.T) {
	w := confinedWorld(t)
	w.dir = filepath.Dir(w.write("caf\xe9/x", ""))
	w.equal(w.calls(bash("touch y; ls")), []string{"x\ny\n"})
	w.equal(w.resumed("--last"), "Do it")
}
