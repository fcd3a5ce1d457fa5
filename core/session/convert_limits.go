package session

import (
	"fmt"
	"slices"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/event"
)

// The modes and presets that matter here, as a log spells them.
const (
	readOnly       = "read-only"
	workspaceWrite = "workspace-write"
	fullAccess     = "danger-full-access"
	// reviewed is the preset in which a model of Harness's vets each call, in place of a sandbox.
	reviewed = "auto"
)

// limits are the choices in a log that restrict its session.
type limits struct {
	mode, preset string
	neverAsk     bool
	planning     bool
}

func (l *limits) apply(data event.Data) {
	switch d := data.(type) {
	case event.SandboxMode:
		l.mode = d.Mode
	case event.PermissionPreset:
		l.preset = d.Preset
	case event.ApprovalPolicy:
		l.neverAsk = d.Policy == "never"
	case event.PlanMode:
		l.planning = d.Active
	}
}

// limit writes one of Harness's choices, as far as it allows no more than was allowed there, or here.
func (c *converter) limit(choice event.Data) error {
	modes := []string{readOnly, workspaceWrite, fullAccess}
	switch d := choice.(type) {
	case event.SandboxMode:
		width := slices.Index(modes, d.Mode)
		if width < 0 {
			return fmt.Errorf("this release does not know the sandbox mode %q", d.Mode)
		}
		if ours := slices.Index(modes, c.ours.mode); ours >= 0 {
			width = min(width, ours)
		}
		choice = event.SandboxMode{Mode: modes[width]}
	case event.ApprovalPolicy:
		if d.Policy != "ask" && d.Policy != "never" {
			return fmt.Errorf("this release does not know the approval policy %q", d.Policy)
		}
		if c.ours.neverAsk {
			return nil
		}
	case event.PlanMode:
		if c.ours.planning {
			return nil
		}
	}
	c.say(choice)
	if c.limits.preset == reviewed && c.limits.mode == fullAccess {
		c.say(event.SandboxMode{Mode: workspaceWrite})
	}
	return nil
}

// move follows Harness to another directory, if that makes nothing more writable. Its model may change
// to any, and still write only where the session began; here a session may write wherever it works.
func (c *converter) move(foreign foreignLog) {
	began := c.header.Cwd
	from, _ := fspath.Resolve(began) // Then nothing is within it.
	to, err := fspath.Resolve(c.movedTo)
	if !c.merging && err == nil && from != "" && fspath.Within(to, from) {
		if roots := addedRoots(foreign.path); to != from && !slices.Contains(roots, from) {
			c.say(event.WritableRoots{Roots: append(roots, from)})
		}
		c.say(event.WorkingDirectory{Dir: to})
		return
	}
	if !c.merging {
		c.say(event.WorkingDirectory{Dir: began})
	}
	note := event.NewContext("directory", "The change of the working directory to "+c.movedTo+
		" no longer holds. Check where you are before you use a relative path.")
	c.say(c.state.steering(note))
}

// addedRoots returns the writable directories that a session's facts add.
func addedRoots(log string) []string {
	var state State
	facts, _ := readFacts(log) // Opening the session reports it.
	w := weaver{facts: facts, visit: state.Apply}
	w.finish()
	return state.Roots
}
