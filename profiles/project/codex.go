package project

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/feature/trust"
	"github.com/deepseek/deepseek/profiles/mcpconfig"
)

// readCodexConfig reads Codex's config.toml, by way of the same values in JSON.
func (f *file) readCodexConfig(content string) error {
	var values map[string]any
	if err := text.DecodeTOML(content, &values); err != nil {
		return err
	}
	if hooks, ok := values["hooks"].(map[string]any); ok {
		delete(hooks, "state") // That is Codex's own record of which it trusts.
	}
	var s settings
	encoded, err := json.Marshal(values, json.Deterministic(true))
	if err == nil {
		err = json.Unmarshal(encoded, &s)
	}
	if err != nil {
		return err
	}
	if !isEmpty(s["hooks"]) {
		f.readHooks(fmt.Sprintf(`{"hooks": %s}`, s["hooks"]), "codex")
	}
	if !isEmpty(s["mcp_servers"]) {
		if err := f.readServers(fmt.Sprintf(`{"mcp_servers": %s}`, s["mcp_servers"])); err != nil {
			f.refuse("mcp_servers", err.Error())
		}
	}
	switch take[string](f, s, "sandbox_mode") {
	case "", core.ModeWrite:
	case core.ModeRead:
		f.Mode = core.ModeRead
	default:
		f.omit("sandbox_mode", noWideMode)
	}
	s.flatten("shell_environment_policy")
	if string(s["shell_environment_policy.inherit"]) == `"all"` { // That limits nothing.
		delete(s, "shell_environment_policy.inherit")
	}
	delete(s, "hooks")
	delete(s, "mcp_servers")
	f.omitRest(s, whyNotCodexs)
	return nil
}

// whyNotCodexs explains a key of Codex's configuration that is not taken.
func whyNotCodexs(key string) trust.Omission {
	ofVariables, isPolicy := strings.CutPrefix(key, "shell_environment_policy.")
	switch {
	case listed("model model_provider model_providers openai_base_url chatgpt_base_url review_model", key):
		return trust.Omission{Why: noEndpoint}
	case listed("permissions default_permissions", key),
		isPolicy && listed("inherit exclude include_only filters", ofVariables):
		return trust.Omission{Why: "any limit there is not enforced here; write deny rules instead", Grave: true}
	case listed("developer_instructions instructions model_instructions_file", key):
		return trust.Omission{Why: "instructions are read from AGENTS.md"}
	case listed("approval_policy sandbox_workspace_write", key):
		return trust.Omission{Why: "only you can set that, by a flag or in your own settings"}
	}
	return trust.Omission{Why: noSuchSetting}
}

func (f *file) readCodexHooks(content string) error {
	content, _ = mcpconfig.StandardJSON(content) // Reading the hooks finds any mistake.
	f.readHooks(content, "codex")
	return nil
}
