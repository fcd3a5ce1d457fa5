package sandbox

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// homePaths are paths below the user's home: those of every system, and those of one.
type homePaths struct{ all, linux, darwin, windows []string }

// credentialStores are always hidden.
var credentialStores = homePaths{
	all: []string{
		".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".oci", ".password-store", ".vault-token",
		".netrc", ".git-credentials", ".pgpass", ".my.cnf", ".s3cfg", ".boto", ".databrickscfg",
		".config/gh", ".config/hub", ".config/glab-cli", ".config/git/credentials", ".config/github-copilot",
		".config/gcloud", ".config/doctl", ".config/rclone", ".config/op", ".config/sops",
		".config/containers/auth.json", ".config/helm/registry/config.json", ".local/share/keyrings",
		".terraform.d/credentials.tfrc.json", ".pulumi/credentials.json", ".fly/config.yml",
		".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".local/share/gem/credentials",
		".pypirc", ".config/pypoetry/auth.toml", ".local/share/uv/credentials", ".kaggle",
		".gradle/daemon", // Its tokens would hand a build to a daemon that is not confined.
		".m2/settings-security.xml", ".ivy2/.credentials", ".sbt/.credentials",
		".composer/auth.json", ".config/composer/auth.json",
		".cache/huggingface/token", ".cache/huggingface/stored_tokens", ".huggingface/token",
		".claude.json", ".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json",
		".local/share/opencode/auth.json", ".sentryclirc",
	},
	darwin: []string{"Library/Keychains", "Library/Application Support/pypoetry/auth.toml"},
	windows: []string{
		"_netrc", "AppData/Roaming/GitHub CLI", "AppData/Roaming/gcloud", "AppData/Roaming/gnupg",
		"AppData/Roaming/postgresql/pgpass.conf", "AppData/Roaming/terraform.d/credentials.tfrc.json",
		"AppData/Roaming/Microsoft/Credentials", "AppData/Roaming/Microsoft/Protect",
		"AppData/Local/Microsoft/Credentials", "AppData/Local/Microsoft/Vault",
	},
}

// browserProfiles hold cookies and saved passwords, and are always hidden.
var browserProfiles = homePaths{
	all: []string{".mozilla", ".config/google-chrome", ".config/chromium"},
	linux: []string{
		".config/google-chrome-beta", ".config/google-chrome-unstable", ".config/BraveSoftware",
		".config/microsoft-edge", ".config/microsoft-edge-beta", ".config/microsoft-edge-dev",
		".config/vivaldi", ".config/opera", ".config/mozilla", ".librewolf", ".waterfox", ".zen", ".thunderbird",
		"snap/firefox", "snap/chromium", "snap/brave", "snap/vivaldi", "snap/opera", "snap/thunderbird",
		".var/app/org.mozilla.firefox", ".var/app/org.mozilla.Thunderbird", ".var/app/io.gitlab.librewolf-community",
		".var/app/app.zen_browser.zen", ".var/app/com.google.Chrome", ".var/app/org.chromium.Chromium",
		".var/app/io.github.ungoogled_software.ungoogled_chromium", ".var/app/com.brave.Browser",
		".var/app/com.microsoft.Edge", ".var/app/com.vivaldi.Vivaldi", ".var/app/com.opera.Opera",
	},
	darwin: []string{
		"Library/Cookies", "Library/Safari", "Library/Containers/com.apple.Safari", "Library/Thunderbird",
		"Library/Application Support/Google/Chrome", "Library/Application Support/Chromium",
		"Library/Application Support/BraveSoftware", "Library/Application Support/Microsoft Edge",
		"Library/Application Support/Vivaldi", "Library/Application Support/com.operasoftware.Opera",
		"Library/Application Support/Arc", "Library/Application Support/Firefox",
	},
	windows: []string{
		"AppData/Local/Google/Chrome/User Data", "AppData/Local/Chromium/User Data", "AppData/Local/BraveSoftware",
		"AppData/Local/Microsoft/Edge/User Data", "AppData/Local/Vivaldi/User Data", "AppData/Roaming/Opera Software",
		"AppData/Roaming/Mozilla", "AppData/Roaming/Thunderbird",
	},
}

// buildSettings name a build tool's mirrors and options, and sometimes hold its passwords too.
var buildSettings = homePaths{
	all: []string{
		".npmrc", ".yarnrc", ".yarnrc.yml", ".config/pnpm/rc", ".bunfig.toml",
		".m2/settings.xml", ".gradle/gradle.properties", ".bundle/config", ".nuget/NuGet/NuGet.Config",
		".pip/pip.conf", ".config/pip/pip.conf", ".config/uv/uv.toml", ".condarc",
	},
	darwin:  []string{"Library/Application Support/pip/pip.conf", "Library/Preferences/pnpm/rc"},
	windows: []string{"pip/pip.ini", "AppData/Roaming/pip/pip.ini", "AppData/Roaming/NuGet/NuGet.Config"},
}

