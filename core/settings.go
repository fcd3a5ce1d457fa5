package core

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/deepseek/deepseek/core/sandbox"
)

// Settings are what the user has chosen for a session. Each change to them is an update to every subscriber.
type Settings struct {
	Model  Choice
	Window int // the model's, in tokens
	// Permissions are as they were chosen, before any feature's mode limits them.
	Permissions Permissions
	// FeatureMode is the name of the feature's mode that is on, if one is.
	FeatureMode string
}

func (Settings) Type() string { return "live/settings" }

// Mode returns the name of the session's mode. A feature's hides the sandbox's.
func (s Settings) Mode() string { return cmp.Or(s.FeatureMode, s.Permissions.modeName()) }

// ModeLabel is [Settings.Mode], marked if the network has been granted.
func (s Settings) ModeLabel() string {
	if s.Permissions.Network && s.FeatureMode == "" {
		return s.Mode() + "+network"
	}
	return s.Mode()
}

// The names of the modes that every session has. Features add others.
const (
	ModeRead       = string(sandbox.ReadOnly)
	ModeAskEdits   = "ask-edits"
	ModeWrite      = string(sandbox.WorkspaceWrite)
	ModeFullAccess = string(sandbox.FullAccess)
)

// A Mode is one entry in the list from which people choose how much the agent may do.
type Mode struct {
	Name, Title, Description string
	// AboveCeiling marks one that is wider than the profile would offer.
	AboveCeiling bool
}

// A ModeSwitch is the handle of a feature that adds a mode.
type ModeSwitch interface {
	Mode() Mode
	// Active is called under the agent's lock.
	Active() bool
	// Set must record an event if it changes anything.
	Set(active bool)
}

// Modes lists the session's modes, in the order to offer them in.
func (s *Session) Modes() []Mode {
	own := func(name, title, description string) Mode {
		widest := sandbox.Mode(name)
		if name == ModeAskEdits { // There an allow rule can give a call the workspace.
			widest = sandbox.WorkspaceWrite
		}
		return Mode{name, title, description, atMost(widest, s.agent.engine.Ceiling) != widest}
	}
	modes := []Mode{own(ModeWrite, "Workspace write", "Changes files in the workspace, and asks for anything more")}
	for feature := range All[ModeSwitch](s.agent) {
		modes = append(modes, feature.Mode())
	}
	return append(modes,
		own(ModeRead, "Read only", "Asks before it changes anything"),
		own(ModeAskEdits, "Ask before edits", "Shows each edit, and waits for your approval"),
		own(ModeFullAccess, "Full access", "No sandbox, and no questions"))
}

// A Change is what to alter of a session's settings. What it leaves empty stays as it is.
type Change struct {
	Model Choice
	Mode  string
	// Roots, unless nil, replace the directories that are writable besides the session's own.
	// They must be absolute, with their links resolved.
	Roots []string
}

// Set changes the settings, from the next request or call on.
func (s *Session) Set(change Change) error {
	a := s.agent
	if change.Mode != "" && !slices.ContainsFunc(s.Modes(), func(m Mode) bool { return m.Name == change.Mode }) {
		return fmt.Errorf("this session has no mode %q", change.Mode)
	}
	if change.Model != (Choice{}) {
		if err := a.setModel(change.Model); err != nil {
			return err
		}
	}
	if change.Mode != "" {
		a.enterMode(change.Mode)
	}
	if change.Roots != nil {
		a.ChangePermissions(func(p *Permissions) { p.Roots = slices.Clone(change.Roots) })
	}
	return nil
}

// enterMode never passes through a mode that is wider than both the old and the new.
func (a *Agent) enterMode(name string) {
	features := slices.Collect(All[ModeSwitch](a))
	chosen := slices.IndexFunc(features, func(feature ModeSwitch) bool { return feature.Mode().Name == name })
	if chosen >= 0 {
		features[chosen].Set(true)
	} else {
		a.SetMode(name)
	}
	for i, feature := range features {
		if i != chosen {
			feature.Set(false)
		}
	}
}

// settings needs a.mu.
func (a *Agent) settings() Settings {
	now := Settings{Model: a.choice, Window: a.model().ContextWindow, Permissions: a.permissions}
	for feature := range All[ModeSwitch](a) {
		if feature.Active() {
			now.FeatureMode = feature.Mode().Name
		}
	}
	return now
}

// announceSettings tells the subscribers of any change since it was last called. It needs a.mu.
func (a *Agent) announceSettings() {
	if a.parent != nil || a.announced.Model == (Choice{}) { // Only an open session has any to announce.
		return
	}
	if now := a.settings(); !reflect.DeepEqual(now, a.announced) {
		a.announced = now
		a.signal(now)
	}
}
