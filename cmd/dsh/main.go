// Command dsh is a coding agent for DeepSeek's models. It is deepseek under
// the name that DeepSeek Harness uses.
package main

import (
	"os"

	"github.com/deepseek/deepseek/cmd/internal/cli"
)

func main() { os.Exit(cli.Main("dsh")) }
