//go:build unix

package sandbox_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func patient(command string) llmtest.Call { return bash(command, args{"timeoutMs": 80_000}) }

func succeeds(w *e2e.Box, flags []string, command, want string) {
	w.Helper()
	result := w.CallsWith(flags, patient(command))[0]
	w.Has(result, want)
	w.Lacks(result, "[exit code", "[sandbox")
}

func TestEverydayCommandsWork(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		temp := "/tmp/" + filepath.Base(w.Root)
		defer os.Remove(temp) //nolint:errcheck // It is small.
		w.Equal(w.Calls(write(temp, "same"), bash("cat "+temp))[1], "same")
		succeeds(w, nil, `set -e; echo >/dev/null; head -c1 /dev/urandom >/dev/stderr; d=$(mktemp -d); mkdir a; echo moved >$d/f; mv $d/f a; rmdir $d; cat <(cat a/f)`, "moved")
		w.Equal(w.Calls(bash("sleep 99 & echo $! >pid"), bash("kill $(cat pid)"))[1], "(no output)")
		w.Needs("script -qec true /dev/null")
		succeeds(w, nil, "script -qec tty /dev/null", "/dev/pts/")
	})
}

func TestTemporaryFilesWorkWithAHomeInTmp(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		home, err := os.MkdirTemp("/tmp", "")
		w.Check(err, os.Chmod(home, 0o777))
		defer os.RemoveAll(home) //nolint:errcheck // It is small.
		w.Env["DSH_HOME"] = home
		succeeds(w, nil, "f=$(mktemp) && echo kept >$f && cat $f && rm $f", "kept")
		w.Equal(w.Writable(nil, home+"/AGENTS.md"), []bool{false})
	})
}

func TestTestRunnersWork(t *testing.T) {
	for name, project := range map[string]struct {
		probe, command, want string
		files                map[string]string
	}{
		"npm": {"npm -v", "npm test", "served", map[string]string{
			"package.json": `{"scripts": {"test": "node t.js"}}`,
			"t.js":         `const s = require("http").createServer((_, r) => r.end("served")).listen(0, async () => { console.log(await (await fetch("http://localhost:" + s.address().port)).text()); process.exit() })`,
		}},
		"pytest": {"pytest --version", "pytest", "1 passed", map[string]string{
			"test_a.py": "import multiprocessing\ndef test_a(tmp_path):\n  (tmp_path / 'f').write_text('x')\n  with multiprocessing.Pool(1) as p: assert p.map(abs, [-1]) == [1]\n",
		}},
		"cargo": {"cargo -V", "cargo test", "1 passed", map[string]string{
			"Cargo.toml": "[package]\nname = \"a\"\nversion = \"0.1.0\"\nedition = \"2021\"\n", "src/lib.rs": "#[test] fn a() {}",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			e2e.OnEachRung(t, func(w *e2e.Box) {
				home, _ := os.UserHomeDir()
				w.Env["RUSTUP_HOME"] = home + "/.rustup"
				w.Needs(project.probe)
				for path, content := range project.files {
					w.Write(path, content)
				}
				succeeds(w, nil, project.command, project.want)
			})
		})
	}
}

// moduleProxy serves any module but those withheld, as an empty package.
func moduleProxy(w *e2e.Box, withheld ...string) string {
	proxy := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		module, file, _ := strings.Cut(r.URL.Path[1:], "/@v/")
		var archive bytes.Buffer
		zipped := zip.NewWriter(&archive)
		source, _ := zipped.Create(module + "@v1.0.0/a.go")
		fmt.Fprint(source, "package a\n")
		_ = zipped.Close()
		body, known := map[string]string{"list": "v1.0.0", "v1.0.0.info": `{"Version":"v1.0.0"}`, "v1.0.0.mod": "module " + module, "v1.0.0.zip": archive.String()}[file]
		if !known || !strings.Contains(module, "/") || slices.Contains(withheld, module) {
			reply.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(reply, body)
	}))
	w.Cleanup(proxy.Close)
	return proxy.URL
}

func TestGoFetchesIntoItsOwnCache(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Env["GOPROXY"], w.Env["GOSUMDB"], w.Env["GOFLAGS"], w.Env["GOTOOLCHAIN"] = moduleProxy(w), "off", "-modcacherw", "local"
		w.Needs("go version")
		w.Write("go.mod", "module m\n")
		w.Write("main.go", "package main\nimport _ \"mock.test/mine\"\nfunc main() {}\n")
		w.Sh("go get mock.test/mine@v1.0.0 2>&1")
		succeeds(w, nil, "go list -deps", "mock.test/mine")

		w.Write("more.go", "package main\nimport _ \"mock.test/fetched\"\n")
		succeeds(w, []string{"--network"}, "go mod download mock.test/fetched@v1.0.0 && go get mock.test/fetched", "added")
		w.Equal(w.Exists(w.Home+"/go/pkg/mod/mock.test/fetched@v1.0.0"), false)

		w.Write("last.go", "package main\nimport _ \"mock.test/later\"\n")
		w.Sh("go get mock.test/later@v1.0.0 2>&1; rm -r ~/go/pkg/mod/cache/download/mock.test/fetched")
		succeeds(w, nil, "go list -deps", "mock.test/later")

		w.Has(w.Calls(patient("go install"))[0], w.Home+"/go/bin", "[exit code: 1]")
	})
}

func TestCargoFetchesIntoItsOwnHome(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		home, _ := os.UserHomeDir()
		w.Env["RUSTUP_HOME"] = home + "/.rustup"
		w.Needs("cargo -V")
		registry := httptest.NewServer(http.FileServer(http.Dir(w.Root + "/registry")))
		defer registry.Close()
		w.Write("../registry/dep-1.0.0/Cargo.toml", "[package]\nname = \"dep\"\nversion = \"1.0.0\"\n")
		w.Write("../registry/dep-1.0.0/src/lib.rs", "")
		pack := exec.Command("sh", "-c", "tar czf dep.crate dep-1.0.0 && sha256sum dep.crate")
		pack.Dir = w.Root + "/registry"
		sum, err := pack.Output()
		w.Check(err)
		w.Write("../registry/config.json", `{"dl": "`+registry.URL+`/{crate}.crate"}`)
		w.Write("../registry/3/d/dep", `{"name": "dep", "vers": "1.0.0", "deps": [], "features": {}, "cksum": "`+string(sum[:64])+`"}`)
		w.Write(w.Home+"/.cargo/config.toml", "[registries.mock]\nindex = \"sparse+"+registry.URL+"/\"\n")
		w.Write("Cargo.toml", "[package]\nname = \"a\"\nversion = \"0.1.0\"\n[dependencies]\ndep = {version = \"1\", registry = \"mock\"}\n")
		w.Write("src/lib.rs", "extern crate dep;")
		succeeds(w, []string{"--network"}, "cargo fetch", "Downloaded dep")
		succeeds(w, nil, "cargo check", "Finished")
		w.Equal(w.Sh("find ~/.cargo -type f ! -name config.toml"), "")
		w.Has(w.Calls(patient("mkdir -p src/bin; echo 'fn main() {}' >src/bin/b.rs; cargo install --path ."))[0], "[exit code")
	})
}
