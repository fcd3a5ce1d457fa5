package main

import (
	"bytes"
	"embed"
	"encoding/json"
	"io/fs"
	"strings"
)

// npmName is the launcher's, and launch.js finds the program by it.
const npmName = "@deepseek/deepseek"

//go:embed npm/*.js npm/*.ts
var npmSources embed.FS

// A manifest is a package.json.
type manifest map[string]any

func (p platform) npmName() string { return npmName + "-" + p.npmOS + "-" + p.npmCPU }

// npmLauncher has the commands. Of its optional dependencies, npm installs the one that fits the machine.
func npmLauncher(v version) archive {
	holders := map[string]string{}
	for _, p := range platforms {
		holders[p.npmName()] = v.npm
	}
	sources, _ := fs.Sub(npmSources, "npm") // They are embedded, so they can be read.
	files, _ := readFiles(sources, ".")
	for i, f := range files {
		if bytes.HasPrefix(f.content, []byte("#!")) {
			files[i].mode = 0o755
		}
	}
	return npmPackage(npmName, v, files, manifest{
		"description":          summary,
		"type":                 "commonjs",
		"main":                 "index.js",
		"types":                "index.d.ts",
		"bin":                  map[string]string{"deepseek": "deepseek.js", "dsh": "dsh.js"},
		"engines":              map[string]string{"node": ">=18"},
		"optionalDependencies": holders,
	})
}

// npmProgram holds the program for one platform.
func npmProgram(v version, p platform, built programs) archive {
	return npmPackage(p.npmName(), v, []file{built.deepseek}, manifest{
		"description":     "The program that " + npmName + " runs on " + p.String(),
		"os":              []string{p.npmOS},
		"cpu":             []string{p.npmCPU},
		"preferUnplugged": true, // Yarn would otherwise leave it in a zip, where it cannot run.
	})
}

// npmPackage is named as npm pack would name it.
func npmPackage(name string, v version, files []file, m manifest) archive {
	m["name"] = name
	m["version"] = v.npm
	var content strings.Builder
	encoder := json.NewEncoder(&content)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(m) // It holds only texts and a boolean.
	files = append([]file{textFile("package.json", content.String())}, files...)
	flat := strings.NewReplacer("@", "", "/", "-").Replace(name)
	return archive{flat + "-" + v.npm + ".tgz", inFolder("package", files...)}
}
