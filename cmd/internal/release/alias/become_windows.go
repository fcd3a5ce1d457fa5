package main

import (
	"os"
	"os/signal"
)

const programFile = "deepseek.exe"

// become runs the program, and exits with its status. It returns only if it cannot.
func become(program string, argv []string) error {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // The console tells the program too, and that decides.
	process, err := os.StartProcess(program, argv, &os.ProcAttr{Files: []*os.File{os.Stdin, os.Stdout, os.Stderr}})
	if err != nil {
		return err
	}
	state, err := process.Wait()
	if err == nil {
		os.Exit(state.ExitCode())
	}
	return err
}
