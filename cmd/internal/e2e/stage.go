//go:build unix

package e2e

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/deepseek/deepseek/core/sandbox"
)

// The stage is not under /tmp, which the sandbox leaves writable.
const stagePattern = "/var/tmp/deepseek-e2e-*"

var (
	stage  string // holds this run's programs, and every test's files
	source string // the root of the module
)

// Main builds the programs, runs a package's tests, removes their files, and exits.
func Main(m *testing.M) {
	sandbox.ServeIfHelper()
	status := 1
	if err := setStage(); err != nil {
		fmt.Fprintln(os.Stderr, err)
	} else {
		status = m.Run()
	}
	_ = os.RemoveAll(stage)
	os.Exit(status)
}

// Stage returns the directory that holds the programs, deepseek and dsh.
func Stage() string { return stage }

// Source returns the full path of one of the repository's files.
func Source(path string) string { return filepath.Join(source, path) }

func setStage() error {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return fmt.Errorf("go env: %w", err)
	}
	source = filepath.Dir(strings.TrimSpace(string(goMod)))

	removeStale(stagePattern) // A run that is killed leaves its stage.
	made, err := os.MkdirTemp(filepath.Split(stagePattern))
	if err != nil {
		return err
	}
	if stage, err = filepath.EvalSymlinks(made); err != nil {
		return err
	}
	return errors.Join(os.Chmod(stage, 0o755), install("./cmd/deepseek", "./cmd/dsh"))
}

// install puts programs on the stage. They are built in a directory that lasts, and that all the
// test packages share, because go build does not link a program again that is up to date there.
func install(packages ...string) error {
	flags := []string{"-ldflags=-w", "-buildvcs=false"} // Linking is quicker, and not needed after a commit.
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		flags = append(flags, "-race")
	}
	lock, err := lockBuildDir(fmt.Sprint(source, flags))
	if err != nil {
		return err
	}
	defer lock.Close()
	dir := lock.Name()

	build := exec.Command("go", slices.Concat([]string{"build", "-C", source, "-o", dir}, flags, packages)...)
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	// The copies stay as they are if another run builds newer code. A process of its own makes
	// them, as a file that this one wrote could not be run while a test's fork still held it open.
	for _, path := range packages {
		if out, err := exec.Command("cp", filepath.Join(dir, filepath.Base(path)), stage).CombinedOutput(); err != nil {
			return fmt.Errorf("cp: %w\n%s", err, out)
		}
	}
	return nil
}

// lockBuildDir opens the user's directory for one kind of build, once no other process has it.
func lockBuildDir(kind string) (*os.File, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	builds := filepath.Join(cache, "deepseek-e2e")
	dir := filepath.Join(builds, fmt.Sprintf("%.8x", sha256.Sum256([]byte(kind))))
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.Chtimes(dir, time.Now(), time.Now())); err != nil {
		return nil, err
	}
	removeStale(builds + "/*") // Their checkouts may be gone.

	lock, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

// removeStale removes what matches a pattern, and has not changed for a day.
func removeStale(pattern string) {
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(path)
		}
	}
}

// dependOnSource lists the module's directories. The go command caches a test's result until
// something changes that the test has opened, and cannot tell what went into the programs.
var dependOnSource = sync.OnceValue(func() error {
	return filepath.WalkDir(source, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		return err
	})
})
