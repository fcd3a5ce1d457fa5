// Command alias is the dsh of a wheel, which can hold no links. It runs the
// deepseek beside it under that name, and saves holding the program twice.
package main

import (
	"fmt"
	"os"
	"path/filepath"
)

func main() {
	program, err := sibling()
	if err == nil {
		err = become(program, append([]string{"dsh"}, os.Args[1:]...))
	}
	fmt.Fprintf(os.Stderr, "dsh: cannot run the deepseek beside it: %v; install the wheel again\n", err)
	os.Exit(1)
}

func sibling() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	self, err = filepath.EvalSymlinks(self) // pipx and uv put links on the PATH.
	return filepath.Join(filepath.Dir(self), programFile), err
}
