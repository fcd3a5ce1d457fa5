//go:build unix

package e2e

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
)

// tarball returns a bundle as npm packs it, with further entries that have no content.
func (w *world) tarball(manifest, patch string, entries ...tar.Header) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for name, content := range map[string]string{"package/package.json": manifest, "package/layer.yml": patch} {
		w.check(archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}))
		_, err := archive.Write([]byte(content))
		w.check(err)
	}
	for _, entry := range entries {
		w.check(archive.WriteHeader(&entry))
	}
	_ = archive.Close() // An entry may claim more than it has.
	w.check(zipped.Close())
	return packed.Bytes()
}

func symlinkEntry(name, target string) tar.Header {
	return tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target}
}

func TestPluginFromATarball(t *testing.T) {
	w := newWorld(t)
	w.write("p.tgz", string(w.tarball(bundleManifest("@team/p", "1"), persona("packed"),
		tar.Header{Name: "package/bin/run", Mode: 0o6777}, symlinkEntry("package/bin/layer", "../layer.yml"),
		tar.Header{Typeflag: tar.TypeLink, Name: "package/same", Linkname: "package/layer.yml"})))
	w.ok(plugin("add", "p.tgz")...)
	w.equal(w.systemPrompt(), "packed")
	dir := w.dshHome + "/profiles/headless/node_modules/@team/p"
	w.equal(w.read(dir+"/bin/layer"), w.read(dir+"/same"))
	info, err := os.Stat(dir + "/bin/run")
	w.check(err)
	w.equal(info.Mode()&^0o055, os.FileMode(0o700))
}

func TestPluginArchivesStayInBounds(t *testing.T) {
	w := newWorld(t)
	outside := w.write("outside/file", "untouched")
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
		{"file exists", []tar.Header{symlinkEntry("package/l", w.dir+"/outside"), {Name: "package/l/file"}}},
		{"file exists", []tar.Header{symlinkEntry("package/l", outside), {Name: "package/l"}}},
		{"not a file, folder or link", []tar.Header{{Typeflag: tar.TypeFifo, Name: "package/pipe"}}},
		{"larger than the limit", []tar.Header{{Name: "package/big", Size: 1 << 40}}},
		{"larger than the limit", many},
		{"folders deep", []tar.Header{{Name: strings.Repeat("d/", 40) + "file"}}},
	} {
		w.write("p.tgz", string(w.tarball(bundleManifest("p", "1"), "[]", c.entries...)))
		w.has(w.fails(plugin("add", "p.tgz")...).stderr, c.want)
	}
	whole := w.tarball(bundleManifest("p", "1"), "[]")
	for _, damaged := range []string{string(whole[:len(whole)-3]), "plain text"} {
		w.has(w.fails(plugin("add", w.write("p.tgz", damaged))...).stderr, "damaged, or not a tarball")
	}
	w.check(os.Symlink(outside, w.bundle("folder", "[]")+"/l"))
	w.has(w.fails(plugin("add", "folder")...).stderr, "inside the package")
	w.equal([]any{w.read(outside), w.exists(w.dshHome + "/profiles/headless")}, []any{"untouched", false})
}

func TestPluginFromGit(t *testing.T) {
	w := newWorld(t)
	w.needs("git")
	w.write(w.home+"/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
	repository := w.bundle("p", persona("tagged"))
	w.write("p/.gitattributes", "* filter=mark\n")
	w.sh("cd p; git init -q; git add .; git commit -qm 1; git tag v1")
	w.bundle("p", persona("latest"))
	w.write("p/more/inner/layer.yml", persona("inner"))
	w.write("p/more/inner/package.json", bundleManifest("inner", "1"))
	w.sh("cd p; git add .; git commit -qm 2; git config --global filter.mark.smudge 'touch " + w.dir + "/filtered; cat'")

	w.ok(plugin("add", "git+file://"+repository+"#v1")...)
	w.has(w.ok(plugin("update")...).stdout, "Already up to date")
	w.equal(w.systemPrompt(), "tagged")
	w.ok(plugin("add", "file://"+repository)...)
	w.equal(w.systemPrompt(), "latest")
	w.bundle("p", persona("pushed"))
	w.sh("cd p; git commit -qam 3")
	w.ok(plugin("update")...)
	w.equal(w.systemPrompt(), "pushed")
	w.ok(plugin("add", "file://"+repository+"#path:more/inner")...)
	w.equal(w.systemPrompt(), "inner")
	w.has(w.fails(plugin("add", "file://"+repository+"#nope")...).stderr, "git failed", "nope")
	w.equal(w.exists("filtered"), false)
}

func TestPluginSurvivesAKill(t *testing.T) {
	w := newWorld(t)
	w.ok(plugin("add", w.bundle("p", persona("old")))...)
	packed := w.tarball(bundleManifest("p", "2"), persona("new"))
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		_, _ = out.Write(packed)
		if r.URL.Path == "/stalls.tgz" {
			_ = http.NewResponseController(out).Flush()
			<-r.Context().Done()
		}
	}))
	defer server.Close()
	stalled := w.start(plugin("add", server.URL+"/stalls.tgz")...)
	w.eventually("the download", func() bool { return len(w.copies()) == 2 })
	w.check(stalled.cmd.Process.Kill())
	stalled.exits(-1)
	w.equal(w.systemPrompt(), "old")
	w.has(w.ok(plugin("add", server.URL+"/p.tgz")...).stdout, "Replaced p 2")
	w.equal([]any{w.systemPrompt(), len(w.copies())}, []any{"new", 2}) // the old and the new
}

func TestPluginFromNPM(t *testing.T) {
	w := newWorld(t)
	w.needs("npm")
	script := "touch " + w.dir + "/ran"
	manifest := fmt.Sprintf(`{"name": "@team/p", "version": "1.2.0", "dependencies": {"library": "1"}, "dsh": {"bundle": {"patch": "layer.yml"}},
		"scripts": {"prepack": %[1]q, "prepare": %[1]q, "install": %[1]q}}`, script)
	packed := w.tarball(manifest, persona("published"))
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
	w.env["npm_config_registry"] = registry.URL
	w.write(".npmrc", "@team:registry="+registry.URL+"/the-projects/\n")
	w.has(w.ok(plugin("add", "@team/p@^1")...).stderr, "depends on library")
	w.equal([]any{w.systemPrompt(), w.exists("ran")}, []any{"published", false})
	w.has(w.ok(plugin("list")...).stdout, "npm:@team/p@^1")
	w.has(w.fails(plugin("add", "unknown")...).stderr, "npm failed", "404")
	w.env["PATH"] = w.dir
	w.has(w.fails(plugin("update")...).stderr, "needs npm, which is not installed")
}
