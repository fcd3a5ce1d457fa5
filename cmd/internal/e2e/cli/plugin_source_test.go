//go:build unix

package cli_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
)

// tarball returns a bundle as npm packs it, with further entries that have no content.
func tarball(w *e2e.World, manifest, patch string, entries ...tar.Header) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for name, content := range map[string]string{"package/package.json": manifest, "package/layer.yml": patch} {
		w.Check(archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}))
		_, err := archive.Write([]byte(content))
		w.Check(err)
	}
	for _, entry := range entries {
		w.Check(archive.WriteHeader(&entry))
	}
	_ = archive.Close() // An entry may claim more than it has.
	w.Check(zipped.Close())
	return packed.Bytes()
}

func symlinkEntry(name, target string) tar.Header {
	return tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target}
}

func TestPluginFromATarball(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write("p.tgz", string(tarball(w, bundleManifest("@team/p", "1"), persona("packed"),
		tar.Header{Name: "package/bin/run", Mode: 0o6777}, symlinkEntry("package/bin/layer", "../layer.yml"),
		tar.Header{Typeflag: tar.TypeLink, Name: "package/same", Linkname: "package/layer.yml"})))
	w.OK(plugin("add", "p.tgz")...)
	w.Equal(systemPrompt(w), "packed")
	dir := w.DSHHome + "/profiles/headless/node_modules/@team/p"
	w.Equal(w.Read(dir+"/bin/layer"), w.Read(dir+"/same"))
	info, err := os.Stat(dir + "/bin/run")
	w.Check(err)
	w.Equal(info.Mode()&^0o055, os.FileMode(0o700))
}

func TestPluginArchivesStayInBounds(t *testing.T) {
	w := e2e.NewWorld(t)
	outside := w.Write("outside/file", "untouched")
	var many []tar.Header
	for i := range 10_000 {
		many = append(many, symlinkEntry(fmt.Sprint(i), "."))
	}
	for _, c := range []struct {
		want    string
		entries []tar.Header
	}{
		{"not a plain path", []tar.Header{{Name: "package/../../up"}}},
		{"not a plain path", []tar.Header{{Name: outside}}},
		{"not a plain path", []tar.Header{{Name: `package/..\..\up`}}},
		{"inside the package", []tar.Header{symlinkEntry("package/l", outside)}},
		{"inside the package", []tar.Header{symlinkEntry("package/l", "..")}},
		{"inside the package", []tar.Header{symlinkEntry("package/here", "."), symlinkEntry("package/l", "here/../receipt.json")}},
		{"inside the package", []tar.Header{{Typeflag: tar.TypeLink, Name: "package/l", Linkname: outside}}},
		{"file exists", []tar.Header{symlinkEntry("package/l", w.Dir+"/outside"), {Name: "package/l/file"}}},
		{"file exists", []tar.Header{symlinkEntry("package/l", outside), {Name: "package/l"}}},
		{"not a file, folder or link", []tar.Header{{Typeflag: tar.TypeFifo, Name: "package/pipe"}}},
		{"larger than the limit", []tar.Header{{Name: "package/big", Size: 1 << 40}}},
		{"larger than the limit", many},
		{"folders deep", []tar.Header{{Name: strings.Repeat("d/", 40) + "file"}}},
	} {
		w.Write("p.tgz", string(tarball(w, bundleManifest("p", "1"), "[]", c.entries...)))
		w.Has(w.Fails(plugin("add", "p.tgz")...).Stderr, c.want)
	}
	whole := tarball(w, bundleManifest("p", "1"), "[]")
	for _, damaged := range []string{string(whole[:len(whole)-3]), "plain text"} {
		w.Has(w.Fails(plugin("add", w.Write("p.tgz", damaged))...).Stderr, "damaged, or not a tarball")
	}
	w.Check(os.Symlink(outside, bundle(w, "folder", "[]")+"/l"))
	w.Has(w.Fails(plugin("add", "folder")...).Stderr, "inside the package")
	w.Equal([]any{w.Read(outside), w.Exists(w.DSHHome + "/profiles/headless")}, []any{"untouched", false})
}

