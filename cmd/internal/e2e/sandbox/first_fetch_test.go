//go:build unix

package sandbox_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
)

// allowing returns the flags that grant a server on this machine.
func allowing(url string) []string {
	return []string{"--allow-host", "localhost" + url[strings.LastIndex(url, ":"):]}
}

// serveRegistry serves the folder ../registry.
func serveRegistry(w *e2e.Box) string {
	registry := httptest.NewServer(http.FileServer(http.Dir(w.Root + "/registry")))
	w.Cleanup(registry.Close)
	return registry.URL
}

// fingerprint lists what is in some folders of the home, with each file's time and content.
func fingerprint(w *e2e.Box, dirs string) string {
	return w.Sh("cd ~; find " + dirs + " -printf '%p %T@\n' -type f -exec cksum {} + | sort")
}

func TestGosFirstFetchWorks(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		proxy, open := moduleProxy(w, "mock.test/mine"), moduleProxy(w) // Commands can have only the user's copy.
		w.Env["GOPROXY"], w.Env["GOSUMDB"], w.Env["GOFLAGS"] = proxy, "off", "-modcacherw"
		w.Needs("go version")
		w.Write("go.mod", "module m\n")
		w.Write("a.go", "package m\nimport _ \"mock.test/mine\"\n")
		w.Sh("GOPROXY=" + open + " go get mock.test/mine@v1.0.0 2>&1")
		before := fingerprint(w, "go/pkg/mod")
		const where = "go list -f '{{.Dir}}' mock.test/mine"
		succeeds(w, nil, where, w.Home+"/go/pkg/mod/mock.test/mine")

		// As after a pull: nothing in the command says that it will fetch.
		w.Write("b.go", "package m\nimport _ \"mock.test/pulled\"\n")
		w.Sh("GOPROXY=" + open + " GOMODCACHE=" + w.Root + "/elsewhere go get mock.test/pulled@v1.0.0 2>&1")
		succeeds(w, allowing(proxy), "cd / && sh -c 'cd "+w.Dir+" && go build && go mod verify'", "all modules verified")
		succeeds(w, []string{"-s", "read-only"}, "go list -deps", "mock.test/pulled")

		w.Sh("chmod -R u+w ~/.cache/deepseek; rm -r ~/.cache/deepseek")
		succeeds(w, allowing(proxy), "go get mock.test/added && "+where, "added mock.test/added")
		w.Equal(fingerprint(w, "go/pkg/mod"), before)
	})
}

func TestCargosFirstFetchWorks(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		home, _ := os.UserHomeDir()
		w.Env["RUSTUP_HOME"] = home + "/.rustup"
		w.Needs("cargo -V", "git --version")
		registry := serveRegistry(w)
		w.Write("../registry/config.json", `{"dl": "`+registry+`/{crate}.crate"}`)
		w.Write(w.Home+"/.cargo/config.toml", "[registries.mock]\nindex = \"sparse+"+registry+"/\"\n")
		publish := func(name string) {
			w.Write("../registry/"+name+"-1.0.0/Cargo.toml", "[package]\nname = \""+name+"\"\nversion = \"1.0.0\"\n")
			w.Write("../registry/"+name+"-1.0.0/src/lib.rs", "")
			sum := w.Sh(fmt.Sprintf("cd ../registry; tar czf %s.crate %[1]s-1.0.0; sha256sum %[1]s.crate", name))
			w.Write("../registry/3/"+name[:1]+"/"+name,
				fmt.Sprintf(`{"name": %q, "vers": "1.0.0", "deps": [], "features": {}, "cksum": %q}`, name, sum[:64]))
		}
		publish("old")
		publish("new")
		publish("git")
		w.Sh("cd ../registry/git-1.0.0; git init -q; git add .; git commit -qm a")
		w.Write("src/lib.rs", "")
		w.Write("Cargo.toml", `[package]
			name = "a"
			edition = "2021"
			[dependencies]
			old = {version = "1", registry = "mock"}
			git = {git = "file://`+w.Root+`/registry/git-1.0.0"}
			`)
		w.Sh("cargo check 2>&1; rm -rf ../registry/old.crate ../registry/git-1.0.0") // Only the user's copies can be had.
		before := fingerprint(w, ".cargo")
		w.Lacks(w.Calls(patient("cargo check"))[0], "Checking", "[exit code") // A store that moved would have it rebuild.

		succeeds(w, allowing(registry), `echo 'new = {version = "1", registry = "mock"}' >>Cargo.toml; cargo check`,
			"Downloaded new")
		succeeds(w, nil, "cargo check", "Finished")
		w.Equal(fingerprint(w, ".cargo"), before)
	})
}

