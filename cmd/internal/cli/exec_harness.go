package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/profiles/rows"
)

// harnessFlags are the flags of Harness's headless profile that overlap with exec's own.
type harnessFlags struct {
	sessionID string
	preset    string
}

func (h *harnessFlags) register(flags *pflag.FlagSet, session *sessionFlags) {
	flags.StringVar(&h.sessionID, "session-id", "", "continue the session with this `id`, which began in this directory")
	flags.StringVar(&h.preset, "permission-mode", "", "a permission `preset`, such as read-only or workspace-write")
	choose(flags, &session.options.Permissions.Approval, "approval-policy", "", "the `policy` in place of the preset's",
		names(core.Ask, core.Never))
}

// check refuses a flag that says what another has said.
func (h *harnessFlags) check(cmd *cobra.Command, resuming bool) error {
	if resuming && h.sessionID != "" {
		return errors.New("--session-id and resume both name a session; choose one")
	}
	for _, pair := range [][2]string{
		{"permission-mode", "sandbox"},
		{"permission-mode", "full-auto"},
		{"permission-mode", "yolo"},
		{"permission-mode", "dangerously-bypass-approvals-and-sandbox"},
		{"approval-policy", "ask-for-approval"},
	} {
		if cmd.Flag(pair[0]).Changed && cmd.Flag(pair[1]).Changed {
			return fmt.Errorf("--%s and --%s exclude each other; choose one", pair[0], pair[1])
		}
	}
	return errors.Join(refuseEmpty(cmd.Flag("session-id")), refuseEmpty(cmd.Flag("permission-mode")))
}

// apply puts the flags into a session's options.
func (h *harnessFlags) apply(built rows.Assembly, opts *core.Options) error {
	if h.preset != "" {
		preset := built.Presets[h.preset]
		if preset == nil {
			known := strings.Join(slices.Sorted(maps.Keys(built.Presets)), ", ")
			return fmt.Errorf("%q is not a permission preset; this profile has %s", h.preset, cmp.Or(known, "none"))
		}
		opts.Permissions.Mode = preset.Mode
		opts.Permissions.AskEdits = preset.AskEdits
		opts.Permissions.Approval = cmp.Or(opts.Permissions.Approval, preset.Approval)
	}
	if h.sessionID == "" {
		return nil
	}
	opts.Resume = h.sessionID
	return checkBeganIn(built.Engine, h.sessionID, opts.Dir)
}

func checkBeganIn(engine *core.Engine, id, dir string) error {
	header, err := engine.Stored(id)
	if err != nil {
		return fmt.Errorf("%w; --session-id takes an id that sessions list shows", err)
	}
	// A damaged log names no directory, and opening it says what is wrong.
	if began, _ := core.Directory(header.Cwd); began != dir && header.Cwd != "" {
		return fmt.Errorf("the session %s began in %s, not here; run this there, or use exec resume", id, header.Cwd)
	}
	return nil
}
