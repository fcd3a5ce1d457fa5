package acp

import (
	"context"
	"slices"

	protocol "github.com/coder/acp-go-sdk"

	"github.com/deepseek/deepseek/acp/rpc"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/plan"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/sandbox"
)

// settings are a copy of what the client can choose, since an observer cannot ask the agent.
type settings struct {
	sandbox           sandbox.Mode
	planning, canPlan bool
	choice            core.Choice
	window            int
}

// The ids of the options.
const (
	modeOption   = "mode"
	modelOption  = "model"
	effortOption = "effort"
)

func settingsOf(agent *core.Agent) settings {
	choice, model := agent.Model()
	return settings{agent.Chosen().Mode, plan.On(agent), plan.Offered(agent), choice, model.ContextWindow}
}

func (s settings) after(change event.Data) settings {
	switch d := change.(type) {
	case event.SandboxMode:
		s.sandbox = sandbox.Mode(d.Mode)
	case event.PlanMode:
		s.planning = d.Active
	}
	return s
}

func (s settings) mode() string { return plan.ModeName(s.sandbox, s.planning) }

// modes leaves out any that is wider than the profile allows.
func (s settings) modes(engine *core.Engine) *protocol.SessionModeState {
	state := &protocol.SessionModeState{CurrentModeId: protocol.SessionModeId(s.mode())}
	for _, mode := range [][3]string{
		{string(sandbox.WorkspaceWrite), "Workspace write", "Changes files in the workspace, and asks for anything more"},
		{plan.Name, "Plan", "Changes nothing until you approve a plan"},
		{string(sandbox.ReadOnly), "Read only", "Asks before it changes anything"},
		{string(sandbox.FullAccess), "Full access", "No sandbox, and no questions"},
	} {
		id := mode[0]
		if id == s.mode() || id == plan.Name && s.canPlan || id != plan.Name && (engine.Ceiling == "" || engine.Ceiling.Covers(sandbox.Mode(id))) {
			state.AvailableModes = append(state.AvailableModes, protocol.SessionMode{Id: protocol.SessionModeId(id), Name: mode[1], Description: &mode[2]})
		}
	}
	return state
}

func (s settings) options(engine *core.Engine) []protocol.SessionConfigOption {
	var modes, models, efforts protocol.SessionConfigSelectOptionsUngrouped
	for _, mode := range s.modes(engine).AvailableModes {
		modes = append(modes, protocol.SessionConfigSelectOption{Value: protocol.SessionConfigValueId(mode.Id), Name: mode.Name, Description: mode.Description})
	}
	for _, choice := range engine.Choices(s.choice) {
		models = append(models, protocol.SessionConfigSelectOption{Value: modelID(engine, choice), Name: choice.Model, Description: &choice.Provider})
	}
	for _, effort := range llm.Efforts() {
		efforts = append(efforts, protocol.SessionConfigSelectOption{Value: protocol.SessionConfigValueId(effort), Name: string(effort)})
	}
	if s.choice.Effort == "" { // The route leaves it to the server.
		efforts = slices.Insert(efforts, 0, protocol.SessionConfigSelectOption{Name: "default"})
	}
	selector := func(id, name string, category protocol.SessionConfigOptionCategory, now protocol.SessionConfigValueId, values *protocol.SessionConfigSelectOptionsUngrouped) protocol.SessionConfigOption {
		return protocol.SessionConfigOption{Select: &protocol.SessionConfigOptionSelect{
			Id: protocol.SessionConfigId(id), Name: name, Category: &category, CurrentValue: now, Options: protocol.SessionConfigSelectOptions{Ungrouped: values},
		}}
	}
	return []protocol.SessionConfigOption{
		selector(modeOption, "Mode", protocol.SessionConfigOptionCategoryMode, protocol.SessionConfigValueId(s.mode()), &modes),
		selector(modelOption, "Model", protocol.SessionConfigOptionCategoryModel, modelID(engine, s.choice), &models),
		selector(effortOption, "Effort", protocol.SessionConfigOptionCategoryThoughtLevel, protocol.SessionConfigValueId(s.choice.Effort), &efforts),
	}
}

// modelID names the provider unless it is the profile's own.
func modelID(engine *core.Engine, choice core.Choice) protocol.SessionConfigValueId {
	if choice.Provider == engine.Model.Provider {
		return protocol.SessionConfigValueId(choice.Model)
	}
	return protocol.SessionConfigValueId(choice.Provider + "/" + choice.Model)
}

func (f *feed) current() settings {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.settings
}

func (f *feed) modes() *protocol.SessionModeState       { return f.current().modes(f.engine) }
func (f *feed) options() []protocol.SessionConfigOption { return f.current().options(f.engine) }

// adopt takes the model from now, and the mode too unless events are keeping it up to date.
func (f *feed) adopt(now settings) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.open {
		now.sandbox, now.planning = f.settings.sandbox, f.settings.planning
	}
	f.settings = now
}

// announce tells the client of a new mode, in both of the protocol's ways. It needs f.mu.
func (f *feed) announce(now settings) {
	changed := now.mode() != f.settings.mode()
	if f.settings = now; changed {
		f.send(protocol.SessionUpdate{CurrentModeUpdate: &protocol.SessionCurrentModeUpdate{CurrentModeId: protocol.SessionModeId(now.mode())}})
		f.send(protocol.SessionUpdate{ConfigOptionUpdate: &protocol.SessionConfigOptionUpdate{ConfigOptions: now.options(f.engine)}})
	}
}

func (s *server) setMode(_ context.Context, _ *rpc.Request, p protocol.SetSessionModeRequest) (any, error) {
	_, err := s.choose(string(p.SessionId), modeOption, protocol.SessionConfigValueId(p.ModeId))
	return nil, err
}

func (s *server) setOption(_ context.Context, _ *rpc.Request, p protocol.SetSessionConfigOptionValueId) (any, error) {
	options, err := s.choose(string(p.SessionId), p.ConfigId, p.Value)
	return protocol.SetSessionConfigOptionResponse{ConfigOptions: options}, err
}

// choose accepts only what is on offer, and returns the options as they then are.
func (s *server) choose(session string, id protocol.SessionConfigId, value protocol.SessionConfigValueId) ([]protocol.SessionConfigOption, error) {
	open, err := s.sessions.Get(session)
	if err != nil {
		return nil, err
	}
	now := open.current()
	var offered []protocol.SessionConfigValueId
	for _, option := range now.options(s.engine) {
		for _, one := range *option.Select.Options.Ungrouped {
			if option.Select.Id == id {
				offered = append(offered, one.Value)
			}
		}
	}
	switch at := slices.Index(offered, value); {
	case offered == nil:
		err = rpc.Invalid("there is no option %q; use %s, %s or %s", id, modeOption, modelOption, effortOption)
	case at < 0:
		err = rpc.Invalid("%q is not a %s here; use one of %q", value, id, offered)
	case id == modelOption:
		err = open.agent.SetModel(s.engine.Choices(now.choice)[at])
	case id == effortOption:
		err = open.agent.SetModel(core.Choice{Effort: llm.Effort(value)})
	default:
		plan.Enter(open.agent, string(value))
	}
	open.adopt(settingsOf(open.agent))
	return open.options(), err
}
