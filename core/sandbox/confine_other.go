//go:build !linux

package sandbox

import (
	"errors"
	"os"
	"os/exec"

	"github.com/deepseek/deepseek/core/shell"
)

var errNoBackend = errors.New("the sandbox needs Linux")

func executable() (string, error) { return os.Executable() }

func startConfined(*exec.Cmd, confinement) (*shell.Supervisor, error) { return nil, errNoBackend }

func (confinement) apply() error { return errNoBackend }

func renew(rules) error { return nil }
