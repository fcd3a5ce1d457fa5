package bash

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/sandbox/shell"
)

func TestMain(m *testing.M) {
	sandbox.ServeIfHelper()
	os.Exit(m.Run())
}

func TestDenial(t *testing.T) {
	dir, err := fspath.Resolve(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	box := sandbox.New(sandbox.Config{UserHome: filepath.Join(dir, "home")})
	defer box.Close()
	scope := box.Scope(sandbox.Policy{Mode: sandbox.WorkspaceWrite, Roots: []string{dir}})
	if err := scope.Available(); err != nil {
		t.Skip(err)
	}
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()

	const files, network, none = "file access denied", "network access denied", ""
	outside := none
	if runtime.GOOS == "linux" {
		outside = "runs outside the sandbox"
	}
	cases := []struct {
		script, printed string // DENIED stands for this system's words
		code            int
		want            string
	}{
		{"touch /opt/x", "touch: cannot touch '/opt/x': DENIED", 1, files},
		{"echo >/opt/x", "bash: line 1: /opt/x: DENIED", 1, files},
		{"python a.py", "OSError: [Errno 30] DENIED: '/opt/x'", 1, files},
		{"node a.js", "Error: EROFS: DENIED, open '/opt/x'", 1, files},
		{"go test", "    a_test.go:9: open /opt/x: DENIED", 1, files},
		{"mvn test", "java.io.FileNotFoundException: /opt/x (DENIED)", 1, files},
		{"make 2>&1 | tail", "mkdir: cannot create directory ‘/opt/x’: DENIED", 0, files},
		{"cat home/.ssh/id 2>&1", "cat: home/.ssh/id: Permission denied", 1, files},
		{"curl a.example", "curl: (6) Could not resolve host: a.example", 6, network},
		{"npm i", "npm error code EAI_AGAIN", 1, network},
		{"node a.js", "Error: getaddrinfo ENOTFOUND a.example", 1, network},
		{"pip install a", "NewConnectionError('Failed: [Errno -3] Temporary failure in name resolution')", 1, network},
		{"go get a", "dial tcp: lookup a.example on 127.0.0.53:53: read udp 127.0.0.1:4->127.0.0.53:53: read: connection refused", 1, network},
		{"curl 192.0.2.1", "curl: (7) Failed to connect to 192.0.2.1 port 80 after 0 ms: Couldn't connect to server", 7, network},
		{"node a.js", fmt.Sprint("Error: connect ECONNREFUSED ", server.Addr()), 1, outside},
		{"git push", "git@a.example: Permission denied (publickey).", 128, "credentials"},

		{"python a.py", "ModuleNotFoundError: No module named 'a'", 1, none},
		{"python a.py", "FileNotFoundError: [Errno 2] No such file or directory: 'a'", 1, none},
		{"npm i", "npm error Could not resolve dependency:", 1, none},
		{"npx vite build", `error: Could not resolve "./a"`, 1, none},
		{"go vet", "a.go:53: undefined: x", 1, none},
		{"/opt/a.sh", "bash: line 1: /opt/a.sh: Permission denied", 126, none},
		{"sh a.sh", "a.sh: 2: ./b.sh: Permission denied", 1, none},
		{"python a.py", "OSError: [Errno 30] DENIED: './mounted/x'", 1, none},
		{"umount a", "umount: ./a: Device or resource busy", 1, none},
		{"psql", "ERROR: permission denied for table users", 1, none},
		{"curl localhost:1", "curl: (7) Failed to connect to localhost port 1 after 0 ms: Couldn't connect to server", 7, none},
		{"go test", "    a_test.go:9: dial tcp [::1]:1: connect: connection refused", 1, none},
		{"python a.py", "ConnectionRefusedError: [Errno 111] Connection refused", 1, none},
		{"npm test", "  ✕ retries on ENOTFOUND (3 ms)", 1, none},
		{"npm test", "FAIL copes with a read-only file system", 1, none},
		{"go test", `    a_test.go:9: got nil, want "open /opt/x: DENIED"`, 1, none},
		{"cat old.log; false", "touch: cannot touch '/opt/x': DENIED", 1, none},
		{"grep -rn ENOTFOUND . nowhere", "a.js:3: case 'ENOTFOUND':", 2, none},
		{"sh a.sh", "curl: (6) Could not resolve host: a.example", 0, none},
	}
	for _, c := range cases {
		printed := strings.ReplaceAll(c.printed, "DENIED", scope.Refusal()) + "\n"
		attempt := Attempt{Scope: scope, Client: scope.Client(nil), Script: c.script, Dir: dir}
		got, _ := attempt.Denial(printed, "", shell.Exit{Code: c.code})
		if (got == none) != (c.want == none) || !strings.Contains(got, c.want) {
			t.Errorf("%s: %q gave %q, want %q", c.script, printed, got, c.want)
		}
	}
}
