package shell_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/deepseek/deepseek/core/sandbox/shell"
)

func TestConfinementIsRefused(t *testing.T) {
	if _, err := shell.Start(exec.Command(self(), "supervisor"), struct{ Confined bool }{true}); err == nil {
		t.Error("commands would have run unconfined")
	}
}

func TestBatchArgumentsStayText(t *testing.T) {
	script, err := os.CreateTemp("", "two words *.cmd")
	check(t, err)
	fmt.Fprintf(script, "@\"%s\" echo %%*\r\n", self())
	check(t, script.Close())
	t.Cleanup(func() { check(t, os.Remove(script.Name())) })

	var stderr bytes.Buffer
	args := []string{"a b", "x&y", `c:\dir\`}
	cmd, s := command(args...), supervisor(t)
	cmd.Path, cmd.Stderr = script.Name(), &stderr
	if <-background(t.Context(), t, s, cmd); stderr.String() != fmt.Sprintf("%q ", args) {
		t.Errorf("got %s", &stderr)
	}
	cmd.Args = append(cmd.Args, "%PATH%")
	if _, err := s.Run(t.Context(), cmd, struct{}{}); err == nil {
		t.Error("a variable would have been expanded")
	}
}
