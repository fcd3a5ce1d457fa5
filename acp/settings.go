package acp

import (
	"context"
	"slices"

	protocol "github.com/coder/acp-go-sdk"

	"github.com/deepseek/deepseek/acp/rpc"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/llm"
)

// The ids of the options.
const (
	modeOption   = "mode"
	modelOption  = "model"
	effortOption = "effort"
)

type (
	value  = protocol.SessionConfigValueId
	values = protocol.SessionConfigSelectOptionsUngrouped
)

// modes leaves out any that is wider than the profile allows.
func (s *session) modes(now core.Settings) *protocol.SessionModeState {
	state := &protocol.SessionModeState{CurrentModeId: protocol.SessionModeId(now.Mode())}
	for _, mode := range s.Session.Modes() {
		if !mode.AboveCeiling || mode.Name == now.Mode() {
			state.AvailableModes = append(state.AvailableModes, protocol.SessionMode{
				Id: protocol.SessionModeId(mode.Name), Name: mode.Title, Description: &mode.Description,
			})
		}
	}
	return state
}

func (s *session) options(now core.Settings) []protocol.SessionConfigOption {
	var modes, models, efforts values
	for _, mode := range s.modes(now).AvailableModes {
		modes = append(modes, values{{Value: value(mode.Id), Name: mode.Name, Description: mode.Description}}...)
	}
	for _, choice := range s.engine.Choices(now.Model) {
		models = append(models, values{{Value: s.modelID(choice), Name: choice.Model, Description: &choice.Provider}}...)
	}
	if now.Model.Effort == "" { // The route leaves it to the server.
		efforts = values{{Name: "default"}}
	}
	for _, effort := range llm.Efforts() {
		efforts = append(efforts, values{{Value: value(effort), Name: string(effort)}}...)
	}
	return []protocol.SessionConfigOption{
		selector(modeOption, "Mode", protocol.SessionConfigOptionCategoryMode, value(now.Mode()), modes),
		selector(modelOption, "Model", protocol.SessionConfigOptionCategoryModel, s.modelID(now.Model), models),
		selector(effortOption, "Effort", protocol.SessionConfigOptionCategoryThoughtLevel, value(now.Model.Effort), efforts),
	}
}

func selector(
	id protocol.SessionConfigId, name string, category protocol.SessionConfigOptionCategory, now value, offered values,
) protocol.SessionConfigOption {
	return protocol.SessionConfigOption{Select: &protocol.SessionConfigOptionSelect{
		Id: id, Name: name, Category: &category, CurrentValue: now,
		Options: protocol.SessionConfigSelectOptions{Ungrouped: &offered},
	}}
}

// modelID names the provider unless it is the profile's own.
func (s *server) modelID(choice core.Choice) value {
	if choice.Provider == s.engine.Model.Provider {
		return value(choice.Model)
	}
	return value(choice.Provider + "/" + choice.Model)
}

// announce tells the client of a new model or mode. The protocol has two ways to say the second.
func (s *session) announce(now core.Settings) {
	was := s.settings
	s.settings = now
	if now.Mode() != was.Mode() {
		update := &protocol.SessionCurrentModeUpdate{CurrentModeId: protocol.SessionModeId(now.Mode())}
		s.send(protocol.SessionUpdate{CurrentModeUpdate: update})
	}
	if now.Mode() != was.Mode() || now.Model != was.Model {
		update := &protocol.SessionConfigOptionUpdate{ConfigOptions: s.options(now)}
		s.send(protocol.SessionUpdate{ConfigOptionUpdate: update})
	}
}

func (s *server) setMode(_ context.Context, _ *rpc.Request, p protocol.SetSessionModeRequest) (any, error) {
	_, err := s.choose(string(p.SessionId), modeOption, value(p.ModeId))
	return nil, err
}

func (s *server) setOption(_ context.Context, _ *rpc.Request, p protocol.SetSessionConfigOptionValueId) (any, error) {
	options, err := s.choose(string(p.SessionId), p.ConfigId, p.Value)
	return protocol.SetSessionConfigOptionResponse{ConfigOptions: options}, err
}

// choose accepts only what is on offer, and returns the options as they then are.
func (s *server) choose(
	session string, id protocol.SessionConfigId, chosen value,
) ([]protocol.SessionConfigOption, error) {
	open, err := s.sessions.Get(session)
	if err != nil {
		return nil, err
	}
	now := open.Session.Snapshot().Settings
	var offered []value
	for _, option := range open.options(now) {
		for _, one := range *option.Select.Options.Ungrouped {
			if option.Select.Id == id {
				offered = append(offered, one.Value)
			}
		}
	}

	var change core.Change
	switch at := slices.Index(offered, chosen); {
	case offered == nil:
		return nil, rpc.Invalid("there is no option %q; use %s, %s or %s", id, modeOption, modelOption, effortOption)
	case at < 0:
		return nil, rpc.Invalid("%q is not a %s here; use one of %q", chosen, id, offered)
	case id == modelOption:
		change.Model = s.engine.Choices(now.Model)[at]
	case id == effortOption:
		change.Model.Effort = llm.Effort(chosen)
	default:
		change.Mode = string(chosen)
	}
	err = open.Session.Set(change)
	open.Flush()
	return open.options(open.Session.Snapshot().Settings), err
}
