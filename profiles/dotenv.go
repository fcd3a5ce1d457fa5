package profiles

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/dotenv"
	"github.com/deepseek/deepseek/core/base/text"
)

const dotenvName = ".env"

// readDotenv returns the variables in an optional .env file.
func readDotenv(path string) (map[string]string, error) {
	content, err := text.ReadRegular(path, maxFileSize) // It is often a Python environment.
	if err != nil && !absent(err) {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return maps.Collect(dotenv.Variables(content)), nil
}

// loadDotenv reads the home's .env, whose variables keys and !!js can use. One
// that would steer the program is refused, as it would not take effect.
func (p *Profile) loadDotenv() (err error) {
	if p.dotenv != nil {
		return nil
	}
	path := filepath.Join(p.home, dotenvName)
	if p.dotenv, err = readDotenv(path); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(p.dotenv)) {
		if steersProgram(strings.ToUpper(name)) {
			return fmt.Errorf("%s sets %s, which only the environment may; export it in your shell instead", path, name)
		}
	}
	return nil
}

func steersProgram(name string) bool {
	prefix, _, _ := strings.Cut(name, "_")
	return slices.Contains([]string{"DSH", "XDG", "LD", "DYLD", "SSL"}, prefix) || name == "PATH" || name == "HOME" ||
		strings.HasSuffix(name, "_PROXY") || prefix == "DEEPSEEK" && strings.HasSuffix(name, "_BASE_URL")
}

func (p *Profile) lookupEnv(name string) (string, bool) {
	if value, set := os.LookupEnv(name); set {
		return value, true
	}
	value, set := p.dotenv[name]
	return value, set
}
