package tui

import (
	"context"
	"os"

	_ "charm.land/bubbles/v2/textarea"
	_ "charm.land/bubbletea/v2"
	_ "charm.land/glamour/v2"
	"github.com/deepseek/deepseek/core"
)

type Options struct {
	Agent                  core.Options
	Task, Program, Version string
	Stdin, Stdout          *os.File
}

func Run(context.Context, *core.Engine, Options) error { return nil }
