package profiles

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/text"
)

// Homes returns this program's home and the user's, even if no profile can be loaded.
func Homes() (own, user string, err error) {
	var p Profile
	err = p.findHome()
	return p.home, p.userHome, err
}

// PatchFiles returns the paths of the patches that were read.
func (p *Profile) PatchFiles() []string { return p.files }

// KeySource names the place that a key in use came from.
func (p *Profile) KeySource(key string) string {
	var variables []string
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); strings.TrimSpace(value) == key {
			variables = append(variables, name)
		}
	}
	if slices.Sort(variables); len(variables) > 0 {
		return "the environment (" + strings.Join(variables, ", ") + ")"
	}
	for _, path := range []string{filepath.Join(p.home, credentialsName), filepath.Join(p.Dir, dotenvName), filepath.Join(p.home, dotenvName)} {
		if content, _ := text.ReadRegular(path, maxFileSize); strings.Contains(content, key) {
			return path
		}
	}
	return "the configuration"
}
