package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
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
	if err := (release{version: "v9.9.9", out: out, targets: runtime.GOOS + "/" + runtime.GOARCH}).make(); err != nil {
		t.Fatal(err)
	}
	t.Chdir(out)
	sums, _ := os.ReadFile("SHA256SUMS")
	first, _, _ := strings.Cut(string(sums), "\n")
	sum, packed, _ := strings.Cut(first, "  ")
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

// madeUp returns the archives of a release for one target, with texts in place of its programs.
func madeUp(target, extension string) []archive {
	program := func(name, content string) file { return file{name + extension, 0o755, []byte(content)} }
	built := programs{program("deepseek", "whole"), program("dsh", "whole"), program("dsh", "small")}
	r := release{version: "v1.2.3-rc.1", standIn: "0.2.1rc2"}
	return r.archives(platformOf(target), built, []file{textFile("docs/a.md", "text")})
}

func unzip(t *testing.T, a archive) *zip.Reader {
	t.Helper()
	content, err := a.pack(time.Now())
	if err != nil {
		t.Fatal(err)
	}
	unpacked, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	return unpacked
}

func TestWhatEachPlatformGets(t *testing.T) {
	for target, want := range map[string][]string{
		"windows/amd64": {
			"deepseek_v1.2.3-rc.1_windows_amd64.zip",
			"deepseek_dsh-1.2.3rc1-py3-none-win_amd64.whl",
			"deepseek-deepseek-win32-x64-1.2.3-rc.1.tgz",
			"deepseek_harness_runtime_bin-0.2.1rc2+deepseek.1.2.3rc1-py3-none-win_amd64.whl",
		},
		"linux/riscv64": {"deepseek_v1.2.3-rc.1_linux_riscv64.tar.gz"},
	} {
		var names []string
		for _, a := range madeUp(target, "") {
			names = append(names, a.name)
		}
		if !slices.Equal(names, want) {
			t.Errorf("%s gets %q, want %q", target, names, want)
		}
	}
}

func TestWindowsGetsAZip(t *testing.T) {
	unpacked := unzip(t, madeUp("windows/arm64", ".exe")[0])
	if got, err := fs.ReadFile(unpacked, "deepseek_v1.2.3-rc.1_windows_arm64/docs/a.md"); string(got) != "text" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAWheelRecordsItsFilesAndHoldsTheProgramOnce(t *testing.T) {
	unpacked := unzip(t, madeUp("windows/amd64", ".exe")[1])
	const recordName = "deepseek_dsh-1.2.3rc1.dist-info/RECORD"
	var want strings.Builder
	scripts := map[string]string{}
	for _, f := range unpacked.File[:len(unpacked.File)-1] {
		content, err := fs.ReadFile(unpacked, f.Name)
		if err != nil {
			t.Fatal(err)
		}
		sum := sha256.Sum256(content)
		fmt.Fprintf(&want, "%s,sha256=%s,%d\n", f.Name, base64.RawURLEncoding.EncodeToString(sum[:]), len(content))
		if f.Mode() == 0o755 {
			scripts[strings.TrimPrefix(f.Name, "deepseek_dsh-1.2.3rc1.data/scripts/")] = string(content)
		}
	}
	if record, err := fs.ReadFile(unpacked, recordName); string(record) != want.String()+recordName+",,\n" {
		t.Errorf("the record is %q, %v; want %q", record, err, want.String())
	}
	if !maps.Equal(scripts, map[string]string{"deepseek.exe": "whole", "dsh.exe": "small"}) {
		t.Errorf("the scripts are %q", scripts)
	}
}

func TestVersionsAsPipAndNPMWriteThem(t *testing.T) {
	for stamp, want := range map[string]version{
		"v1.2.3":                  {"1.2.3", "1.2.3"},
		"0.10.0-beta2":            {"0.10.0b2", "0.10.0-beta.2"},
		"v1.2.3-4-gAbc1234-dirty": {"0.0.0+v1.2.3.4.gabc1234.dirty", "0.0.0-v1.2.3.4.gabc1234.dirty"},
		"0012345":                 {"0.0.0+12345", "0.0.0-12345"},
		"v2027.01.00":             {"0.0.0+v2027.1.0", "0.0.0-v2027.1.0"},
	} {
		if got := versionOf(stamp); got != want {
			t.Errorf("%s is %v, want %v", stamp, got, want)
		}
	}
}

func TestBadFlagsAreRefusedBeforeBuilding(t *testing.T) {
	for want, r := range map[string]release{
		"-version v1.2.3":    {version: "../1"},
		"-stand-in 0.2.1rc2": {version: "v1", standIn: "0.2.1-rc.2"},
	} {
		if err := r.make(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v, want %q", r, err, want)
		}
	}
}
