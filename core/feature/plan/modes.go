package plan

import (
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/sandbox"
)

// Name is plan mode's name in a list of the sandbox's modes, which is how
// people choose it.
const Name = "plan"

// Offered reports whether an agent has plan mode.
func Offered(a *core.Agent) bool {
	_, ok := core.Find[*Mode](a)
	return ok
}

// ModeName returns what to call a session's mode. Plan mode hides the sandbox's.
func ModeName(mode sandbox.Mode, planning bool) string {
	if planning {
		return Name
	}
	return string(mode)
}

// Enter puts an agent in the mode with a name from [ModeName]. It never passes
// through one that is wider than both the old and the new.
func Enter(a *core.Agent, name string) {
	if name != Name {
		a.SetMode(sandbox.Mode(name))
	}
	if m, ok := core.Find[*Mode](a); ok {
		m.Set(name == Name)
	}
}

// On reports whether an agent has plan mode, and is in it.
func On(a *core.Agent) bool {
	m, ok := core.Find[*Mode](a)
	return ok && m.Active()
}
