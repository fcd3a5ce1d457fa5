package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// emptyHome returns the config of a user who has no files, and no variable that moves a store.
func emptyHome(t *testing.T) Config {
	home := t.TempDir()
	t.Setenv("HOME", home)
	for _, name := range []string{"GOPATH", "GOMODCACHE", "GOCACHE", "pnpm_config_store_dir", "npm_config_store_dir"} {
		t.Setenv(name, "")
	}
	for _, m := range movable {
		t.Setenv(m.variable, "")
	}
	return Config{UserHome: home, Cache: home + "/.cache/deepseek/sandbox"}
}

func TestStoresAreFoundWhereSettingsPutThem(t *testing.T) {
	for _, test := range []struct{ store, file, content, want string }{
		{goModules, ".config/go/env", "GOPATH=/a:/b\r\n", "/a/pkg/mod"},
		{goModules, ".config/go/env", "GOPATH=/a\nGOMODCACHE=/mod", "/mod"},
		{pnpmStore(), ".config/pnpm/rc", "\ufeffstore-dir = ~/store\r\n", "store"},
		{pnpmStore(), ".config/pnpm/rc", "; store-dir=/old\n", pnpmStore()},
		{mavenRepository, ".m2/settings.xml", "<localRepository>\r\n ${user.home}/jars </localRepository>", "jars"},
		{mavenRepository, ".m2/settings.xml", "<!--\n<localRepository>/old</localRepository> -->", mavenRepository},
	} {
		c := emptyHome(t)
		file := filepath.Join(c.UserHome, test.file)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(test.content), 0o600)); err != nil {
			t.Fatal(err)
		}
		want := test.want
		if !filepath.IsAbs(want) {
			want = filepath.Join(c.UserHome, want)
		}
		if got := c.usersOwn(test.store); got != want {
			t.Errorf("with %q, %s is at %s, want %s", test.content, test.store, got, want)
		}
	}
}

func TestToolsAreRedirectedWhereLayersAreRefused(t *testing.T) {
	config := emptyHome(t)
	// The home is in /tmp, which only read-only mode does not already make writable.
	box := New(config)
	defer box.Close()
	if enforced, _ := box.Scope(Policy{Mode: ReadOnly, Network: true}).Enforcement(); enforced.Rung != Namespaces {
		t.Skip("there are no user namespaces")
	}
	refused := false
	rungs := ladder()
	rungs[0].wrap = func(cmd *exec.Cmd, c *confinement) error {
		if c.Layers != nil {
			refused = true
			return errors.New("no overlays")
		}
		return inNamespaces(cmd, c)
	}
	scope := box.Scope(Policy{Mode: ReadOnly})
	if err := scope.climb(rungs); err != nil || !refused || scope.rung.name != Namespaces {
		t.Fatalf("got %v; layers were refused: %t", err, refused)
	}
	if want := "GOCACHE=" + scope.cacheDirs().standIn + "/.cache/go-build"; !slices.Contains(scope.Env(), want) {
		t.Errorf("%s is not in %q", want, scope.Env())
	}
}
