package sandbox_test

import (
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/sandbox"
)

func TestNoRungFailsClosed(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.LimitTo(sandbox.Unconfined)
	w.Has(w.Calls(bash("touch ran"))[0], "Error: commands cannot be confined here", "namespaces: ", "bubblewrap: ", "landlock: ")
	w.Equal(w.Exists("ran"), false)
	w.Equal(w.Doctor(1)["sandbox"].Status, "fail")
}
