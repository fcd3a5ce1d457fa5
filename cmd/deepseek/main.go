// Command deepseek is a coding agent for DeepSeek's models.
package main

import (
	"os"

	"github.com/deepseek/deepseek/cmd/internal/cli"
)

func main() { os.Exit(cli.Main("deepseek")) }
