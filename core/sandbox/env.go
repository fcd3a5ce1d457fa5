package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
)

// Env returns the variables that send a command's tools to folders that they can write.
func (s *Scope) Env() []string {
	dirs := s.cacheDirs()
	if dirs.standIn == "" {
		return nil
	}
	r, err := s.settle()
	if err != nil {
		return nil
	}
	if !isDir(dirs.standIn) { // It is safe to delete at any time.
		s.prepareCache(r)
	}
	if !isDir(dirs.standIn) {
		return nil
	}
	env := s.settingsEnv(r)
	ahead := s.installShims()
	if s.gitGuard(r) != "" {
		ahead = append(ahead, filepath.Join(dirs.project, dirs.bin))
	}
	if ahead != nil {
		env = append(env, "PATH="+strings.Join(ahead, ":")+":"+os.Getenv("PATH"))
	}
	if dirs.temp != "" {
		env = append(env, readOnlyEnv(dirs)...)
	} else if r.name == Landlock && s.tempFrozen() {
		env = append(env, tempEnv(filepath.Join(dirs.standIn, "tmp"))...)
	}
	for _, tool := range s.provision.Load().tools {
		env = append(env, s.toolEnv(tool)...)
	}
	return env
}

func tempEnv(dir string) []string {
	return []string{"TMPDIR=" + dir, "TMPPREFIX=" + filepath.Join(dir, "zsh")}
}

// readOnlyEnv moves out of the workspace what tests and Git would write there in passing.
func readOnlyEnv(dirs cacheDirs) []string {
	// Git LFS stores a copy of each file that git status or git diff has it look at.
	lfs := text.ShellWord("lfs.storage=" + filepath.Join(dirs.temp, "lfs"))
	return append(tempEnv(dirs.temp),
		"GIT_CONFIG_PARAMETERS="+lfs,
		extended("PYTEST_ADDOPTS", "-o "+text.ShellWord("cache_dir="+filepath.Join(dirs.standIn, "pytest"))),
		"COVERAGE_FILE="+filepath.Join(dirs.temp, "coverage"),
		"MYPY_CACHE_DIR="+filepath.Join(dirs.standIn, "mypy"),
		"RUFF_CACHE_DIR="+filepath.Join(dirs.standIn, "ruff"),
		"CARGO_TARGET_DIR="+filepath.Join(dirs.standIn, "target"),
	)
}

// settingsEnv sends tools to the censored copies of their settings.
func (s *Scope) settingsEnv(on *rung) (env []string) {
	if !on.mounts {
		env = []string{"HF_TOKEN_PATH=" + os.DevNull} // Hugging Face's library fails on a token that it may not read.
	}
	copies := s.censoredCopies(on)
	for _, path := range s.config.inUserHome(buildSettings) { // In order, as a file that a variable names comes last.
		switch copied, name := copies[path], filepath.Base(path); {
		case copied == "":
		case name == ".npmrc":
			env = append(env, "NPM_CONFIG_USERCONFIG="+copied)
		case name == "pip.conf":
			env = append(env, "PIP_CONFIG_FILE="+copied)
		case name == "settings.xml":
			env = append(env, extended("MAVEN_ARGS", "-s "+copied))
		}
	}
	return env
}

func (s *Scope) tempFrozen() bool {
	temp, _ := fspath.Resolve(os.TempDir())
	return slices.Contains(s.look().frozen(), temp)
}

// extended returns a variable that has some options after the user's own.
func extended(name, options string) string {
	return name + "=" + strings.TrimSpace(os.Getenv(name)+" "+options)
}
