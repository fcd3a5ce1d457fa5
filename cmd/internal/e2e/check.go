//go:build unix

package e2e

import (
	"errors"
	"os/exec"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"
)

// Check ends the test if there is any error.
func (w *World) Check(errs ...error) {
	w.Helper()
	if err := errors.Join(errs...); err != nil {
		w.Fatal(err)
	}
}

// Equal fails the test, with the difference, unless the values are deeply equal.
func (w *World) Equal(got, want any) {
	w.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		w.Errorf("(-want +got):\n%.4000s", diff)
	}
}

// Has fails the test unless got holds every part.
func (w *World) Has(got string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			w.Errorf("%q is missing from:\n%.4000s", part, got)
		}
	}
}

// Lacks fails the test if got holds any part.
func (w *World) Lacks(got string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if strings.Contains(got, part) {
			w.Errorf("%q should not be in:\n%.4000s", part, got)
		}
	}
}

// Eventually waits until a condition holds. It ends the test, naming what it waited for, after
// [Patience].
func (w *World) Eventually(what string, holds func() bool) {
	w.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Needs skips the test on a machine that lacks a program.
func (w *World) Needs(program string) {
	if _, err := exec.LookPath(program); err != nil {
		w.Skip(err)
	}
}
