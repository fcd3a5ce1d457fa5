package sandbox

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// homePaths are paths below the user's home, separated by bars: those of every
// system, and those of one.
type homePaths struct{ all, darwin, windows string }

var (
	credentialStores = homePaths{
		all: ".ssh|.gnupg|.aws|.azure|.kube|.docker|.netrc|.git-credentials|.pypirc|.pgpass|.vault-token|.password-store|" +
			".cargo/credentials.toml|.terraform.d/credentials.tfrc.json|.config/gh|.config/gcloud|.config/git/credentials|.local/share/keyrings|" +
			".cargo/credentials|.gem/credentials|.my.cnf|.s3cfg|.config/glab-cli|.config/rclone|.config/containers/auth.json|" +
			".claude/.credentials.json|.codex/auth.json|.mozilla|.config/google-chrome|.config/chromium",
		darwin: "Library/Keychains|Library/Cookies|Library/Application Support/Google/Chrome|Library/Application Support/Firefox",
		windows: "_netrc|AppData/Roaming/GitHub CLI|AppData/Roaming/gcloud|AppData/Roaming/gnupg|AppData/Roaming/postgresql/pgpass.conf|" +
			"AppData/Roaming/terraform.d/credentials.tfrc.json|AppData/Roaming/Microsoft/Credentials|AppData/Roaming/Microsoft/Protect|" +
			"AppData/Local/Microsoft/Credentials|AppData/Local/Microsoft/Vault",
	}
	// What runs outside the sandbox later, and where people export keys.
	startupFiles = homePaths{
		all: ".profile|.bashrc|.bash_profile|.bash_login|.bash_aliases|.bash_logout|.zshenv|.zprofile|.zshrc|.zlogin|" +
			".config/fish/config.fish|.config/fish/fish_variables|.gitconfig|.bash_history|.zsh_history|.local/share/fish/fish_history",
		windows: "Documents/PowerShell/Microsoft.PowerShell_profile.ps1|Documents/PowerShell/profile.ps1|" +
			"Documents/WindowsPowerShell/Microsoft.PowerShell_profile.ps1|Documents/WindowsPowerShell/profile.ps1|" +
			"AppData/Roaming/Microsoft/Windows/PowerShell/PSReadLine/ConsoleHost_history.txt",
	}
	startupDirs = homePaths{
		all:     ".config/git|.config/fish|.config/systemd|.config/autostart|.local/bin",
		darwin:  "Library/LaunchAgents",
		windows: "Documents/PowerShell|Documents/WindowsPowerShell|AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup",
	}
)

// dotenvFiles are where projects keep keys.
const dotenvFiles = ".env .envrc .env.local .env.development .env.development.local .env.production .env.test"

func (p homePaths) on(goos string) []string {
	return strings.FieldsFunc(p.all+"|"+map[string]string{"darwin": p.darwin, "windows": p.windows}[goos], func(r rune) bool { return r == '|' })
}

// inUserHome returns the paths, and also where a variable has moved any of them to.
func (c *Config) inUserHome(lists ...homePaths) (paths []string) {
	movable := [][2]string{
		{".config/", "XDG_CONFIG_HOME"},
		{".local/share/", "XDG_DATA_HOME"},
		{".cargo/", "CARGO_HOME"},
		{".gnupg", "GNUPGHOME"},
		{"AppData/Roaming/", "APPDATA"},
		{"AppData/Local/", "LOCALAPPDATA"},
	}
	for _, list := range lists {
		for _, name := range list.on(runtime.GOOS) {
			paths = append(paths, filepath.Join(c.UserHome, name))
			for _, m := range movable {
				if rest, ok := strings.CutPrefix(name, m[0]); ok && os.Getenv(m[1]) != "" {
					paths = append(paths, filepath.Join(os.Getenv(m[1]), rest))
				}
			}
		}
	}
	return paths
}
