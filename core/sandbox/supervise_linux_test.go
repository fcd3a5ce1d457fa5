package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	ServeIfHelper()
	os.Exit(m.Run())
}

func TestRulesThatFailBuyNoWeakerRung(t *testing.T) {
	box := New(Config{UserHome: t.TempDir()})
	defer box.Close()
	if enforced, _ := box.Scope(Policy{Mode: ReadOnly, Network: true}).Enforcement(); enforced.Rung != Namespaces {
		t.Skip("there are no user namespaces")
	}
	rungs := ladder()
	rungs[0].wrap = func(cmd *exec.Cmd, c *confinement) error {
		if len(c.Rules) > 0 {
			return errors.New("a path cannot be mounted")
		}
		return inNamespaces(cmd, c)
	}
	if err := box.Scope(Policy{Mode: ReadOnly}).climb(rungs); err == nil || !strings.Contains(err.Error(), "cannot be mounted") {
		t.Errorf("got %v, want the first rung's error", err)
	}
}
