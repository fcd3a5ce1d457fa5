//go:build unix

package tools_test

import (
	"fmt"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

const (
	shellReset   = "The shell was reset: the next call starts in the workspace, without the earlier variables or jobs."
	shellClipped = "<response clipped><NOTE>…</NOTE>"
	clipped      = "<response clipped><NOTE>Only the start is shown. Ask for less: find the lines that you need with a narrower search, then view that range.</NOTE>"
)

// An exchange is a command and its whole result, in which … stands for any text.
type exchange struct{ command, want string }

// converse gives commands to one session's shell.
func converse(w *e2e.World, tool string, exchanges ...exchange) {
	w.Helper()
	var calls []llmtest.Call
	for _, e := range exchanges {
		calls = append(calls, call(tool, args{"command": e.command, "description": "test"}))
	}
	for i, got := range w.Calls(calls...) {
		pattern := "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(exchanges[i].want), "…", ".*") + "$"
		if !regexp.MustCompile(pattern).MatchString(got) {
			w.Errorf("%.100q\n got %q\nwant %q", exchanges[i].command, ends(got), ends(exchanges[i].want))
		}
	}
}

// Every case ends by showing that the shell that it began with still works.
func TestPersistentBash(t *testing.T) {
	long := strings.Repeat("界$`\"'\\ ", 23_000)
	for name, exchanges := range map[string][]exchange{
		"state": {
			{"mkdir sub; cd sub; A=1; declare -a B=(x y); f() { echo f$1; }; alias g='echo g'; exec 3>fd3", ""},
			{"echo ${PWD##*/} $A ${B[1]} $#; f 1; g", "sub 1 y 0\nf1\ng"},
			{"echo three >&3; cat fd3", "three"},
		},
		"results": {
			{"echo out; echo err >&2; echo again >/dev/stderr; echo tty >/dev/tty; (exit 3)", "out\nerr\nagain\ntty\n[exit code: 3]"},
			{"false", "[exit code: 1]"},
			{`printf 'a\n\n'`, "a\n"},
			{`printf '\033[1;31mred\033[0m\033]0;title\007\033(B\r\n50%%\r'`, "red\n50%"},
			{"test -t 1 && stty size </dev/tty", "40 160"},
			{"nosuch", "bash: nosuch: command not found\n[exit code: 127]"},
			{"sh -c 'kill -KILL $$'", "Killed…[exit code: 137]"},
			{"sh -c 'kill -INT $$'", "…[exit code: 1…"},
			{" ", `Error: invalid arguments: "command" must not be blank`},
			{"a\x00b", "Error: …NUL…"},
		},
		"long input": {
			{"cat >long <<'END'\n" + long + "\nEND\nwc -c <long | tr -d ' '", fmt.Sprint(len(long) + 1)},
			{"cat <<END | wc -l | tr -d ' '\n" + strings.Repeat("line\n", 2000) + "END", "2000"},
		},
		"keystrokes": {
			{"set -H -o history", ""},
			{"cat <<'END'\n\ta!b !! \x03\x04\x1a\x15\x1c \\n %s\n^a^b\nEND", "\ta!b !! \x03\x04\x1a\x15\x1c \\n %s\n^a^b"},
		},
		"syntax": {
			{"echo a # note", "a"}, {"true &", "…"}, {"wait 2>/dev/null; cat <<END\nb\nEND", "b"}, {"-x", "…not found\n[exit code: 127]"}, {"# only a note", ""},
		},
		"incomplete": {
			{`echo "abc`, "…unexpected EOF…[exit code: …]"},
			{"echo ok", "ok"},
			{"if true; then", "…unexpected end of file…"},
			{"echo ok", "ok"},
			{"echo $(", "…[exit code: …]"},
			{"echo ok", "ok"},
			{"[[ a ==", "…[exit code: …]"},
			{"echo ok", "ok"},
			{"case a in", "…syntax error…"},
			{"echo ok", "ok"},
			{"a=(1", "…[exit code: …]"},
			{"echo ok", "ok"},
			{"cat <<END\nopen", "…open"},
		},
		"errors": {
			{"echo ${unset?}", "…[exit code: …]"}, {"echo $((1/0))", "…[exit code: 1]"}, {"break; continue; return", "…"}, {"exec nosuch", "…[exit code: 127]"},
		},
		"person": {
			{"cat; read x; echo $?", "1"},
			{"read x </dev/tty; echo $?", "1"},
			{"echo $EDITOR $MANPAGER", "true"},
			{"git init -q . && git config user.name a && git config user.email a@example.com && for i in 1 2 3 4 5 6 7 8 9; do git commit -q --allow-empty -m $i; done", ""},
			{"git log | wc -l | tr -d ' '; git log", "53\ncommit …    1"},
			{"git commit --allow-empty", "…empty commit message…[exit code: 1]"},
		},
		"completion": {
			{"sleep 0.3; printf x", "x"},
			{"PS1= PS2= PROMPT_COMMAND='PS1=x; echo noise >&2'; readonly PS1; PATH= IFS=x", ""},
		},
		"background": {
			{"sleep 99 &", "…"}, {"jobs", "…Running…sleep 99 &"}, {"kill %1; wait", "…"},
		},
		"flood": {
			{"seq 2; yes | head -c 30000000; false", "1\n2\ny\n[... the line above repeats 14999999 more times ...]\n[exit code: 1]"},
			{"seq 9000; echo FAIL: one; seq 9000", "1\n2\n…" + shellClipped + "…\n9001: FAIL: one\n…\n8999\n9000"},
			{"yes &", "…"},
			{"(exit 4)", "…[exit code: 4]"},
			{"kill %1; wait", "…"},
		},
		"characters": {
			{"yes é | head -n 50000 | tr -d '\\n'", strings.Repeat("é", 16_000) + shellClipped + "\n[... line cut ...]é…é"},
			{"yes 界 | head -n 16000 | tr -d '\\n'; echo", strings.Repeat("界", 16_000)},
			{`printf '\377界'`, "\uFFFD界"},
			{"export LC_ALL=C", ""},
			{"echo 界", "界"},
		},
		"descriptors": {
			{"exec >/dev/null 2>&1; echo hidden", ""},
			{"echo shown", "shown"},
			{"exec <&- >&- 2>&-", ""},
			{"echo shown", "shown"},
			{"exec </dev/zero", ""},
			{"cat", ""},
			{"exec 3>&- 4>&- 9>&- 255>&-", ""},
			{"echo shown", "shown"},
			{`for ((fd = 3; fd < 20; fd++)); do eval "exec $fd>/dev/null"; done`, ""},
		},
		"no channel for children": {
			{`sh -c 'for fd in 3 4 5 6 7 8 9; do (: <&$fd) 2>/dev/null && echo $fd; done; echo "$DSH_CHANNEL"'`, ""},
		},
		"traps": {
			{"trap 'echo err' ERR; false", "err\n[exit code: 1]"},
			{"trap - ERR; trap : INT TERM CHLD RETURN; kill $$", ""},
			{"trap 'echo debug' DEBUG", "…"},
			{"(exit 5)", "…[exit code: 5]"},
			{"trap - DEBUG", "…"},
		},
		"options": {
			{"set -euxo pipefail", ""},
			{"echo a", "…+ echo a\na"},
			{"false && true", "…+ false\n[exit code: 1]"},
			{"set +x -vnaC -o posix", "…"},
			{"echo b", "…b"},
			{"set +v", "…"},
		},
		"stty": {
			{"stty sane rows 1 cols 5 tostop </dev/tty", ""},
			{"read x </dev/tty; stty size </dev/tty", "40 160"},
			{`perl -MFcntl -e 'fcntl STDOUT, F_SETFL, O_NONBLOCK'`, ""},
			{"seq 100000", "1\n2\n…" + shellClipped + "…\n100000"},
		},
		"redefined": {
			{"for name in eval echo printf read exec set unset command : true; do builtin eval \"$name() { return 9; }\"; done; alias builtin=x eval=x", ""},
			{"echo x", "[exit code: 9]"},
			{`\builtin unset -f echo`, ""},
		},
		"suspended": {{"kill -STOP $$; echo woken", "woken"}, {"kill -STOP 0; echo woken", "woken"}, {"sh -c 'kill -STOP $$'", "…Stopped…"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := e2e.NewWorld(t)
			if program := map[string]string{"person": "git", "stty": "perl"}[name]; program != "" {
				w.Needs(program)
			}
			w.Patch(e2e.PersistentRows("bash", "timeoutMs: 30000"))
			w.Env["EDITOR"], w.Env["MANPAGER"] = "vi", "less"
			converse(w, "bash", append(append([]exchange{{"first=same", ""}}, exchanges...), exchange{"echo $first", "same"})...)
		})
	}
}

func TestPersistentShellEnds(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch(e2e.PersistentRows("bash", "timeoutMs: 30000"))
	fresh := exchange{"echo $PWD$X; cd /; X=1", w.Dir}
	converse(w, "bash",
		fresh, exchange{"echo bye; exit 7", "bye\n…[shell exited: code 7]\n" + shellReset},
		fresh, exchange{"set -e", ""}, exchange{"false; echo unreached", "[shell exited: code 1]\n" + shellReset},
		fresh, exchange{"kill -KILL $$", "[shell killed by signal: SIGKILL]\n" + shellReset},
		fresh, exchange{"exec bash", "[shell exited: code 0]\n" + shellReset},
		fresh, exchange{"builtin() { :; }", "[shell exited]\n" + shellReset},
		fresh, exchange{"enable -n eval", "[shell exited]\n" + shellReset},
		fresh)

	// Bash keeps its own descriptors from 10 up. Closing one may cost the shell, but never the next call.
	var exchanges []exchange
	for _, fds := range []string{"10", "11", "12", "13", "14", "{3..255}"} {
		exchanges = append(exchanges, exchange{"for fd in " + fds + `; do eval "exec $fd>&-"; done`, "…"}, exchange{"echo " + fds[:2], fds[:2]})
	}
	converse(w, "bash", exchanges...)
	w.Lacks(string(w.API.Requests()[3].Body), "timed out")
}

func TestPersistentTimeoutStopsEverything(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch(e2e.PersistentRows("bash", "timeoutMs: 2000"))
	sleep, alive := w.Sleeper()
	release := make(chan struct{})
	w.API.Script(use(e2e.PersistentBash("cd /; (trap '' HUP TERM; "+sleep+") &"), e2e.PersistentBash("echo early; sleep 99; touch "+w.Dir+"/late"), e2e.PersistentBash("pwd")), llmtest.Reply{Text: "Done.", Hold: release})
	r := w.Start("exec", "--json", "go")
	w.API.Await(2)
	w.Equal([]bool{alive(), w.Exists("late")}, []bool{false, false})
	close(release)
	results := r.Exits(0).Results()
	w.Has(results[1], "Your command timed out after 2 seconds. This is what it had printed:\nearly\n", shellReset)
	w.Equal(results[2], w.Dir)
}

func TestPersistentShellDiesWithTheAgent(t *testing.T) {
	for _, mode := range []string{"workspace-write", "danger-full-access"} {
		t.Run(mode, func(t *testing.T) {
			w := e2e.ConfinedWorld(t)
			w.Patch(e2e.PersistentRows("bash", ""))
			sleep, alive := w.Sleeper()
			w.API.Script(use(e2e.PersistentBash("nohup " + sleep + " & sleep 99; touch late")))
			r := w.Start("exec", "--sandbox", mode, "go")
			w.Eventually("the job to start", alive)
			w.Check(r.Cmd.Process.Signal(syscall.SIGKILL))
			r.Exits(-1)
			w.Eventually("the job to end", func() bool { return !alive() })
			w.Equal(w.Exists("late"), false)
		})
	}
}

func TestPersistentShellObeysTheSandbox(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Patch(e2e.PersistentRows("bash", ""))
	w.Sh("git init -q .")
	release := make(chan struct{})
	w.API.Script(
		use(e2e.PersistentBash("touch inside ~/outside"), e2e.PersistentBash("env")),
		llmtest.Reply{Calls: []llmtest.Call{e2e.PersistentBash("echo '# planted' >>.git/config")}, Hold: release}, say("Done."))
	r := w.Start("exec", "--json", "go")
	w.API.Await(2)
	w.Sh("git config a.b c") // It replaces the file, under the running shell.
	close(release)
	results := r.Exits(0).Results()
	w.Has(results[0], "[sandbox: file access denied under workspace-write mode]\n[exit code: 1]")
	w.Lacks(results[1], llmtest.Key, "HISTFILE")
	w.Has(results[1], "TERM=dumb\n", "DSH_SESSION_ID=")
	w.Lacks(w.Read(".git/config"), "planted")
	w.Equal([]bool{w.Exists("inside"), w.Exists(w.Home + "/outside")}, []bool{true, false})
}

func TestPersistentRows(t *testing.T) {
	w := e2e.NewWorld(t)
	rows := e2e.PersistentRows("bash", "maxOutputChars: 3, description: Our own words")
	w.Patch(rows)
	converse(w, "bash", exchange{"echo abcd", "abc" + shellClipped})
	w.Has(string(w.API.Requests()[0].Body), "Our own words")

	w.Patch(rows + "- {id: terminal-bash, config: {shellPath: /no/such/bash}}")
	converse(w, "bash", exchange{"true", "Error: /no/such/bash is not installed…"})
	w.Patch(rows + "- {id: terminal-bash, config: {shellPath: 'false'}}")
	converse(w, "bash", exchange{"true", "Error: …false did not start as bash should (shell exited: code 1)…"})
	w.Patch(rows + "- {id: terminal-bash, disabled: true}")
	w.Has(w.Fails("exec", "go").Stderr, "enable terminal-bash, or disable persistent-bash")
	w.Patch(rows + "- {id: terminal-bash, config: {shellArgs: [-r]}}")
	w.Has(w.Fails("exec", "go").Stderr, "shellArgs")
}

func TestPersistentPowerShell(t *testing.T) {
	w := e2e.PwshWorld(t, e2e.PersistentRows("pwsh", "timeoutMs: 60000"))
	converse(w, "pwsh",
		exchange{"$null = mkdir sub; cd sub; $a = 1; function f($n) { \"f$n\" }", ""},
		exchange{"(Get-Item .).Name; f $a # note", "sub\nf1"},
		exchange{"if ($a) {\n  'yes'\n}\nelse {\n\n  'no'\n}", "yes"},
		exchange{"'x' * 900", strings.Repeat("x", 900)},
		exchange{"$s = '" + strings.Repeat("界", 70_000) + "'; $s.Length", "70000"},
		exchange{"@'\n\ta!b \"\x03\n'@", "\ta!b \"\x03"},
		exchange{"sh -c 'exit 5'", "[exit code: 5]"},
		exchange{"$null = Get-Date", ""},
		exchange{"$LASTEXITCODE", "5"},
		exchange{"Get-Item nosuch", "…nosuch…[exit code: 1]"},
		exchange{"sh -c 'exit 5'", "[exit code: 5]"},
		exchange{"'界'; sh -c 'echo 界'; Write-Host host; Write-Warning careful", "界\n界\nhost\nWARNING: careful"},
		exchange{"[pscustomobject]@{Name = 'row'}", "…Name\n----\nrow…"},
		exchange{"'abc", "…missing the terminator…[exit code: 1]"},
		exchange{"nosuch; 'after'", "…not recognized…after"},
		exchange{"'before'; throw 'thrown'; 'after'", "before\nthrown\n[exit code: 1]"},
		exchange{"sh -c cat; Read-Host", "…NonInteractive…[exit code: 1]"},
		exchange{"break", ""}, exchange{"return 'r'", "r"},
		exchange{"Set-StrictMode -Version Latest; $ErrorActionPreference = 'Stop'; function prompt { throw }; $Error.Clear()", ""},
		exchange{"Get-Item nosuch; 'after'", "…does not exist.\n[exit code: 1]"},
		exchange{"function Out-Default {}; Remove-Variable * -Exclude a -ErrorAction Ignore", "…"},
		exchange{"$job = Start-ThreadJob { 'job' }", ""}, exchange{"Receive-Job -Wait $job", "job"},
		exchange{"sh -c 'yes 2>&- | head -c 3000000; exit 2'", "y\n[... the line above repeats 1499999 more times ...]\n[exit code: 2]"},
		exchange{"$a; exit 7", "1\n[shell exited: code 7]\n" + shellReset},
		exchange{"$PWD.Path + $a", w.Dir})
}

func TestOneShotPowerShell(t *testing.T) {
	w := e2e.PwshWorld(t, "[{id: tool-bash, disabled: true}, {id: pwsh-sandbox, disabled: false}, {id: tool-pwsh, disabled: false}]")
	converse(w, "pwsh",
		exchange{"$s = '" + strings.Repeat("界\"", 100_000) + "'\n$s.Length; '界'", "200000\n界\n"},
		exchange{"sh -c 'cat; echo out; echo err >&2; exit 5'", "out\n[stderr]\nerr\n[exit code: 5]"},
		exchange{"$s; Write-Error wrong", "[stderr]\n…wrong…[exit code: 1]"},
		exchange{"exit 7", "(no output)\n[exit code: 7]"})
	results := w.Calls(
		call("pwsh", args{"command": "'in a job'", "description": "test", "run_in_background": true}),
		call("job_output", args{"job_id": "pwsh-1", "wait": true}),
		call("pwsh", args{"command": "Start-Sleep 99", "description": "test", "timeoutMs": 500}))
	w.Has(results[0]+results[1], "in a job\n", "[status: completed, exit code: 0]")
	w.Has(results[2], "[still running after 500ms")
}

// ends shortens s for a message.
func ends(s string) string {
	if len(s) < 600 {
		return s
	}
	return fmt.Sprintf("%s (%d bytes in all) %s", s[:300], len(s), s[len(s)-300:])
}
