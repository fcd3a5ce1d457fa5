package shell

import (
	"context"
	"errors"
	"os/exec"
)

var errUnsupported = errors.New("commands cannot be run on Windows; use WSL")

// A Supervisor cannot be started on Windows.
type Supervisor struct{}

// Start always fails.
func Start(*exec.Cmd, any) (*Supervisor, error) { return nil, errUnsupported }

// Serve always fails.
func Serve[Setup any](_, _ func(Setup) error) error { return errUnsupported }

// Run always fails.
func (*Supervisor) Run(context.Context, Command, any) (Exit, error) { return Exit{}, errUnsupported }

// Alive is always false.
func (*Supervisor) Alive() bool { return false }

// Close does nothing.
func (*Supervisor) Close() {}
