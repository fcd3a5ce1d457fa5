package tui

import "github.com/deepseek/deepseek/core"

// followSize has nothing to do, as Windows has no consoles.
func followSize(*core.Console) (stop func()) { return func() {} }