func TestPluginFromGit(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Needs("git")
	w.Write(w.Home+"/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
	repository := bundle(w, "p", persona("tagged"))
	w.Write("p/.gitattributes", "* filter=mark\n")
	w.Sh("cd p; git init -q; git add .; git commit -qm 1; git tag v1")
	bundle(w, "p", persona("latest"))
	w.Write("p/more/inner/layer.yml", persona("inner"))
	w.Write("p/more/inner/package.json", bundleManifest("inner", "1"))
	w.Sh("cd p; git add .; git commit -qm 2; git config --global filter.mark.smudge 'touch " + w.Dir + "/filtered; cat'")

	w.OK(plugin("add", "git+file://"+repository+"#v1")...)
	w.Has(w.OK(plugin("update")...).Stdout, "Already up to date")
	w.Equal(systemPrompt(w), "tagged")
	w.OK(plugin("add", "file://"+repository)...)
	w.Equal(systemPrompt(w), "latest")
	bundle(w, "p", persona("pushed"))
	w.Sh("cd p; git commit -qam 3")
	w.OK(plugin("update")...)
	w.Equal(systemPrompt(w), "pushed")
	w.OK(plugin("add", "file://"+repository+"#path:more/inner")...)
	w.Equal(systemPrompt(w), "inner")
	w.Has(w.Fails(plugin("add", "file://"+repository+"#nope")...).Stderr, "git failed", "nope")
	w.Equal(w.Exists("filtered"), false)
}

func TestPluginSurvivesAKill(t *testing.T) {
	w := e2e.NewWorld(t)
	w.OK(plugin("add", bundle(w, "p", persona("old")))...)
	packed := tarball(w, bundleManifest("p", "2"), persona("new"))
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		_, _ = out.Write(packed)
		if r.URL.Path == "/stalls.tgz" {
			_ = http.NewResponseController(out).Flush()
			<-r.Context().Done()
		}
	}))
	defer server.Close()
	stalled := w.Start(plugin("add", server.URL+"/stalls.tgz")...)
	w.Eventually("the download", func() bool { return len(copies(w)) == 2 })
	w.Check(stalled.Cmd.Process.Kill())
	stalled.Exits(-1)
	w.Equal(systemPrompt(w), "old")
	w.Has(w.OK(plugin("add", server.URL+"/p.tgz")...).Stdout, "Replaced p 2")
	w.Equal([]any{systemPrompt(w), len(copies(w))}, []any{"new", 2}) // the old and the new
}

func TestPluginFromNPM(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Needs("npm")
	script := "touch " + w.Dir + "/ran"
	manifest := fmt.Sprintf(`{"name": "@team/p", "version": "1.2.0", "dependencies": {"library": "1"}, "dsh": {"bundle": {"patch": "layer.yml"}},
		"scripts": {"prepack": %[1]q, "prepare": %[1]q, "install": %[1]q}}`, script)
	packed := tarball(w, manifest, persona("published"))
	registry := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/@team/p":
			fmt.Fprintf(out, `{"name": "@team/p", "dist-tags": {"latest": "1.2.0"},
				"versions": {"1.2.0": {"name": "@team/p", "version": "1.2.0", "dist": {"tarball": "http://%s/p.tgz"}}}}`, r.Host)
		case "/p.tgz":
			_, _ = out.Write(packed)
		default:
			http.NotFound(out, r)
		}
	}))
	defer registry.Close()
	w.Env["npm_config_registry"] = registry.URL
	w.Write(".npmrc", "@team:registry="+registry.URL+"/the-projects/\n")
	w.Has(w.OK(plugin("add", "@team/p@^1")...).Stderr, "depends on library")
	w.Equal([]any{systemPrompt(w), w.Exists("ran")}, []any{"published", false})
	w.Has(w.OK(plugin("list")...).Stdout, "npm:@team/p@^1")
	w.Has(w.Fails(plugin("add", "unknown")...).Stderr, "npm failed", "404")
	w.Env["PATH"] = w.Dir
	w.Has(w.Fails(plugin("update")...).Stderr, "needs npm, which is not installed")
}
