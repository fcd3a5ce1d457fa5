//go:build unix

package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/base/fspath"
)

// A profile is the command line of sandbox-exec, taken apart.
type profile struct {
	text   string
	params map[string]string
}

func seatbeltProfile(t *testing.T, scope *Scope) profile {
	t.Helper()
	cmd := &exec.Cmd{Path: "/program"}
	if err := seatbelt().wrap(cmd, &confinement{Network: scope.Network, Rules: scope.rules()}); err != nil {
		t.Fatal(err)
	}
	end := len(cmd.Args) - 3
	if cmd.Path != "/usr/bin/sandbox-exec" || cmd.Args[1] != "-p" || !slices.Equal(cmd.Args[end:], []string{"--", "/program", helperArg}) {
		t.Fatalf("%s %q", cmd.Path, cmd.Args)
	}
	p := profile{cmd.Args[2], map[string]string{}}
	for _, definition := range cmd.Args[3:end] {
		name, value, _ := strings.Cut(definition, "=")
		p.params[strings.TrimPrefix(name, "-D")] = value
	}
	if strings.Count(p.text, "(") != strings.Count(p.text, ")") || strings.Count(p.text, `"`)%2 != 0 {
		t.Errorf("the profile is not well formed:\n%s", p.text)
	}
	return p
}

// allows applies the clauses about paths, of which the last to match wins.
func (p profile) allows(operation, path string) bool {
	allowed := operation == "file-read-data"
	for _, m := range regexp.MustCompile(`(?m)^\((allow|deny) ([^(]+) \((subpath|literal) \(param "(\w+)"\)\)\)$`).FindAllStringSubmatch(p.text, -1) {
		named := slices.ContainsFunc(strings.Fields(m[2]), func(name string) bool { return strings.HasPrefix(operation, strings.TrimSuffix(name, "*")) })
		if target := p.params[m[4]]; named && (path == target || m[3] == "subpath" && fspath.Within(path, target)) {
			allowed = m[1] == "allow"
		}
	}
	return allowed
}

func TestSeatbeltAgreesWithTheFileTools(t *testing.T) {
	for _, name := range []string{"plain", `a"))(allow default)(("`, `back\`, "new\nline ;", "-Dx=y", "[a-z]*", "caf\xe9"} {
		top, _ := filepath.EvalSymlinks(t.TempDir())
		home := filepath.Join(top, "marker"+name)
		root := filepath.Join(home, "project")
		for _, path := range []string{".git/config", ".env"} {
			path = filepath.Join(root, path)
			if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil || os.WriteFile(path, []byte("the key"), 0o600) != nil {
				t.Skipf("cannot create %q", path)
			}
		}
		box := New(Config{UserHome: home, Cache: home + "/cache", Home: home + "/.dsh", Needed: []string{home + "/.dsh/skills"}, Keys: func() []string { return []string{"the key"} }})
		for _, mode := range []Mode{ReadOnly, WorkspaceWrite} {
			scope := box.Scope(Policy{Mode: mode, Roots: []string{root}})
			p := seatbeltProfile(t, scope)
			if strings.Contains(p.text, "marker") {
				t.Errorf("a path is in the profile's text:\n%s", p.text)
			}
			dirs := scope.cacheDirs()
			for _, path := range []string{dirs.standIn + "/f", dirs.project + "/bin/git", "../cache/projects/other", "f", ".env", ".git/config", ".git/commondir", ".git/hooks/pre-push", "../.ssh/id", "../.zshrc", "../.dsh/f", "../.dsh/skills/f", "/etc/hosts"} {
				path = fspath.Abs(root, path)
				read, write := p.allows("file-read-data", path), p.allows("file-write-data", path)
				if read != (scope.CheckRead(path) == nil) || write != (scope.CheckWrite(path) == nil) {
					t.Errorf("under %s the profile differs about %q: read %t, write %t", mode, path, read, write)
				}
			}
			if p.allows("file-write-create", root+"/.git/index.lock") != (mode == WorkspaceWrite) || p.allows("file-write-unlink", root+"/.git") {
				t.Errorf("under %s Git cannot commit, or its directory can be moved", mode)
			}
		}
	}
}

func TestSeatbeltGivesReadOnlyModeTemporaryFiles(t *testing.T) {
	scope := New(Config{Cache: t.TempDir()}).Scope(Policy{Mode: ReadOnly})
	p := seatbeltProfile(t, scope)
	if !p.allows("file-write-create", scope.cacheDirs().temp+"/f") || p.allows("file-write-create", "/tmp/f") {
		t.Errorf("the wrong temporary folder is writable:\n%s", p.text)
	}
	if !strings.Contains(p.text, "/private/var/tmp/sh-thd") {
		t.Error("Bash 3.2 can make no here-document")
	}
}

func TestSeatbeltNetwork(t *testing.T) {
	t.Setenv("https_proxy", "http://user:secret@127.0.0.1:7890")
	t.Setenv("ALL_PROXY", "localhost:1080")
	for _, online := range []bool{false, true} {
		p := seatbeltProfile(t, New(Config{}).Scope(Policy{Mode: ReadOnly, Network: online}))
		for clause, want := range map[string]bool{
			`(remote ip "*:*")`: online, "mDNSResponder": online, "trustd": online, "unix-socket": false, "secret@": false,
			`(deny network-outbound (remote ip "localhost:7890"))`: !online, `(deny network-outbound (remote ip "localhost:1080"))`: !online,
		} {
			if strings.Contains(p.text, clause) != want {
				t.Errorf("online %t: the profile's having %s should be %t", online, clause, want)
			}
		}
	}
}

func TestSeatbeltChecksCertificatesOnceAHostIsGranted(t *testing.T) {
	text := confinement{Hosts: true}.seatbeltArgs()[1]
	if !strings.Contains(text, "trustd") || strings.Contains(text, "mDNSResponder") || strings.Contains(text, `(remote ip "*:*")`) {
		t.Errorf("the profile should add the checking of certificates alone:\n%s", text)
	}
}
