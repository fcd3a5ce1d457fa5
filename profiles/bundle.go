package profiles

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/deepseek/deepseek/assets"
	"github.com/deepseek/deepseek/profiles/config"
	"github.com/deepseek/deepseek/profiles/rows"
)

// BuiltIn reports whether a bundle is part of the program.
func BuiltIn(bundle string) bool {
	_, ok := builtIn(bundle)
	return ok
}

func builtIn(bundle string) (patch string, ok bool) {
	short, ok := strings.CutPrefix(bundle, rows.Prefix)
	if !ok {
		return "", false
	}
	return assets.Bundle(short)
}

// experimental reports whether a bundle is one of the optional ones that come with Harness, in JavaScript.
func experimental(bundle string) bool { return strings.HasPrefix(bundle, rows.Prefix+"experimental-") }

// A Package is a bundle in a folder.
type Package struct {
	Name, Version string
	Patch         string // the path of its layer
	Dependencies  map[string]string
}

// ReadPackage reads a bundle's package.json. Its errors do not repeat the folder.
func ReadPackage(dir string) (Package, error) {
	var stored struct {
		Name         string            `json:"name"`
		Version      string            `json:"version"`
		Dependencies map[string]string `json:"dependencies"`
		DSH          struct {
			Bundle struct {
				Patch string `json:"patch"`
			} `json:"bundle"`
		} `json:"dsh"`
	}
	switch err := readJSON(filepath.Join(dir, manifestName), &stored); {
	case config.Absent(err):
		return Package{}, fmt.Errorf("there is no %s", manifestName)
	case err != nil:
		return Package{}, fmt.Errorf("%s cannot be read: %w", manifestName, err)
	case !filepath.IsLocal(stored.DSH.Bundle.Patch):
		return Package{}, fmt.Errorf(`%s names no patch inside the package, as "dsh": {"bundle": {"patch": "./%s"}} does`, manifestName, patchName)
	}
	return Package{stored.Name, stored.Version, filepath.Join(dir, stored.DSH.Bundle.Patch), stored.Dependencies}, nil
}
