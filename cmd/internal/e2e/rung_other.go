//go:build unix && !linux

package e2e

import "github.com/deepseek/deepseek/core/sandbox"

// Rungs are the ways in which this system can confine, strongest first.
var Rungs = []sandbox.Rung{sandbox.Seatbelt}

// LimitTo skips the test unless it is for the one rung that this system has.
func (w *World) LimitTo(rung sandbox.Rung) {
	if rung != sandbox.Seatbelt {
		w.Skip("this system has one rung")
	}
}
