//go:build unix

package main

import (
	"os"
	"syscall"
)

const programFile = "deepseek"

// become puts the program in this one's place. It returns only if it cannot.
func become(program string, argv []string) error { return syscall.Exec(program, argv, os.Environ()) }
