// Command release builds the archives of a release, and their checksums. Run it
// from the top of a clone.
package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

const (
	everyTarget = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"
	// stamp is the variable that --version prints.
	stamp = "github.com/deepseek/deepseek/core/base/version.release"
)

func main() {
	version := flag.String("version", git("describe", "--tags", "--always", "--dirty"), "the version to stamp")
	out := flag.String("out", "dist", "the `directory` to write to")
	targets := flag.String("targets", everyTarget, "the systems to build for")
	flag.Parse()
	if err := release(*version, *out, strings.Split(*targets, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

// git returns what a command prints, or nothing outside a repository.
func git(args ...string) string {
	out, _ := exec.Command("git", args...).Output()
	return strings.TrimSpace(string(out))
}

func release(version, out string, targets []string) error {
	if flag.NArg() > 0 || !regexp.MustCompile(`^\w[\w.+-]*$`).MatchString(version) {
		return fmt.Errorf("give the version as in -version v1.2.3, not as %q", append(flag.Args(), version)[0])
	}
	manual, err := readManual(os.DirFS("."))
	if err != nil {
		return fmt.Errorf("%w; run this from the top of a clone", err)
	}
	// With the commit's date, the same source and toolchain give the same bytes.
	date, err := time.Parse(time.RFC3339, git("log", "-1", "--format=%cI"))
	if err != nil {
		date = time.Now()
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, target := range targets {
		system, arch, _ := strings.Cut(target, "/")
		programs, err := build(version, system, arch)
		if err != nil {
			return fmt.Errorf("cannot build for %s: %w", target, err)
		}
		a := archive{strings.Join([]string{"deepseek", version, system, arch}, "_"), date.UTC(), append(programs, manual...)}
		name, content, err := a.pack(system)
		if err == nil {
			err = os.WriteFile(filepath.Join(out, name), content, 0o644)
		}
		if err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(content), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums.Bytes(), 0o644)
}

func build(version, system, arch string) ([]file, error) {
	dir, err := os.MkdirTemp("", "deepseek-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // It is temporary.
	cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags", "-s -w -X "+stamp+"="+version, "-o", dir, "./cmd/deepseek", "./cmd/dsh")
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch), os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	programs, err := readFiles(os.DirFS(dir), ".")
	for i := range programs {
		programs[i].mode = 0o755
	}
	return programs, err
}

// readManual returns the pages that an archive holds, and what they link to.
func readManual(clone fs.FS) ([]file, error) {
	return readFiles(clone, "README.md", "README.zh.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs")
}

func readFiles(from fs.FS, roots ...string) (files []file, err error) {
	for _, root := range roots {
		err = fs.WalkDir(from, root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(from, path)
			files = append(files, file{path, 0o644, content})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}