func TestMavensFirstFetchWorks(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Env["MAVEN_OPTS"] = "-Duser.home=" + w.Home // Java does not go by $HOME.
		w.Needs("mvn -v")
		registry := serveRegistry(w)
		w.Write(w.Home+"/.m2/settings.xml", "<settings><mirrors><mirror><id>mock</id><mirrorOf>*</mirrorOf><url>"+
			registry+"</url></mirror></mirrors></settings>")
		id := func(name string) string {
			return "<groupId>g</groupId><artifactId>" + name + "</artifactId><version>1</version>"
		}
		pom := func(name, more string) string {
			return "<project><modelVersion>4.0.0</modelVersion><packaging>pom</packaging>" + id(name) + more + "</project>"
		}
		w.Write(w.Home+"/.m2/repository/g/old/1/old-1.pom", pom("old", ""))
		w.Write("../registry/g/new/1/new-1.pom", pom("new", "<parent>"+id("old")+"</parent>"))
		w.Write("pom.xml", pom("a", "<parent>"+id("new")+"</parent>"))
		before := fingerprint(w, ".m2/repository")
		succeeds(w, allowing(registry), "mvn -B validate", "BUILD SUCCESS")
		succeeds(w, []string{"-s", "read-only"}, "mvn -B -o validate", "BUILD SUCCESS")
		w.Equal(fingerprint(w, ".m2/repository"), before)
	})
}

func TestGoBuildsOnTheUsersCache(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Needs("go version", "go list -f '{{context.ReleaseTags}}' unsafe | grep go1.24")
		w.Write("go.mod", "module m\n")
		w.Write("lib/lib.go", "package lib\nfunc F() {}\n")
		w.Sh("go build ./lib")
		w.Write("a.go", "package m\nimport \"m/lib\"\nvar _ = lib.F\n")
		before := fingerprint(w, ".cache/go-build")
		for _, mode := range []string{"read-only", "workspace-write"} { // The second must not use what the first built.
			results := w.CallsWith([]string{"-s", mode}, patient("go build -v 2>&1"), patient("go build -v"))
			w.Equal(results, []string{"m\n", "(no output)"}) // It lists what it compiles.
		}
		w.Equal(fingerprint(w, ".cache/go-build"), before)

		w.Equal(w.Calls(bash("GOCACHEPROG=chosen go env GOCACHEPROG"))[0], "chosen\n")
		w.Sh("go env -w GOCACHEPROG=saved")
		w.Equal(w.Calls(bash("go env GOCACHEPROG"))[0], "saved\n")
	})
}

func TestPlanModeRunsGoTest(t *testing.T) {
	built, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Skip("there is no go on the PATH")
	}
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Env["GOCACHE"] = strings.TrimSpace(string(built)) // It has the package testing, which takes long to compile.
		w.Needs(`test -w "$GOCACHE"`, "go list -f '{{context.ReleaseTags}}' unsafe | grep go1.24")
		w.Write("go.mod", "module m\n")
		w.Write("a_test.go", `package m
			import ("os"; "testing")
			func TestA(t *testing.T) {
				if os.WriteFile(t.TempDir()+"/f", nil, 0o600) != nil || os.WriteFile("f", nil, 0o600) == nil { t.Fail() }
			}`)
		w.API.Script(use(patient("go test -v")), say("Here is the plan."))
		w.Has(w.OK("exec", "--json", "/plan add f").Results()[0], "--- PASS: TestA")
		w.Has(w.Told(), "Plan mode is on")
		w.Equal(w.Sh("ls -A"), "a_test.go\ngo.mod\n")
	})
}
