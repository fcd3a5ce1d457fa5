package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestArchiveRunsOnceUnpacked(t *testing.T) {
	if os.Getenv("DEEPSEEK_TEST_RELEASE") == "" {
		t.Skip("it compiles everything anew; set DEEPSEEK_TEST_RELEASE=1")
	}
	out, name := t.TempDir(), "deepseek_v9.9.9_"+runtime.GOOS+"_"+runtime.GOARCH
	t.Chdir("../../..")
	if err := release("v9.9.9", out, []string{runtime.GOOS + "/" + runtime.GOARCH}); err != nil {
		t.Fatal(err)
	}
	t.Chdir(out)
	sums, _ := os.ReadFile("SHA256SUMS")
	sum, packed, _ := strings.Cut(strings.TrimSpace(string(sums)), "  ")
	if content, err := os.ReadFile(packed); err != nil || fmt.Sprintf("%x", sha256.Sum256(content)) != sum {
		t.Fatalf("%q does not fit the archive: %v", sums, err)
	}
	if said, err := exec.Command("tar", "-xf", packed).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	for _, program := range []string{"deepseek", "dsh"} {
		if said, err := exec.Command(filepath.Join(out, name, program), "--version").Output(); string(said) != program+" v9.9.9\n" {
			t.Errorf("%s says %q, %v", program, said, err)
		}
	}
}

func TestWindowsGetsAZip(t *testing.T) {
	name, content, err := archive{"top", time.Now(), []file{{"docs/a.md", 0o644, []byte("text")}}}.pack("windows")
	if err != nil || name != "top.zip" {
		t.Fatal(name, err)
	}
	unpacked, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := fs.ReadFile(unpacked, "top/docs/a.md"); string(got) != "text" {
		t.Errorf("got %q, %v", got, err)
	}
}
