package profiles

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
)

const credentialsName = ".credentials.yaml"

// credentials finds API keys by the name of their variable.
type credentials struct {
	*Profile
	file  string   // empty in a profile that stores none
	names []string // that some route uses
	saved sync.Map // in this run, by name
}

// variables names those that hold a secret. Any row may add one, so it is not to be called while rows are built.
func (c *credentials) variables() []string { return c.names }

// source returns the lookup of the key for an endpoint. A key is searched for
// until one is found, and one that is saved later takes its place.
func (c *credentials) source(name, origin string) func() (string, error) {
	c.names = append(c.names, name)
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
func (c *credentials) search(name, origin string) (string, error) {
	if key := strings.TrimSpace(os.Getenv(name)); key != "" {
		return key, nil
	}
	stored, err := c.stored(name)
	if key := strings.TrimSpace(stored); key != "" || err != nil {
		return key, err
	}
	project, aside := c.fromProject(name, origin)
	if key := cmp.Or(strings.TrimSpace(project), strings.TrimSpace(c.dotenv[name])); key != "" {
		return key, nil
	}
	if origin == officialURL {
		aside = "; DeepSeek issues keys at https://platform.deepseek.com/api_keys" + aside
	}
	return "", fmt.Errorf("%w for %s: set %s in the environment or in %s%s",
		llm.ErrNoKey, origin, name, filepath.Join(c.home, dotenvName), aside)
}

// saver returns the function that stores a key, or nil if the profile stores none.
func (c *credentials) saver(name string) func(key string) (string, error) {
	if c.file == "" {
		return nil
	}
	return func(key string) (string, error) {
		if os.Getenv(name) != "" {
			return "", fmt.Errorf("the key was not saved, as %s in the environment would override it; change or unset that", name)
		}
		if _, err := c.stored(name); err != nil {
			return "", err
		}
		err := save(c.file, "version: 1\n", key, "refs", name)
		if err == nil {
			c.saved.Store(name, key)
		}
		return c.file, err
	}
}

func (c *credentials) stored(name string) (key string, err error) {
	info, err := os.Stat(c.file)
	if err != nil {
		return "", nil //nolint:nilerr // The file is optional.
	}
	if info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
		return "", fmt.Errorf("other users can read or change %[1]s, so it is not used; run: chmod 600 %[1]s", c.file)
	}
	file, err := readMapping(c.file)
	if err == nil {
		err = decoder{}.decode(file.member("refs").member(name), &key)
	}
	return key, err
}

// fromProject takes the key, and nothing else, from the working directory's
// .env. A key that the file pairs with another endpoint is not for ours.
func (c *credentials) fromProject(name, origin string) (key, aside string) {
	path := filepath.Join(c.Dir, dotenvName)
	variables, err := readDotenv(path)
	if err != nil { // That is the project's own business, unless the key is nowhere else.
		return "", fmt.Sprintf(" (%v)", err)
	}
	if base := variables[baseURLEnv]; base != "" && variables[name] != "" {
		if endpoint, err := llm.NewEndpoint(base); err != nil || endpoint.Origin() != origin {
			return "", fmt.Sprintf(". The key in %s is for another endpoint, which a project cannot choose; export %s to use it", path, baseURLEnv)
		}
	}
	return variables[name], ""
}

// own returns the lookup of all, which reads once, with any key saved since.
func (c *credentials) own() func() []string {
	read := sync.OnceValue(c.all)
	return func() []string {
		keys := slices.Clone(read())
		for _, key := range c.saved.Range {
			keys = append(keys, fmt.Sprint(key))
		}
		return keys
	}
}

// all returns the keys that are the user's own, so that the sandbox can hide
// them. A project's counts only where it is the one in use.
func (c *credentials) all() []string {
	const minLength = 16 // Shorter ones are placeholders, and match by chance.
	var keys []string
	for _, name := range c.names {
		stored, _ := c.stored(name)
		inUse := cmp.Or(strings.TrimSpace(os.Getenv(name)), stored)
		if inUse == "" {
			project, _ := readDotenv(filepath.Join(c.Dir, dotenvName))
			inUse = project[name]
		}
		keys = append(keys, inUse, stored, c.dotenv[name])
	}
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return len(key) < minLength })
}

// KeySource names the place that a key in use came from.
func (p *Profile) KeySource(key string) string {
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
	for _, path := range []string{filepath.Join(p.home, credentialsName), filepath.Join(p.Dir, dotenvName), filepath.Join(p.home, dotenvName)} {
		if content, _ := text.ReadRegular(path, maxFileSize); strings.Contains(content, key) {
			return path
		}
	}
	return "the configuration"
}
