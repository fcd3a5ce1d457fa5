// Package home is the program's own directory, $DSH_HOME: where it lies, and
// the variables and API keys that are kept in it.
package home

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/profiles/config"
	"github.com/deepseek/deepseek/profiles/config/jsexpr"
)

// The names of files in the home.
const (
	CredentialsName = ".credentials.yaml"
	DotenvName      = ".env"
)

// A Home is safe for concurrent use.
type Home struct {
	Dir  string
	User string // the user's own home directory; empty if there is none

	dotenv func() (map[string]string, error)
}

// Find returns the home, which need not exist. It reads no file.
func Find() (*Home, error) {
	user, _ := os.UserHomeDir() // It matters only without DSH_HOME.
	dir := cmp.Or(strings.TrimSpace(os.Getenv("DSH_HOME")), "~/.dsh")
	if user == "" && strings.HasPrefix(dir, "~") {
		return nil, errors.New("there is no home directory to keep settings in; set HOME or DSH_HOME")
	}
	dir, err := filepath.Abs(fspath.ExpandHome(dir, user))
	if err != nil {
		return nil, err
	}
	return At(dir, user), nil
}

// At returns the home in a directory, for a user with that home directory.
func At(dir, user string) *Home {
	h := &Home{Dir: dir, User: user}
	h.dotenv = sync.OnceValues(h.readOwnDotenv)
	return h
}

// Path returns that of a file in the home.
func (h *Home) Path(name string) string { return filepath.Join(h.Dir, name) }

var executable = sync.OnceValue(func() string {
	path, _ := os.Executable() // An expression that needs it shows the gap.
	return path
})

// Decoder returns one that evaluates !!js for work in dir.
func (h *Home) Decoder(dir string) config.Decoder {
	return config.Decoder{Globals: &jsexpr.Globals{
		Env: h.LookupEnv, Cwd: dir, Home: h.Dir, ExecutablePath: executable(),
		Platform: strings.Replace(runtime.GOOS, "windows", "win32", 1),
	}}
}
