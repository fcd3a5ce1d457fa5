//go:build unix

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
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
			w.has(command, "[sandbox: file access denied under ", "\n[sandbox: escalation available", "\n[exit code: 1]")
			w.has(tool, "Error: ", "[sandbox: file access denied under ", "\n[sandbox: escalation available")
		}
	}
	return allowed
}

func TestSandboxModes(t *testing.T) {
	for flags, want := range map[string][]bool{
		"":                           {true, true, false, false, false},
		"--full-auto":                {true, true, false, false, false},
		"--sandbox read-only -a ask": {false, false, false, false, false},
		"--add-dir ../project2":      {true, true, true, true, false},
		"-s read-only --add-dir ..":  {false, false, false, false, false},
		"-s danger-full-access":      {true, true, true, true, true},
		"--yolo":                     {true, true, true, true, true},
	} {
		for _, user := range []string{"current user", "unprivileged"} {
			t.Run(flags+" "+user, func(t *testing.T) {
				w := confinedWorld(t)
				temp, err := os.MkdirTemp("/tmp", "")
				w.check(err, os.Mkdir(w.dir+"2", 0o755), os.Symlink(w.dir+"2", w.dir+"/link"))
				t.Cleanup(func() { _ = os.RemoveAll(temp) })
				if user == "unprivileged" {
					w.dropRoot(w.root, temp)
				}
				w.equal(w.writable(strings.Fields(flags), "inside", temp+"/f", "../project2/beside", "link/through", w.home+"/f"), want)
			})
		}
	}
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

func TestCodeThatRunsLaterIsProtected(t *testing.T) {
	w := confinedWorld(t)
	w.dir = w.home // The worst place to work: everything is inside it.
	w.sh("git init -q --template=; mkdir -p .dsh .config/git; touch .bashrc .config/git/config")
	w.equal(w.writable(nil, "ordinary", ".git/hooks/pre-push", ".git/config", ".dsh/AGENTS.md", ".bashrc", ".config/git/config"),
		[]bool{true, false, false, false, false, false})
	for _, result := range w.calls(bash("mv .git elsewhere"), bash("mv .config elsewhere"), bash("umount .git/hooks"), bash("git config core.pager evil")) {
		w.has(result, "[exit code: ")
	}
	w.equal(w.exists("elsewhere"), false)
}

func TestGitCommitWorksEverywhere(t *testing.T) {
	w := confinedWorld(t)
	w.write(w.home+"/.gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n")
	w.sh(`git init -q; git commit -q --allow-empty -m first; mkdir sub ../forged; git worktree add -q ../linked
		cp ../linked/.git ../forged/.git`)
	commit := bash("date >f; git add f && git commit -qm next")
	w.equal(w.callsWith([]string{"-C", "sub"}, commit), []string{"(no output)"})
	w.equal(w.callsWith([]string{"-C", "../linked"}, commit), []string{"(no output)"})
	w.equal(w.writable([]string{"-C", "../linked"}, w.dir+"/.git/config", w.dir+"/.git/worktrees/linked/commondir", w.dir+"/f"), []bool{false, false, false})
	w.sh("git -c protocol.file.allow=always submodule add -q ./ module 2>&1")
	w.equal(w.callsWith([]string{"-C", "module"}, commit), []string{"(no output)"})
	w.has(w.callsWith([]string{"-C", "../forged"}, commit)[0], "[sandbox: file access denied")
}

func TestCredentialsCannotBeRead(t *testing.T) {
	for _, mode := range []string{"read-only", "workspace-write"} {
		t.Run(mode, func(t *testing.T) {
			w := confinedWorld(t)
			secret := "DEEPSEEK_API_KEY=" + llmtest.Key + "\n"
			calls := []llmtest.Call{
				bash("env; cat /proc/*/environ | tr '\\0' '\\n'"), read("/proc/self/environ"), read("link"),
				grep("sk-", w.home+"/.ssh", ""), call("glob", args{"pattern": "id_*", "path": w.home}),
			}
			for _, path := range []string{".env", w.home + "/.ssh/id_secret", w.home + "/.netrc", w.home + "/.zshrc", w.dshHome + "/.env", w.dshHome + "/.credentials.yaml"} {
				w.write(path, secret)
				calls = append(calls, bash("cat "+path), read(path), grep("sk-", path, ""))
			}
			w.write(".ignore", "!.env\n")
			w.write(w.home+"/.bashrc", "no key here")
			w.check(os.Symlink(w.home+"/.ssh/id_secret", w.dir+"/link"))
			results := w.callsWith([]string{"-s", mode}, append(calls, grep("sk-", "", ""), bash("cat ~/.bashrc"))...)
			w.lacks(strings.Join(results, "\n"), llmtest.Key)
			w.equal(results[4], "No files found")
			w.equal(results[len(results)-1], "no key here")
		})
	}
}

func TestNetworkNeedsAGrant(t *testing.T) {
	w := confinedWorld(t)
	connect := bash("echo >/dev/tcp/" + strings.Replace(strings.TrimPrefix(w.api.URL, "http://"), ":", "/", 1))
	w.has(w.calls(connect)[0], "Connection refused")
	w.equal(w.callsWith([]string{"--network"}, connect), []string{"(no output)"})
	w.has(w.callsWith([]string{"resume", "--last"}, connect)[0], "Connection refused")
	w.has(w.calls(bash("echo 'Could not resolve host' >&2; exit 6"))[0], `sandbox_permissions "network"`, "--network")

	w.write(w.dshHome+"/settings.yaml", "permission: {network: true}")
	w.equal(w.calls(connect), []string{"(no output)"})
}

func TestCommandsShareALoopbackButReachNoHostSocket(t *testing.T) {
	w := confinedWorld(t)
	if _, err := exec.LookPath("perl"); err != nil {
		t.Skip("perl is not installed")
	}
	host, err := net.Listen("unix", w.root+"/host.sock")
	w.check(err)
	defer host.Close()
	results := w.calls(
		bash(`perl -MIO::Socket -e '$s = IO::Socket::INET->new(LocalAddr => "127.0.0.1:8000", Listen => 1); exit if fork; print {$s->accept} "served\n"'`),
		bash("cat </dev/tcp/127.0.0.1/8000"),
		bash(`perl -MIO::Socket -e 'print IO::Socket::UNIX->new("../host.sock") ? "connected" : "refused"'`))
	w.equal(results[1:], []string{"served\n", "refused"})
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

func TestForbiddenNamespacesFailClosed(t *testing.T) {
	w := confinedWorld(t)
	unshare, err := exec.LookPath("unshare")
	if err != nil {
		t.Skip("unshare is not installed")
	}
	w.prepare = func(cmd *exec.Cmd) { // The limit holds only inside the new namespace.
		cmd.Path, cmd.Args = unshare, append([]string{"unshare", "-Ur", "sh", "-c", `echo 0 >/proc/sys/user/max_user_namespaces && exec "$@"`, "sh"}, cmd.Args...)
	}
	w.has(w.calls(bash("touch ran"))[0], "Error: commands cannot be confined here", "user namespaces")
	w.equal(w.exists("ran"), false)
}

func TestKeyStaysHiddenWhereverItIsKept(t *testing.T) {
	w := confinedWorld(t)
	w.env["MY_COPY"] = "Bearer " + llmtest.Key
	w.sh("git init -q")
	for _, path := range []string{".env.local", "sub/odd.py"} {
		w.write(path, "KEY = "+llmtest.Key)
	}
	w.write("sub/.env", "DEEPSEEK_API_KEY=a_placeholder_that_is_long")
	results := w.callsWith([]string{"-C", "sub"}, bash("env | rev"), bash("rev ../.env.local"), read("odd.py"),
		write("odd.py", "KEY = [API key hidden by deepseek]"), bash("cat .env"), read("~/.ssh/id"))
	w.lacks(results[0], "YPOC_YM")
	w.has(results[1], "Permission denied")
	w.has(results[2], "KEY = [API key hidden by deepseek]")
	w.has(w.read("sub/odd.py"), llmtest.Key)
	w.has(results[4], "a_placeholder")
	w.has(results[5], w.home+"/.ssh/id", "may hold credentials")
}

// Editors and Git save a file by replacing it, which takes away its mount.
func TestProtectionOutlastsASaveOutside(t *testing.T) {
	w := confinedWorld(t)
	w.write(".env", "DEEPSEEK_API_KEY="+llmtest.Key)
	w.sh("git init -q; mkdir -p .husky/_; git config core.hooksPath .husky/_")
	saved := make(chan struct{})
	later := use(bash("rev .env"), bash("git config a.b c"), bash("touch .husky/pre-push"), bash("rev ~/.netrc"))
	later.Hold = saved
	w.api.Script(use(bash("true")), later, say("Done."))
	r := w.start("exec", "--json", "go")
	w.api.Await(2)
	w.sh("cp .env copy; mv copy .env; git config x.y z; echo secret >~/.netrc")
	close(saved)
	results := r.exits(0).results()
	for _, result := range results[1:4] {
		w.has(result, "[exit code: ")
	}
	w.equal(results[4], "(no output)")
}

func TestNarrowerModeWins(t *testing.T) {
	w := confinedWorld(t)
	w.begin("--yolo", "go")
	w.api.Script(say("ok"))
	w.has(w.ok("exec", "resume", "--last", "go").stderr, "this session has no sandbox")
	w.env["DSH_PERMISSION_MODE"] = "read-only"
	w.equal(w.writable([]string{"resume", "--last"}, "f"), []bool{false})

	delete(w.env, "DSH_PERMISSION_MODE")
	w.write(w.dshHome+"/settings.yaml", "permission: {defaultPreset: danger-full-access}\npermissions: {}")
	w.equal(w.writable(nil, "../f"), []bool{true})
	w.write("p.yml", "- {id: sandbox-policy, config: {mode: workspace-write}}")
	w.equal(w.writable([]string{"--patch", "p.yml"}, "f", "../f", "p.yml"), []bool{true, false, false})
	w.has(w.fails("exec", "resume", "none", "go").stderr, `settings.yaml:2: "permissions" is not a section`)
}

func TestDirectoryThatIsNotUTF8(t *testing.T) {
	w := confinedWorld(t)
	w.dir = filepath.Dir(w.write("caf\xe9/x", ""))
	w.equal(w.calls(bash("touch y; ls")), []string{"x\ny\n"})
	w.equal(w.resumed("--last"), "Do it")
}
