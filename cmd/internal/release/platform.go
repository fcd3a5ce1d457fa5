package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// stamp is the variable that --version prints.
const stamp = "github.com/deepseek/deepseek/core/base/version.release"

// A platform is a system and a processor, as Go, npm and pip each name them.
type platform struct {
	system, arch  string
	npmOS, npmCPU string
	wheelTags     string // joined by dots
}

// The programs are static, so one serves glibc and musl alike. Go needs macOS 12.
var platforms = []platform{
	{"linux", "amd64", "linux", "x64", "manylinux_2_17_x86_64.musllinux_1_1_x86_64"},
	{"linux", "arm64", "linux", "arm64", "manylinux_2_17_aarch64.musllinux_1_1_aarch64"},
	{"darwin", "amd64", "darwin", "x64", "macosx_12_0_x86_64"},
	{"darwin", "arm64", "darwin", "arm64", "macosx_12_0_arm64"},
	{"windows", "amd64", "win32", "x64", "win_amd64"},
	{"windows", "arm64", "win32", "arm64", "win_arm64"},
}

func (p platform) String() string { return p.system + "/" + p.arch }

func everyTarget() string {
	var targets []string
	for _, p := range platforms {
		targets = append(targets, p.String())
	}
	return strings.Join(targets, ",")
}

// platformOf reads a target such as linux/amd64. One that is not listed gets an archive, and no packages.
func platformOf(target string) (p platform) {
	for _, listed := range platforms {
		if listed.String() == target {
			return listed
		}
	}
	p.system, p.arch, _ = strings.Cut(target, "/")
	return p
}

// programs are what is compiled for a platform.
type programs struct {
	deepseek, dsh file
	alias         file // a small dsh, which needs deepseek beside it
}

func (p platform) build(version string) (built programs, err error) {
	dir, err := os.MkdirTemp("", "deepseek-release-")
	if err != nil {
		return built, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // It is temporary.
	cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags", "-s -w -X "+stamp+"="+version,
		"-o", dir, "./cmd/internal/release/alias", "./cmd/deepseek", "./cmd/dsh")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+p.system, "GOARCH="+p.arch)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return built, fmt.Errorf("cannot build for %s: %w", p, err)
	}
	files, err := readFiles(os.DirFS(dir), ".") // in the order of their names
	if err != nil {
		return built, err
	}
	for i := range files {
		files[i].mode = 0o755
	}
	built = programs{alias: files[0], deepseek: files[1], dsh: files[2]}
	built.alias.path = built.dsh.path
	return built, nil
}

// archive uses the format that the system opens with no further program.
// It holds its files in one folder, which is named as it is.
func (p platform) archive(version string, files []file) archive {
	name := strings.Join([]string{"deepseek", version, p.system, p.arch}, "_")
	extension := ".tar.gz"
	if p.system == "windows" {
		extension = ".zip"
	}
	return archive{name + extension, inFolder(name, files...)}
}
