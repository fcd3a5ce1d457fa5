package project

import (
	"fmt"
	"strings"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/feature/trust"
	"github.com/deepseek/deepseek/core/permit/rule"
	"github.com/deepseek/deepseek/profiles/mcpconfig"
)

// readClaudeSettings reads Claude Code's settings.json.
func (f *file) readClaudeSettings(content string) error {
	content, _ = mcpconfig.StandardJSON(content) // A comment must not cost a guard. Any mistake is found below.
	s, err := parseSettings([]byte(content))
	if err != nil {
		return text.Locate(content, err)
	}
	if !isEmpty(s["hooks"]) {
		f.readHooks(content, "claude-code")
	}
	s.flatten("permissions", "sandbox", "sandbox.filesystem", "sandbox.network")
	for _, effect := range rule.Effects() {
		for _, written := range takeTexts(f, s, "permissions."+string(effect)) {
			f.addRule(effect, written)
		}
	}
	f.readClaudeMode(take[string](f, s, "permissions.defaultMode"))
	f.readClaudeSandbox(s)
	for _, name := range takeTexts(f, s, "disabledMcpjsonServers") {
		f.serversOff[name] = f.Path
	}
	delete(s, "hooks")
	if string(s["disableAllHooks"]) != "true" {
		delete(s, "disableAllHooks")
	}
	f.omitRest(s, whyNotClaudes)
	return nil
}

func (f *file) readClaudeMode(mode string) {
	switch mode {
	case "", "acceptEdits": // That is our default.
	case "plan":
		f.Mode = core.ModeRead
	case "default", "manual":
		f.Mode = core.ModeAskEdits
		f.ModeNeedsPerson = true // Claude Code is the same without the key, so it was not written to restrict.
	default:
		f.omit("permissions.defaultMode", noWideMode)
	}
}

func (f *file) readClaudeSandbox(s settings) {
	deny := func(tool, key string) {
		for _, path := range takeTexts(f, s, key) {
			switch { // These paths are written as a shell's are, and not as a rule's.
			case strings.HasPrefix(path, "/"):
				path = "//" + strings.TrimLeft(path, "/")
			case !strings.HasPrefix(path, "~"):
				path = "/" + strings.TrimPrefix(path, "./")
			}
			f.addRule(rule.Deny, tool+"("+path+")")
		}
	}
	deny("Edit", "sandbox.filesystem.denyWrite")
	if isEmpty(s["sandbox.filesystem.allowRead"]) { // Without those exceptions, it could hide the project itself.
		deny("Read", "sandbox.filesystem.denyRead")
	}
	for _, domain := range takeTexts(f, s, "sandbox.network.deniedDomains") {
		f.addRule(rule.Deny, "WebFetch(domain:"+domain+")")
	}
	for _, domain := range takeTexts(f, s, "sandbox.network.allowedDomains") {
		f.addHost(domain)
	}
}

// whyNotClaudes explains a key of Claude Code's settings that is not taken.
func whyNotClaudes(key string) trust.Omission {
	const (
		endpoints = "model apiKeyHelper awsAuthRefresh awsCredentialExport gcpAuthRefresh otelHeadersHelper " +
			"forceLoginMethod forceLoginGatewayUrl forceLoginOrgUUID fallbackModel modelOverrides availableModels"
		limits = "permissions.disableBypassPermissionsMode sandbox.filesystem.denyRead sandbox.credentials " +
			"deniedMcpServers allowedMcpServers disableSkillShellExecution ignorePatterns disallowedTools deny"
		guards = "hooks permissions permissions.deny permissions.ask"
	)
	switch {
	case listed(endpoints, key):
		return trust.Omission{Why: noEndpoint}
	case listed(limits, key):
		return trust.Omission{Why: "that limit is not enforced here; write rules in permissions.deny", Grave: true}
	case key == "env":
		return trust.Omission{Why: "only the file's own hooks get it, and never a provider's variables"}
	case key == "disableAllHooks":
		return trust.Omission{Why: "it turns off only the hooks of its own file"}
	case listed("permissions.additionalDirectories sandbox.filesystem.allowWrite", key):
		return trust.Omission{Why: "only you can add a writable directory, with --add-dir"}
	case listed("enableAllProjectMcpServers enabledMcpjsonServers", key):
		return trust.Omission{Why: "only your trust starts a project's servers"}
	case key == "mcpServers":
		return trust.Omission{Why: "servers are read from .mcp.json"}
	}
	for meant := range strings.FieldsSeq(guards) {
		if key == meant {
			return trust.Omission{Why: wrongType, Grave: true}
		}
		if text.Resembles(key, meant) {
			return trust.Omission{Why: fmt.Sprintf("there is no such key, though there is %q", meant), Grave: true}
		}
	}
	return trust.Omission{Why: noSuchSetting}
}
