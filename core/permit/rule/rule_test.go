package rule

import (
	"flag"
	"fmt"
	"strings"
	"testing"
)

var somewhere = Place{Dir: "/work/shop", Home: "/home/me"}

// setOf parses rules that are each written as "deny Bash(rm *)".
func setOf(t testing.TB, place Place, lines ...string) *Set {
	t.Helper()
	project := place.Dir
	if place.Dir == somewhere.Dir {
		project = "/work"
	}
	var rules []*Rule
	for _, line := range lines {
		effect, written, _ := strings.Cut(line, " ")
		r, err := Parse(Effect(effect), written, Origin{File: "settings", Project: project})
		if err != nil {
			t.Fatal(err)
		}
		rules = append(rules, r)
	}
	return NewSet(place, rules...)
}

func outline(j Judgement) string {
	switch {
	case j.Narrowed != nil:
		return string(j.Narrowed.Effect)
	case j.Suspected != nil:
		return "maybe"
	case j.Unsandboxed:
		return "unsandboxed"
	case j.Allowed:
		return "allow"
	}
	return "none"
}

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // Pass -rapid.seed to explore further.
	m.Run()
}

func TestAMistakeIsExplained(t *testing.T) {
	for line, want := range map[string]string{
		"deny ":                                        "must start with a tool's name",
		"deny rm -rf *":                                "must start with a tool's name",
		"deny Ｂａｓｈ(rm *)":                              "must start with a tool's name",
		"deny mcp_github":                              "must start with a tool's name",
		"deny mcp__":                                   "must start with a tool's name",
		"deny Bsah(rm *)":                              "write Bash",
		"deny webfetch":                                "write WebFetch",
		"deny Bash(rm *":                               "must end with )",
		"deny Bash(rm *) # never":                      "must end with )",
		"deny Bash（rm *）":                              "full-width",
		"deny Bash(git push ＊)":                        "type it in ASCII",
		"deny Bash(git push –force)":                   "type it in ASCII",
		"deny Bash()":                                  "brackets are empty",
		"deny Bash(rm\u200b *)":                        "invisible",
		"deny Bash(command:rm *)":                      `leave out "command:"`,
		"deny Read(file_path:.env)":                    `leave out "file_path:"`,
		"deny Read(/etc/passwd)":                       "write //etc/passwd for the absolute path, or ./etc/passwd",
		"deny Read($HOME/notes)":                       "variables are not expanded",
		`deny Read(C:\Users\me)`:                       "with slashes",
		`deny Read(private\**)`:                        "with slashes",
		"deny Read([draft)":                            "not a glob",
		"deny WebFetch(example.com)":                   "WebFetch(domain:go.dev)",
		"deny WebFetch(domain:https://a.com)":          "no scheme",
		"deny WebFetch(domain:a.com:8080)":             "no scheme, port",
		"deny mcp__github(push)":                       "takes no pattern",
		"allow *":                                      "only after a server's",
		"allow mcp__*":                                 "only after a server's",
		"allow Unsandboxed":                            "name the commands",
		"allow Unsandboxed(*)":                         "name the commands",
		"allow Read(!x)":                               "only ask and deny",
		"allow Bash(run_in_background:true)":           "only ask and deny",
		"deny Bash(" + strings.Repeat("x", 5000):       "longer than",
		"deny Read(" + strings.Repeat("\xb5", 2) + ")": "not UTF-8",
	} {
		effect, written, _ := strings.Cut(line, " ")
		if _, err := Parse(Effect(effect), written, Origin{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", line, err, want)
		}
	}
}

func TestToolsAndTheirNames(t *testing.T) {
	fetch := func(host string) Call { return Call{Tool: "web_fetch", Host: host} }
	for _, tt := range []struct {
		rule string
		call Call
		want string
	}{
		{"deny Bash", Call{Tool: "pwsh", Command: "dir"}, "deny"},
		{"deny Bash(*)", Call{Tool: "bash", Command: "ls"}, "deny"},
		{"deny Bash(say\u00A0'a b'\u00A0*)", Call{Tool: "bash", Command: `say "a b" c`}, "deny"},
		{"deny PowerShell", Call{Tool: "bash", Command: "ls"}, "none"},
		{"deny Read", Call{Tool: "grep"}, "deny"},
		{"deny Read", Call{Tool: "str_replace_editor", Alias: "edit"}, "none"},
		{"deny Edit", Call{Tool: "str_replace_editor", Alias: "edit"}, "deny"},
		{"deny Write", Call{Tool: "apply_patch"}, "deny"},
		{"deny Write", Call{Tool: "edit"}, "none"},
		{"ask Task", Call{Tool: "subagent_fork"}, "ask"},
		{"deny job_kill", Call{Tool: "job_kill"}, "deny"},
		{"deny NotebookEdit", Call{Tool: "edit"}, "none"},
		{"deny Unsandboxed", Call{Tool: "bash", Command: "ls"}, "none"},
		{"deny Unsandboxed", Call{Tool: "bash", Command: "ls", Unsandboxed: true}, "deny"},
		{"ask Bash(dangerouslyDisableSandbox:true)", Call{Tool: "bash", Command: "ls", Unsandboxed: true}, "ask"},
		{"ask Bash(run_in_background:true)", Call{Tool: "bash", Arguments: `{"run_in_background": true}`}, "ask"},
		{"ask Bash(run_in_background:*)", Call{Tool: "bash", Arguments: `{}`}, "none"},
		{"deny Agent(Explore)", Call{Tool: "subagent", Arguments: `{"subagent_type":"Explore"}`}, "deny"},
		{"deny Agent(Explore)", Call{Tool: "subagent", Arguments: `{}`}, "none"},
		{"deny Skill(deploy:*)", Call{Tool: "skill", Arguments: `{"name":"deploy"}`}, "deny"},

		{"allow mcp__db", Call{Tool: "mcp__db__drop"}, "allow"},
		{"allow mcp__db", Call{Tool: "mcp__db2__drop"}, "none"},
		{"allow mcp__db__get_*", Call{Tool: "mcp__db__get_row"}, "allow"},
		{"allow mcp__db__get", Call{Tool: "mcp__db__get_row"}, "none"},
		{"deny mcp__*", Call{Tool: "mcp__db__get"}, "deny"},
		{"deny *", Call{Tool: "read"}, "deny"},
		{"deny mcp__my.db__rows.drop", Call{Tool: "mcp__my_db__ro_1a2b3c4d", Alias: "mcp__my.db__rows.drop"}, "deny"},
		{"deny mcp__db__query(table:users)", Call{Tool: "mcp__db__query", Arguments: `{"table":"users"}`}, "deny"},

		{"allow WebFetch(domain:go.dev)", fetch("GO.dev."), "allow"},
		{"allow WebFetch(domain:go.dev)", fetch("pkg.go.dev"), "none"},
		{"allow WebFetch(domain:*.go.dev)", fetch("a.b.go.dev"), "allow"},
		{"allow WebFetch(domain:*.go.dev)", fetch("go.dev"), "none"},
		{"allow WebFetch(domain:*.go.dev)", fetch("notgo.dev"), "none"},
		{"allow WebFetch(domain:example.*)", fetch("example.org"), "allow"},
		{"allow WebFetch(domain:example.*)", fetch("example.other.org"), "none"},
		{"deny WebFetch(domain:*)", fetch("go.dev"), "deny"},
		{"deny WebFetch(domain:*.例子.test)", fetch("www.xn--fsqu00a.test"), "deny"},
		{"deny WebFetch(domain:2001:DB8::1)", fetch("2001:db8:0::1"), "deny"},
		// Of the rules on domains, only those that deny are about a command's connections.
		{"deny WebFetch(domain:go.dev)", Call{Host: "go.dev"}, "deny"},
		{"allow WebFetch(domain:go.dev)", Call{Host: "go.dev"}, "none"},
		{"deny WebFetch", Call{Host: "go.dev"}, "none"},
	} {
		if got := outline(setOf(t, somewhere, tt.rule).Judge(tt.call)); got != tt.want {
			t.Errorf("%s on %+v: got %s, want %s", tt.rule, tt.call, got, tt.want)
		}
	}
}

func FuzzRulesAndCommands(f *testing.F) {
	f.Add("Bash(git push *)", "timeout 5 env A=1 git -C x push | tail; sh -c 'rm $(ls)' <<E\n$x\nE")
	f.Add("Read(**/{a,b}[c].env)", "cd ~/x && cat <a.env >>b; find . -exec xargs -I% {a,b} \\;")
	f.Add("Bash(curl * | sh)", "a=(1 2) b; export A=1 -p; f() { eval \"$1\"; }; git -C")
	f.Add("WebFetch(domain:*.a.b)", "& $x; flock f -c; watch; sudo -u")
	f.Fuzz(func(t *testing.T, written, command string) {
		allow, notAllow := Parse(Allow, written, Origin{Project: "/work"})
		deny, err := Parse(Deny, written, Origin{Project: "/work"})
		if err != nil {
			return
		}
		for _, tool := range []string{"bash", "pwsh"} {
			c := Call{Tool: tool, Command: command, Dir: somewhere.Dir, Unsandboxed: true}
			denied := NewSet(somewhere, deny).Judge(c)
			if notAllow == nil && NewSet(somewhere, allow).Judge(c).Allowed && denied == (Judgement{}) {
				t.Errorf("%s would allow %q, but would not deny it", written, command)
			}
			suggested := NewSet(somewhere).Suggest(c)
			for i, text := range suggested {
				suggested[i] = "allow " + text
			}
			if len(suggested) > 0 && !setOf(t, somewhere, suggested...).Judge(c).Unsandboxed {
				t.Errorf("%q does not cover %q", suggested, command)
			}
		}
	})
}

func BenchmarkThousandRules(b *testing.B) {
	var lines []string
	for i := range 125 {
		for _, format := range []string{
			"allow Bash(tool%d run *)", "allow Unsandboxed(deploy%d *)", "ask Bash(* --flag%d *)", "deny Bash(tool%d wipe:*)",
			"deny Read(./private%d/**)", "deny Edit(*.lock%d)", "deny WebFetch(domain:*.host%d.test)", "deny mcp__server%d",
		} {
			lines = append(lines, fmt.Sprintf(format, i))
		}
	}
	b.Run("load", func(b *testing.B) {
		for b.Loop() {
			setOf(b, somewhere, lines...)
		}
	})
	set := setOf(b, somewhere, lines...)
	b.Run("command", func(b *testing.B) {
		c := Call{Tool: "bash", Command: "cd api && timeout 60 tool99 run all 2>&1 | tail -n 20", Dir: somewhere.Dir}
		for b.Loop() {
			if !set.Judge(c).Allowed {
				b.Fatal("not allowed")
			}
		}
	})
	b.Run("path", func(b *testing.B) {
		for b.Loop() {
			set.Forbids("/work/shop/internal/orders/handler.go", false)
		}
	})
}
