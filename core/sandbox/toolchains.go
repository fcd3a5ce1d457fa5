package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core/base/fspath"
)

// A toolchain is a tool that keeps a cache in the user's home. Where its stores have
// [layers] it uses them as ever. Elsewhere a variable redirects it to the stand-in home.
//
// No store takes in the place where its tool installs programs for the user, so such an install fails.
type toolchain struct {
	// stores are the folders that it writes, by their usual paths below the home.
	stores []string
	// variable moves the first store. Without one, redirect says how, or the tool is never redirected.
	variable string
	redirect func(s *Scope, standIn string) []string
	// lazy is set if the tool can work from stores that it may only read. It is
	// then redirected only once it must fetch, as until then that costs no copy.
	lazy bool
	// chained is set if a lazy tool still reads the user's store when it is redirected, which then need not wait.
	chained bool
	// shim names the tool's program, if package shim can have it fetch without first being refused.
	shim string
	// settings are what it must still find in the stand-in home.
	settings []string
	// always returns variables that it needs with layers too.
	always func(*Scope, placedTool) []string
}

// allCaches is the store that holds most others.
const allCaches = ".cache/"

func toolchains() []toolchain {
	return []toolchain{
		{stores: []string{allCaches}, variable: "XDG_CACHE_HOME", always: chromiumEnv},
		{stores: []string{goBuilds}, variable: "GOCACHE"},
		{stores: []string{".cache/golangci-lint"}, variable: "GOLANGCI_LINT_CACHE"},
		{stores: []string{".cache/staticcheck"}, variable: "STATICCHECK_CACHE"},
		{stores: []string{goModules, "go/pkg/sumdb"}, redirect: goEnv, lazy: true, shim: "go"},

		{stores: []string{".npm"}, variable: "npm_config_cache", always: npmEnv},
		{stores: []string{".cache/node/corepack"}, variable: "COREPACK_HOME", lazy: true},
		{stores: []string{pnpmStore()}, always: pnpmEnv},
		{stores: []string{".cache/pnpm"}},
		{stores: []string{".cache/yarn"}},
		{stores: []string{".yarn/berry"}},
		{stores: []string{".bun/install/cache"}, variable: "BUN_INSTALL_CACHE_DIR"},
		{stores: []string{".cache/deno"}, variable: "DENO_DIR", lazy: true},

		{stores: []string{".cache/pip"}, variable: "PIP_CACHE_DIR"},
		{stores: []string{".cache/uv"}, variable: "UV_CACHE_DIR", always: uvEnv},

		{
			stores: []string{".cargo/registry", ".cargo/git"}, redirect: cargoEnv, lazy: true, shim: "cargo",
			settings: []string{".cargo/config.toml", ".cargo/config"},
		},
		{stores: []string{".cache/ccache"}, variable: "CCACHE_DIR"},
		{stores: []string{".cache/clang/ModuleCache"}, variable: "CLANG_MODULE_CACHE_PATH"},
		{stores: []string{".cache/zig"}, variable: "ZIG_GLOBAL_CACHE_DIR"},

		{stores: []string{mavenRepository}, redirect: mavenEnv, lazy: true, chained: true, shim: "mvn"},
		{stores: []string{".m2/wrapper"}, redirect: mavenWrapperEnv, lazy: true},
		{
			stores: []string{gradleHome}, redirect: gradleEnv, always: gradleDaemonEnv,
			settings: []string{".gradle/gradle.properties", ".gradle/init.gradle", ".gradle/init.d"},
		},
		{stores: []string{".ivy2/cache"}},
		{stores: []string{".nuget/packages"}, variable: "NUGET_PACKAGES", lazy: true},
	}
}

const (
	goBuilds        = ".cache/go-build"
	goModules       = "go/pkg/mod"
	mavenRepository = ".m2/repository"
	gradleHome      = ".gradle/"
)

func pnpmStore() string {
	if runtime.GOOS == "darwin" {
		return "Library/pnpm/store"
	}
	return ".local/share/pnpm/store"
}

// locate returns where the user has each of a tool's stores.
func (c *Config) locate(tool toolchain) (paths []string) {
	for _, store := range tool.stores {
		paths = append(paths, c.usersOwn(store))
	}
	if moved := os.Getenv(tool.variable); filepath.IsAbs(moved) {
		paths[0] = filepath.Clean(moved)
	}
	return paths
}

// usersOwn returns where the user has what is usually at some path below the home.
func (c *Config) usersOwn(name string) string {
	if configured := c.configured(name); filepath.IsAbs(configured) {
		return filepath.Clean(configured)
	}
	paths := c.inUserHome(homePaths{all: []string{name}})
	return paths[len(paths)-1]
}

// configured returns where a tool's own settings put a store, if they do.
func (c *Config) configured(name string) string {
	switch name {
	case goBuilds:
		return goSetting("GOCACHE")
	case pnpmStore():
		saved := fspath.ExpandHome(savedSetting(c.usersOwn(".config/pnpm/rc"), "store-dir"), c.UserHome)
		return cmp.Or(os.Getenv("pnpm_config_store_dir"), os.Getenv("npm_config_store_dir"), saved)
	case goModules:
		return cmp.Or(goSetting("GOMODCACHE"), filepath.Join(c.goPath(), "pkg", "mod"))
	case "go/pkg/sumdb":
		return filepath.Join(c.goPath(), "pkg", "sumdb")
	case mavenRepository:
		settings := smallFile(c.usersOwn(".m2/settings.xml"))
		if !strings.Contains(settings, "<localRepository>") {
			return ""
		}
		_, path, _ := strings.Cut(xmlComment().ReplaceAllString(settings, ""), "<localRepository>")
		path, _, _ = strings.Cut(path, "<")
		return strings.ReplaceAll(strings.TrimSpace(path), "${user.home}", c.UserHome)
	}
	return ""
}

var xmlComment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)<!--.*?-->`) })

// savedSetting returns a value from a file of lines such as "name=value".
func savedSetting(file, name string) (value string) {
	for line := range strings.Lines(smallFile(file)) {
		if key, rest, _ := strings.Cut(line, "="); strings.TrimSpace(key) == name {
			value = strings.TrimSpace(rest)
		}
	}
	return value
}
