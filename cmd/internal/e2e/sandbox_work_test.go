//go:build unix

package e2e

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func patient(command string) llmtest.Call { return bash(command, args{"timeoutMs": 80_000}) }

func (w *box) succeeds(flags []string, command, want string) {
	w.Helper()
	result := w.callsWith(flags, patient(command))[0]
	w.has(result, want)
	w.lacks(result, "[exit code", "[sandbox")
}

func TestEverydayCommandsWork(t *testing.T) {
	onEachRung(t, func(w *box) {
		temp := "/tmp/" + filepath.Base(w.root)
		defer os.Remove(temp) //nolint:errcheck // It is small.
		w.equal(w.calls(write(temp, "same"), bash("cat "+temp))[1], "same")
		w.succeeds(nil, `set -e; echo >/dev/null; head -c1 /dev/urandom >/dev/stderr; d=$(mktemp -d); mkdir a; echo moved >$d/f; mv $d/f a; rmdir $d; cat <(cat a/f)`, "moved")
		w.equal(w.calls(bash("sleep 99 & echo $! >pid"), bash("kill $(cat pid)"))[1], "(no output)")
		w.needs("script -qec true /dev/null")
		w.succeeds(nil, "script -qec tty /dev/null", "/dev/pts/")
	})
}

func TestTemporaryFilesWorkWithAHomeInTmp(t *testing.T) {
	onEachRung(t, func(w *box) {
		home, err := os.MkdirTemp("/tmp", "")
		w.check(err, os.Chmod(home, 0o777))
		defer os.RemoveAll(home) //nolint:errcheck // It is small.
		w.env["DSH_HOME"] = home
		w.succeeds(nil, "f=$(mktemp) && echo kept >$f && cat $f && rm $f", "kept")
		w.equal(w.writable(nil, home+"/AGENTS.md"), []bool{false})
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
			onEachRung(t, func(w *box) {
				home, _ := os.UserHomeDir()
				w.env["RUSTUP_HOME"] = home + "/.rustup"
				w.needs(project.probe)
				for path, content := range project.files {
					w.write(path, content)
				}
				w.succeeds(nil, project.command, project.want)
			})
		})
	}
}

// moduleProxy serves any module, as an empty package.
func (w *box) moduleProxy() string {
	proxy := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		module, file, _ := strings.Cut(r.URL.Path[1:], "/@v/")
		var archive bytes.Buffer
		zipped := zip.NewWriter(&archive)
		source, _ := zipped.Create(module + "@v1.0.0/a.go")
		fmt.Fprint(source, "package a\n")
		_ = zipped.Close()
		body, known := map[string]string{"list": "v1.0.0", "v1.0.0.info": `{"Version":"v1.0.0"}`, "v1.0.0.mod": "module " + module, "v1.0.0.zip": archive.String()}[file]
		if !known || !strings.Contains(module, "/") {
			reply.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(reply, body)
	}))
	w.Cleanup(proxy.Close)
	return proxy.URL
}

func TestGoFetchesIntoItsOwnCache(t *testing.T) {
	onEachRung(t, func(w *box) {
		w.env["GOPROXY"], w.env["GOSUMDB"], w.env["GOFLAGS"], w.env["GOTOOLCHAIN"] = w.moduleProxy(), "off", "-modcacherw", "local"
		w.needs("go version")
		w.write("go.mod", "module m\n")
		w.write("main.go", "package main\nimport _ \"mock.test/mine\"\nfunc main() {}\n")
		w.sh("go get mock.test/mine@v1.0.0 2>&1")
		w.succeeds(nil, "go list -deps", "mock.test/mine")

		w.write("more.go", "package main\nimport _ \"mock.test/fetched\"\n")
		w.succeeds([]string{"--network"}, "go mod download mock.test/fetched@v1.0.0 && go get mock.test/fetched", "added")
		w.equal(w.exists(w.home+"/go/pkg/mod/mock.test/fetched@v1.0.0"), false)

		w.write("last.go", "package main\nimport _ \"mock.test/later\"\n")
		w.sh("go get mock.test/later@v1.0.0 2>&1; rm -r ~/go/pkg/mod/cache/download/mock.test/fetched")
		w.succeeds(nil, "go list -deps", "mock.test/later")

		w.sh("rm more.go; go env -w GOPRIVATE=mock.test/later")
		w.succeeds([]string{"--network"}, "go env GOMODCACHE", w.home+"/go/pkg/mod")
	})
}

func TestCargoFetchesIntoItsOwnHome(t *testing.T) {
	onEachRung(t, func(w *box) {
		home, _ := os.UserHomeDir()
		w.env["RUSTUP_HOME"] = home + "/.rustup"
		w.needs("cargo -V")
		registry := httptest.NewServer(http.FileServer(http.Dir(w.root + "/registry")))
		defer registry.Close()
		w.write("../registry/dep-1.0.0/Cargo.toml", "[package]\nname = \"dep\"\nversion = \"1.0.0\"\n")
		w.write("../registry/dep-1.0.0/src/lib.rs", "")
		pack := exec.Command("sh", "-c", "tar czf dep.crate dep-1.0.0 && sha256sum dep.crate")
		pack.Dir = w.root + "/registry"
		sum, err := pack.Output()
		w.check(err)
		w.write("../registry/config.json", `{"dl": "`+registry.URL+`/{crate}.crate"}`)
		w.write("../registry/3/d/dep", `{"name": "dep", "vers": "1.0.0", "deps": [], "features": {}, "cksum": "`+string(sum[:64])+`"}`)
		w.write(w.home+"/.cargo/config.toml", "[registries.mock]\nindex = \"sparse+"+registry.URL+"/\"\n")
		w.write("Cargo.toml", "[package]\nname = \"a\"\nversion = \"0.1.0\"\n[dependencies]\ndep = {version = \"1\", registry = \"mock\"}\n")
		w.write("src/lib.rs", "extern crate dep;")
		w.succeeds([]string{"--network"}, "cargo fetch", "Downloaded dep")
		w.succeeds(nil, "cargo check", "Finished")
		w.equal(w.exists(w.home+"/.cargo/registry"), false)
	})
}
