package plugin

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSourcesAreRecordedSoThatTheyParseTheSame(t *testing.T) {
	dir := t.TempDir()
	here := filepath.Join(dir, "here")
	if err := os.Mkdir(here, 0o700); err != nil {
		t.Fatal(err)
	}
	for written, want := range map[string]string{
		"here":                        here,
		"file:./here":                 here,
		"npm:here":                    "npm:here",
		"@team/plugin@^1.2":           "npm:@team/plugin@^1.2",
		"plugin@next":                 "npm:plugin@next",
		"github:team/plugin#v1":       "git+https://github.com/team/plugin#v1",
		"git@example.com:team/p.git":  "git+git@example.com:team/p.git",
		"ssh://git@example.com:22/p":  "git+ssh://git@example.com:22/p",
		"file:///srv/p#path:/a/b":     "git+file:///srv/p#path:a/b",
		"http://[::1]:1/p#a/b&path:c": "git+http://[::1]:1/p#a/b&path:c",
		"https://example.com/p.tgz":   "https://example.com/p.tgz",
	} {
		parsed, err := parseSource(written, dir)
		again, _ := parseSource(parsed.String(), t.TempDir())
		if err != nil || parsed.String() != want || again != parsed {
			t.Errorf("%s gives %q, %v, and then %q; want %q", written, parsed, err, again, want)
		}
	}
}

func TestSourcesThatCouldSteerAProgramAreRefused(t *testing.T) {
	for _, written := range []string{
		"", "--upload-pack=x", "-x", "npm:--registry=x", "./missing", "missing.tgz", "team/plugin",
		"ext::sh -c x", "git+ext::sh -c x", "fd::1", "git+helper://example.com/p", "a@b::c",
		"git://example.com/p", "http://example.com/p", "http://example.com/p.tgz", "http://localhost.example.com/p",
		"ssh://-oProxyCommand=x/p", "ssh://-x@example.com/p", "git@example.com:-x", "git@-x:p", "file://example.com/p",
		"file:///p#--upload-pack=x", "file:///p#a:b", "file:///p#path:../x", "file:///p\nx",
		"p@.", "p@..", "p@~/x", "p@x.tgz", "npm:p@file:x", "npm:p@git+ssh://x", "p@1&x", "p@>1",
		"https://secret@example.com/p", "https://me:secret@example.com/p.tgz", "https://me:secret@exa mple.com/p",
	} {
		if parsed, err := parseSource(written, t.TempDir()); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gives %q, %v", written, parsed, err)
		}
	}
}
