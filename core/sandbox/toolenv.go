package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/deepseek/deepseek/core/base/text"
)

// The variables of those [toolchains] that need more than one naming a store.

// goSetting returns what the environment or "go env -w" has set.
func goSetting(name string) string {
	config, _ := os.UserConfigDir() // Without one there is no file.
	return cmp.Or(os.Getenv(name), savedSetting(filepath.Join(config, "go", "env"), name))
}

func (c *Config) goPath() string {
	first, _, _ := strings.Cut(goSetting("GOPATH"), string(os.PathListSeparator))
	return cmp.Or(first, filepath.Join(c.UserHome, "go"))
}

func goEnv(s *Scope, standIn string) []string {
	return []string{
		"GOMODCACHE=" + filepath.Join(standIn, goModules),
		"GOPATH=" + filepath.Join(standIn, "go"), // Go notes there what the checksum database has said.
		"GOBIN=" + cmp.Or(goSetting("GOBIN"), filepath.Join(s.config.goPath(), "bin")),
	}
}

func cargoEnv(s *Scope, standIn string) []string {
	return []string{
		"CARGO_HOME=" + filepath.Join(standIn, ".cargo"),
		"CARGO_INSTALL_ROOT=" + cmp.Or(os.Getenv("CARGO_INSTALL_ROOT"), s.config.usersOwn(".cargo/")),
	}
}

func mavenEnv(s *Scope, standIn string) []string {
	own, users := filepath.Join(standIn, mavenRepository), s.config.usersOwn(mavenRepository)
	if strings.Contains(own+users, " ") { // Maven splits its options at every space.
		return nil
	}
	// From Maven 3.9 on, what the first lacks is looked for in the tail.
	return []string{extended("MAVEN_OPTS", "-Dmaven.repo.local="+own+" -Dmaven.repo.local.tail="+users)}
}

func mavenWrapperEnv(_ *Scope, standIn string) []string {
	return []string{"MAVEN_USER_HOME=" + filepath.Join(standIn, ".m2")}
}

func gradleEnv(s *Scope, standIn string) []string {
	env := []string{"GRADLE_USER_HOME=" + filepath.Join(standIn, gradleHome)}
	if users := s.config.usersOwn(".gradle/caches"); isDir(filepath.Join(users, "modules-2")) {
		env = append(env, "GRADLE_RO_DEP_CACHE="+users)
	}
	return env
}

// gradleDaemonEnv gives Gradle its own list of daemons. The user's is hidden, as those run unconfined.
func gradleDaemonEnv(s *Scope, _ placedTool) []string {
	list := filepath.Join(s.cacheDirs().standIn, gradleHome, "daemon")
	return []string{extended("GRADLE_OPTS", text.ShellWord("-Dorg.gradle.daemon.registry.base="+list))}
}

// chromiumEnv gives Chromium a profile, as the user's is hidden.
func chromiumEnv(s *Scope, _ placedTool) []string {
	return []string{"CHROME_CONFIG_HOME=" + filepath.Join(s.cacheDirs().standIn, ".config")}
}

// npmEnv keeps npm from looking for a newer npm, which would have the user asked about its registry.
func npmEnv(*Scope, placedTool) []string { return []string{"npm_config_update_notifier=false"} }

func uvEnv(s *Scope, _ placedTool) []string {
	// uvx takes a lock there. An install still fails, as it cannot link its program for the user.
	env := []string{"UV_TOOL_DIR=" + filepath.Join(s.cacheDirs().standIn, "uv-tools")}
	if s.rung.mounts && os.Getenv("UV_LINK_MODE") == "" {
		env = append(env, "UV_LINK_MODE=copy") // It would warn that no hard link leads from one mount to another.
	}
	return env
}

// pnpmEnv names pnpm's store. Left to itself, it makes one in the workspace if it cannot link files from the user's.
// It refuses a node_modules that came from any other store, so one from the user's keeps that, even read-only.
func pnpmEnv(s *Scope, pnpm placedTool) []string {
	store := pnpm.users[0]
	if pnpm.layered {
		return []string{"pnpm_config_store_dir=" + store}
	}
	installed := smallFile(filepath.Join(cmp.Or(s.Roots...), "node_modules", ".modules.yaml"))
	if strings.Contains(installed, store) {
		// Before version 11 it reads only npm's variable, of which npm warns.
		return []string{"pnpm_config_store_dir=" + store, "npm_config_store_dir=" + store}
	}
	// A global install fails there, as that is not on the PATH.
	store = filepath.Join(s.cacheDirs().standIn, pnpmStore())
	return []string{"pnpm_config_store_dir=" + store, "PNPM_HOME=" + filepath.Dir(store)}
}
