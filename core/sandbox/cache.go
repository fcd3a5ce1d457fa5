package sandbox

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/core/base/fspath"
)

// Env returns the variables that send build tools to a cache they can write.
// The user's own caches stay read-only, as unconfined builds trust them.
func (s *Scope) Env() []string {
	if s.Mode != WorkspaceWrite || s.config.Cache == "" {
		return nil
	}
	var env []string
	for _, name := range []string{"GOCACHE", "GOLANGCI_LINT_CACHE", "STATICCHECK_CACHE", "npm_config_cache", "PIP_CACHE_DIR", "UV_CACHE_DIR", "CCACHE_DIR", "ZIG_GLOBAL_CACHE_DIR"} {
		env = append(env, name+"="+filepath.Join(s.config.Cache, name))
	}
	r, err := s.settle()
	if err == nil && s.gitGuard(r) != "" {
		env = append(env, "PATH="+filepath.Join(s.config.Cache, s.dependencies("bin"))+":"+os.Getenv("PATH"))
	}
	if err == nil && !r.mounts {
		env = append(env, s.settingsEnv()...)
		if r.name == Landlock && s.tempFrozen() {
			env = append(env, "TMPDIR="+filepath.Join(s.config.Cache, "tmp"))
		}
	}
	return slices.Concat(env, s.goEnv(), s.cargoEnv())
}

// settingsEnv sends tools to the censored copies of their settings, on the
// rungs that cannot put a copy in the file's own place.
func (s *Scope) settingsEnv() []string {
	env := []string{"HF_TOKEN_PATH=" + os.DevNull} // Hugging Face's library fails on a token that it may not read.
	for _, path := range s.censoredSettings() {
		copied := filepath.Join(s.config.Cache, censoredName(path))
		switch filepath.Base(path) {
		case ".npmrc":
			env = append(env, "NPM_CONFIG_USERCONFIG="+copied)
		case "pip.conf":
			env = append(env, "PIP_CONFIG_FILE="+copied)
		case "settings.xml":
			env = append(env, "MAVEN_ARGS="+strings.TrimSpace(os.Getenv("MAVEN_ARGS")+" -s "+copied))
		}
	}
	return env
}

// censoredSettings returns the censored files, by the names that their tools know.
func (s *Scope) censoredSettings() []string {
	rs := s.rules()
	if len(rs.paths(censored)) == 0 {
		return nil
	}
	return slices.DeleteFunc(s.config.inUserHome(buildSettings), func(path string) bool {
		target, _ := filepath.EvalSymlinks(path) // One that is missing has no such rule.
		return !slices.Contains(rs, rule{target, censored})
	})
}

// censoredName is that of a file's copy in the cache.
func censoredName(path string) string {
	return fmt.Sprintf("%.4x-%s", sha256.Sum256([]byte(path)), filepath.Base(path))
}

func (s *Scope) tempFrozen() bool {
	temp, _ := fspath.Resolve(os.TempDir())
	return slices.Contains(s.look().frozen(), temp)
}

// dependencies returns where, in the cache, the project's fetched dependencies
// are kept. Each project has its own, so that those that never fetch need none.
func (s *Scope) dependencies(name string) string {
	return filepath.Join(fmt.Sprintf("projects/%.8x", sha256.Sum256([]byte(cmp.Or(s.Roots...)))), name)
}

// fetches reports whether a tool needs the project's own store: it can fetch
// now, or has before. Until then it reads the user's, which costs no copy.
func (s *Scope) fetches(store string) bool {
	if s.Network {
		return true
	}
	_, err := os.Lstat(filepath.Join(s.config.Cache, s.dependencies(store)))
	return err == nil
}

func (s *Scope) goEnv() []string {
	// Private modules cannot be fetched again without the user's credentials.
	if !s.fetches("go/pkg/mod") || s.Network && goSetting("GOPRIVATE")+goSetting("GONOPROXY") != "" {
		return nil
	}
	own := filepath.Join(s.config.Cache, s.dependencies("go"))
	env := []string{"GOMODCACHE=" + filepath.Join(own, "pkg", "mod")}
	if s.Network {
		return append(env, "GOPATH="+own) // Go notes there what the checksum database has said.
	}
	// The user's cache doubles as a proxy, which offline can be asked about private modules too.
	gopath, _, _ := strings.Cut(goSetting("GOPATH"), string(os.PathListSeparator))
	users := cmp.Or(goSetting("GOMODCACHE"), filepath.Join(cmp.Or(gopath, filepath.Join(s.config.UserHome, "go")), "pkg", "mod"))
	proxy := url.URL{Scheme: "file", Path: filepath.Join(users, "cache", "download")}
	return append(env, "GOPROXY="+proxy.String()+",direct", "GONOPROXY=none")
}

// goSetting returns what the environment or "go env -w" has set.
func goSetting(name string) string {
	config, _ := os.UserConfigDir() // Without one there is no file.
	_, saved, _ := strings.Cut("\n"+smallFile(filepath.Join(config, "go", "env")), "\n"+name+"=")
	saved, _, _ = strings.Cut(saved, "\n")
	return cmp.Or(os.Getenv(name), saved)
}

func (s *Scope) cargoEnv() []string {
	if !s.fetches("cargo/registry") && !s.fetches("cargo/git") {
		return nil
	}
	return []string{"CARGO_HOME=" + filepath.Join(s.config.Cache, s.dependencies("cargo"))}
}

// prepareCache creates what the variables name. Builds will say so if they miss it.
func (s *Scope) prepareCache(on *rung) {
	if s.Mode != WorkspaceWrite || s.config.Cache == "" {
		return
	}
	_ = os.MkdirAll(s.config.Cache, 0o700)
	cache, err := os.OpenRoot(s.config.Cache) // Commands can leave links in it.
	if err != nil {
		return
	}
	defer cache.Close()
	_ = cache.Mkdir("tmp", 0o700)
	if guard := s.gitGuard(on); guard != "" {
		_ = cache.MkdirAll(s.dependencies("bin"), 0o700)
		_ = atomicfile.Replace(cache, s.dependencies("bin/git"), []byte(guard), 0o700)
	}
	if !on.mounts {
		for _, path := range s.censoredSettings() {
			_ = atomicfile.Replace(cache, censoredName(path), []byte(censor(smallFile(path))), 0o600)
		}
	}
	if !s.Network {
		return
	}
	users := cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(s.config.UserHome, ".cargo"))
	for _, name := range []string{"config.toml", "config"} { // These name the user's mirrors.
		if _, err := os.Stat(filepath.Join(users, name)); err == nil {
			_ = cache.MkdirAll(s.dependencies("cargo"), 0o700)
			_ = cache.Symlink(filepath.Join(users, name), s.dependencies("cargo/"+name))
		}
	}
}