// shellFiles run outside the sandbox later, and are where people export keys.
var shellFiles = homePaths{
	all: []string{
		".profile", ".bashrc", ".bash_profile", ".bash_login", ".bash_aliases", ".bash_logout",
		".zshenv", ".zprofile", ".zshrc", ".zlogin", ".zlogout", ".kshrc", ".cshrc", ".tcshrc", ".login",
		".config/fish/config.fish", ".config/fish/fish_variables", ".gitconfig",
	},
	windows: []string{
		"Documents/PowerShell/Microsoft.PowerShell_profile.ps1", "Documents/PowerShell/profile.ps1",
		"Documents/WindowsPowerShell/Microsoft.PowerShell_profile.ps1", "Documents/WindowsPowerShell/profile.ps1",
	},
}

// histories hold the passwords and tokens that were typed, in any form, and are always hidden.
var histories = homePaths{
	all:     []string{".bash_history", ".zsh_history", ".local/share/fish/fish_history"},
	windows: []string{"AppData/Roaming/Microsoft/Windows/PowerShell/PSReadLine/ConsoleHost_history.txt"},
}

// startupDirs hold what a login or a shell runs without being asked.
var startupDirs = homePaths{
	all:    []string{".config/git", ".config/fish", ".config/systemd", ".config/autostart", ".local/bin"},
	darwin: []string{"Library/LaunchAgents"},
	windows: []string{
		"Documents/PowerShell", "Documents/WindowsPowerShell",
		"AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup",
	},
}

// otherStartup is run unasked too, but people also start a session in order to
// work on it. So it is protected only where a root takes in the whole home.
var otherStartup = homePaths{
	all: []string{
		".bashrc.d", ".bash_completion", ".inputrc", ".oh-my-zsh", ".config/nushell", ".config/powershell",
		".config/direnv", "bin", ".tmux.conf", ".config/tmux", ".screenrc", ".gdbinit",
		".vimrc", ".vim", ".config/nvim", ".emacs", ".emacs.d",
		".cargo/bin", ".cargo/env", ".cargo/config.toml", ".gradle/init.gradle", ".gradle/init.d", ".mavenrc",
	},
	linux: []string{
		".pam_environment", ".xprofile", ".xinitrc", ".xsession", ".xsessionrc",
		".config/environment.d", ".local/share/systemd",
	},
}

// movable lists the variables that move something out of the home. Each takes
// the place of path, in the names that begin with it and then with only.
var movable = []struct{ variable, path, only string }{
	{"XDG_CONFIG_HOME", ".config/", ""},
	{"XDG_DATA_HOME", ".local/share/", ""},
	{"XDG_CACHE_HOME", ".cache/", ""},
	{"ZDOTDIR", "", ".z"},
	{"GIT_CONFIG_GLOBAL", ".gitconfig", ""},
	{"GNUPGHOME", ".gnupg", ""},
	{"DOCKER_CONFIG", ".docker", ""},
	{"CARGO_HOME", ".cargo/", ""},
	{"PNPM_HOME", ".local/share/pnpm/", ""},
	{"BUN_INSTALL", ".bun/", ""},
	{"GRADLE_USER_HOME", ".gradle/", ""},
	{"NPM_CONFIG_USERCONFIG", ".npmrc", ""},
	{"PIP_CONFIG_FILE", ".pip/pip.conf", ""},
	{"HF_HOME", ".cache/huggingface/", ""},
	{"HF_TOKEN_PATH", ".cache/huggingface/token", ""},
	{"APPDATA", "AppData/Roaming/", ""},
	{"LOCALAPPDATA", "AppData/Local/", ""},
}

// dotenvFiles are where projects keep keys.
const dotenvFiles = ".env .envrc .env.local .env.development .env.development.local .env.production .env.test"

func (p homePaths) on(goos string) []string {
	return slices.Concat(p.all, map[string][]string{"linux": p.linux, "darwin": p.darwin, "windows": p.windows}[goos])
}

// inUserHome returns the paths, and also where a variable has moved any of them to.
func (c *Config) inUserHome(lists ...homePaths) (paths []string) {
	var names []string
	for _, list := range lists {
		names = append(names, list.on(runtime.GOOS)...)
	}
	for _, name := range names {
		paths = append(paths, filepath.Join(c.UserHome, name))
	}
	for _, m := range movable {
		to := os.Getenv(m.variable)
		for _, name := range names {
			if to != "" && strings.HasPrefix(name, m.path+m.only) {
				paths = append(paths, filepath.Join(to, name[len(m.path):]))
			}
		}
	}
	return paths
}

// ShellFiles returns where the user's shells may have their start-up files.
func (c *Config) ShellFiles() []string {
	paths := c.inUserHome(shellFiles)
	for _, pattern := range c.inUserHome(homePaths{all: []string{".config/fish/conf.d/*", ".oh-my-zsh/custom/*.zsh"}}) {
		matches, _ := filepath.Glob(pattern) // A home whose name is no pattern has none.
		paths = append(paths, matches...)
	}
	return paths
}
