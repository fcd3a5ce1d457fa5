// Package assets holds the text that is compiled into the program: bundles,
// prompts, tool descriptions, prices and the demo.
package assets

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed bundles demo prompts tools prices.yml
var files embed.FS

// Bundle returns the patch file of a built-in bundle, such as "base".
func Bundle(name string) (patch string, ok bool) {
	data, err := files.ReadFile("bundles/" + name + ".yml")
	return string(data), err == nil
}

// Prompt returns the prompt with the given name, which must exist.
func Prompt(name string) string { return mustRead("prompts/" + name + ".md") }

// Tool returns the description of the built-in tool with the given name.
func Tool(name string) string { return mustRead("tools/" + name + ".md") }

// Prices returns the table of models' prices, as YAML.
func Prices() string { return mustRead("prices.yml") }

// Tour returns the script that the demo plays, as YAML.
func Tour() string { return mustRead("demo/tour.yml") }

// DemoProject returns the files that the tour works on.
func DemoProject() (fs.FS, error) { return fs.Sub(files, "demo/project") }

func mustRead(path string) string {
	data, err := files.ReadFile(path)
	if err != nil {
		panic(err)
	}
	return strings.TrimSpace(string(data))
}
