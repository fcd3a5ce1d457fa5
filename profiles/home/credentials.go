package home

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/profiles/config"
)

// The official API, and the variable that names another.
const (
	OfficialURL = "https://api.deepseek.com"
	BaseURLEnv  = "DEEPSEEK_BASE_URL"
)

// Credentials find API keys by the name of their variable.
type Credentials struct {
	Home    *Home
	Project string // the directory whose .env may hold a key
	File    string // empty in a profile that stores none

	names []string // that hold a secret
	saved sync.Map // in this run, by name
}

// Note adds a variable to those that hold a secret.
func (c *Credentials) Note(name string) { c.names = append(c.names, name) }

// Variables names those that hold a secret. Any row may add one, so it is not to be called while rows are built.
func (c *Credentials) Variables() []string { return c.names }

// Source returns the lookup of the key for an endpoint. A key is searched for
// until one is found, and one that is saved later takes its place.
func (c *Credentials) Source(name, origin string) func() (string, error) {
	c.Note(name)
	var found atomic.Pointer[string]
	return func() (string, error) {
		if saved, ok := c.saved.Load(name); ok {
			return fmt.Sprint(saved), nil
		}
		if key := found.Load(); key != nil {
			return *key, nil
		}
		key, err := c.search(name, origin)
		if err != nil {
			return "", err
		}
		found.Store(&key)
		return key, nil
	}
}

// search tries the environment, the credentials file, the project's .env, and then the home's.
func (c *Credentials) search(name, origin string) (string, error) {
	if key := strings.TrimSpace(os.Getenv(name)); key != "" {
		return key, nil
	}
	stored, err := c.stored(name)
	if key := strings.TrimSpace(stored); key != "" || err != nil {
		return key, err
	}
	project, aside := c.fromProject(name, origin)
	if key := cmp.Or(strings.TrimSpace(project), strings.TrimSpace(c.Home.variables()[name])); key != "" {
		return key, nil
	}
	if origin == OfficialURL {
		aside = "; DeepSeek issues keys at https://platform.deepseek.com/api_keys" + aside
	}
	return "", fmt.Errorf("%w for %s: set %s in the environment or in %s%s",
		llm.ErrNoKey, origin, name, c.Home.Path(DotenvName), aside)
}

// Saver returns the function that stores a key, or nil if the profile stores none.
func (c *Credentials) Saver(name string) func(key string) (string, error) {
	if c.File == "" {
		return nil
	}
	return func(key string) (string, error) {
		if os.Getenv(name) != "" {
			return "", fmt.Errorf("the key was not saved, as %s in the environment would override it; change or unset that", name)
		}
		if _, err := c.stored(name); err != nil {
			return "", err
		}
		err := config.Save(c.File, "version: 1\n", key, "refs", name)
		if err == nil {
			c.saved.Store(name, key)
		}
		return c.File, err
	}
}

func (c *Credentials) stored(name string) (key string, err error) {
	info, err := os.Stat(c.File)
	if err != nil {
		return "", nil //nolint:nilerr // The file is optional.
	}
	if info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
		return "", fmt.Errorf("other users can read or change %[1]s, so it is not used; run: chmod 600 %[1]s", c.File)
	}
	file, err := config.ReadMapping(c.File)
	if err == nil {
		err = config.Decode(file.Member("refs").Member(name), &key)
	}
	return key, err
}

// fromProject takes the key, and nothing else, from the working directory's
// .env. A key that the file pairs with another endpoint is not for ours.
func (c *Credentials) fromProject(name, origin string) (key, aside string) {
	path := filepath.Join(c.Project, DotenvName)
	variables, err := readDotenv(path)
	if err != nil { // That is the project's own business, unless the key is nowhere else.
		return "", fmt.Sprintf(" (%v)", err)
	}
	if base := variables[BaseURLEnv]; base != "" && variables[name] != "" {
		if endpoint, err := llm.NewEndpoint(base); err != nil || endpoint.Origin() != origin {
			return "", fmt.Sprintf(". The key in %s is for another endpoint, which a project cannot choose; "+
				"export %s to use it", path, BaseURLEnv)
		}
	}
	return variables[name], ""
}

// Own returns the lookup of all, which reads once, with any key saved since.
func (c *Credentials) Own() func() []string {
	read := sync.OnceValue(func() []string { return c.all(c.names) })
	return func() []string {
		keys := slices.Clone(read())
		for _, key := range c.saved.Range {
			keys = append(keys, fmt.Sprint(key))
		}
		return keys
	}
}

// Holders returns a test of whether a variable is one of those noted so far, or holds the same key by another name.
func (c *Credentials) Holders() func(variable string) bool {
	names := slices.Clone(c.names)
	keys := sync.OnceValue(func() []string { return c.all(names) })
	return func(variable string) bool {
		value, _ := c.Home.LookupEnv(variable)
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, variable) }) ||
			slices.ContainsFunc(keys(), func(key string) bool { return strings.Contains(value, key) })
	}
}

// all returns the keys that are the user's own, so that the sandbox can hide
// them. A project's counts only where it is the one in use.
func (c *Credentials) all(names []string) []string {
	const minLength = 16 // Shorter ones are placeholders, and match by chance.
	var keys []string
	for _, name := range names {
		stored, _ := c.stored(name)
		inUse := cmp.Or(strings.TrimSpace(os.Getenv(name)), stored)
		if inUse == "" {
			project, _ := readDotenv(filepath.Join(c.Project, DotenvName))
			inUse = project[name]
		}
		keys = append(keys, inUse, stored, c.Home.variables()[name])
	}
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return len(key) < minLength })
}

// KeySource names the place that a key in use came from.
func (h *Home) KeySource(key, project string) string {
	var variables []string
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); strings.TrimSpace(value) == key {
			variables = append(variables, name)
		}
	}
	slices.Sort(variables)
	if len(variables) > 0 {
		return "the environment (" + strings.Join(variables, ", ") + ")"
	}
	for _, path := range []string{h.Path(CredentialsName), filepath.Join(project, DotenvName), h.Path(DotenvName)} {
		if content, _ := text.ReadRegular(path, config.MaxFileSize); strings.Contains(content, key) {
			return path
		}
	}
	return "the configuration"
}
