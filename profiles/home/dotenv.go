package home

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/dotenv"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/profiles/config"
)

// readDotenv returns the variables in an optional .env file.
func readDotenv(path string) (map[string]string, error) {
	content, err := text.ReadRegular(path, config.MaxFileSize) // It is often a Python environment.
	if err != nil && !config.Absent(err) {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return maps.Collect(dotenv.Variables(content)), nil
}

// CheckDotenv returns an error if the home's .env cannot be used.
func (h *Home) CheckDotenv() error {
	_, err := h.dotenv()
	return err
}

// readOwnDotenv refuses a variable that would steer the program, as it would not take effect.
func (h *Home) readOwnDotenv() (map[string]string, error) {
	path := h.Path(DotenvName)
	variables, err := readDotenv(path)
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if SteersProgram(strings.ToUpper(name)) {
			return nil, fmt.Errorf("%s sets %s, which only the environment may; export it in your shell instead",
				path, name)
		}
	}
	return variables, err
}

// LookupEnv looks in the environment, and then in the home's .env.
func (h *Home) LookupEnv(name string) (string, bool) {
	if value, set := os.LookupEnv(name); set {
		return value, true
	}
	value, set := h.variables()[name]
	return value, set
}

func (h *Home) variables() map[string]string {
	variables, _ := h.dotenv() // CheckDotenv reports it.
	return variables
}

// SteersProgram reports whether a variable decides where the program looks or connects.
func SteersProgram(name string) bool {
	prefix, _, _ := strings.Cut(name, "_")
	return slices.Contains([]string{"DSH", "XDG", "LD", "DYLD", "SSL"}, prefix) || name == "PATH" || name == "HOME" ||
		strings.HasSuffix(name, "_PROXY") || prefix == "DEEPSEEK" && strings.HasSuffix(name, "_BASE_URL")
}
