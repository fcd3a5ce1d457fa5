package rows

import (
	"cmp"
	"errors"
	"maps"
	"os"

	"github.com/deepseek/deepseek/core/feature/prompt"
)

// Bridge is what the rows of the stdio bridges say.
type Bridge struct {
	MaxTokensAsSuccess bool // for the SDK
	LiveText, Buffers  bool // for ACP
}

func sdkServer(b *builder, configure reader) error {
	if os.Getenv("DSH_CORDIS_CONFIG") != "" { // It may restrict the agent, so it cannot be ignored.
		return errors.New("DSH_CORDIS_CONFIG names a whole plugin tree, which cannot be loaded; unset it, and pass --profile and --patch instead")
	}
	return configure(keys{"maxTokensAsSuccess": &b.Bridge.MaxTokensAsSuccess})
}

func acpEditor(b *builder, configure reader) error {
	b.Bridge.LiveText, b.Bridge.Buffers = true, true
	b.Engine.Sandbox.Ports = true
	return configure(keys{"liveText": &b.Bridge.LiveText, "buffers": &b.Bridge.Buffers})
}

// agentSpine is the minimal profile's prompt. Its other keys can only say that
// something is off, as it is here without its own rows.
func agentSpine(b *builder, configure reader) error {
	var c prompt.Config
	var workspace, skills, shell, jobs value
	known := promptKeys(b, &c)
	maps.Copy(known, keys{"workspaceContext": &workspace, "skills": &skills, "toolBash": &shell, "toolJobs": &jobs})
	err := configure(known)
	b.add(prompt.Feature(c))
	for _, extra := range []struct {
		given value
		rows  string
	}{{workspace, "agent-instructions"}, {skills, "skill, skill-filesystem and tool-skill"}, {shell, "bash-sandbox and tool-bash"}, {jobs, "jobs-local and tool-jobs"}} {
		switched := cmp.Or(extra.given.Member("enabled").Node, extra.given.Node)
		if switched != nil && switched.Value != "false" && err == nil {
			err = extra.given.Errorf("agent-spine cannot turn this on; remove the key, and insert rows named %s%s", Prefix,
				extra.rows)
		}
	}
	return err
}
