package profiles

import (
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/deepseek/deepseek/profiles/config/jsexpr"
)

const jsTag = "!!js"

// evaluate replaces a !!js expression with its value.
func (d decoder) evaluate(v value) (value, error) {
	if v.Tag != jsTag {
		if !slices.Contains([]string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq", "!!timestamp"}, v.Tag) {
			return v, v.errorf("the tag %s is not supported; the only one is !!js", v.Tag)
		}
		return v, nil
	}
	result, err := d.run(v)
	if err != nil {
		return v, err
	}
	node := new(yaml.Node)
	if err := node.Encode(result); err != nil {
		return v, v.errorf("%w", err)
	}
	placeAt(node, v.Line)
	return value{node, v.file, v.key}, nil
}

func (d decoder) run(v value) (any, error) {
	if d.globals == nil {
		return nil, v.errorf("!!js is allowed only in a row's config and disabled")
	}
	globals := *d.globals
	globals.File = v.file
	result, err := jsexpr.Eval(v.Value, globals)
	if err != nil {
		return nil, v.errorf("in !!js, %w; write a plain value, or a form listed in docs/configuration.md", err)
	}
	return result, nil
}

func placeAt(node *yaml.Node, line int) {
	node.Line = line
	for _, child := range node.Content {
		placeAt(child, line)
	}
}

var executable = sync.OnceValue(func() string {
	path, _ := os.Executable() // An expression that needs it shows the gap.
	return path
})

func (p *Profile) decoder() decoder {
	return decoder{&jsexpr.Globals{
		Env: p.lookupEnv, Cwd: p.Dir, Home: p.home, ExecutablePath: executable(),
		Platform: strings.Replace(runtime.GOOS, "windows", "win32", 1),
	}}
}
