//go:build unix && !linux

package e2e

import "github.com/deepseek/deepseek/core/sandbox"

var rungs = []sandbox.Rung{sandbox.Seatbelt}

func (w *world) limitTo(rung sandbox.Rung) {
	if rung != sandbox.Seatbelt {
		w.Skip("this system has one rung")
	}
}
