package commands

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/permit"
	"github.com/deepseek/deepseek/core/permit/rule"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/sandbox/proxy"
)

var errPermissionsUsage = phrase.Errorf("after /permissions, give a mode: read-only, ask-edits, workspace-write or " +
	"danger-full-access; or network; revoke; allow, ask or deny and a rule; host and its name; or remove and either")

func permissions(ctx context.Context, a *core.Agent, args string) (core.CommandResult, error) {
	if err := changePermissions(ctx, a, args); err != nil {
		return core.CommandResult{}, err
	}
	page, err := a.Book().Read()
	if err != nil {
		return core.CommandResult{}, err
	}
	lines := describeMode(a)
	for _, written := range slices.Concat(describeRules(a, page), describeHosts(a, page)) {
		lines = append(lines, phrase.Lines(written))
	}
	return core.Phrased(phrase.Lines(lines...)), nil
}

func completePermissions(session *core.Session) core.Completer {
	return func(given []string) (words []core.Completion) {
		if len(given) > 0 {
			return nil
		}
		for _, mode := range session.Modes() {
			if isPermissionMode(mode.Name) {
				words = append(words, core.Completion{Word: mode.Name, Description: mode.Description})
			}
		}
		return append(words, []core.Completion{
			{Word: "allow", Description: "Save a rule that allows"},
			{Word: "ask", Description: "Save a rule that asks first"},
			{Word: "deny", Description: "Save a rule that refuses"},
			{Word: "host", Description: "Let commands reach a host"},
			{Word: "remove", Description: "Remove a saved rule or host"},
			{Word: "network", Description: "Let commands reach any host"},
			{Word: "revoke", Description: "End what was allowed until you quit"},
		}...)
	}
}

func isPermissionMode(name string) bool {
	return slices.Contains([]string{core.ModeRead, core.ModeAskEdits, core.ModeWrite, core.ModeFullAccess}, name)
}

func changePermissions(ctx context.Context, a *core.Agent, args string) error {
	verb, subject := core.CutWord(args)
	switch {
	case args == "":
	case args == "network":
		a.ChangePermissions(func(p *core.Permissions) { p.Network = true })
	case args == "revoke":
		a.Remembered().Forget()
		a.ChangePermissions(func(p *core.Permissions) { p.Network = false })
	case isPermissionMode(args):
		a.SetMode(args)
	case subject == "":
		return errPermissionsUsage
	case slices.Contains(rule.Effects(), rule.Effect(verb)):
		return a.Book().AddRules(ctx, rule.Effect(verb), subject)
	case verb == "host":
		host, err := proxy.Parse(subject)
		if err != nil {
			return err
		}
		return a.Book().AddHost(ctx, host)
	case verb == "remove":
		return remove(ctx, a, subject)
	default:
		return errPermissionsUsage
	}
	return nil
}

// remove takes out what was saved for the project. For anything else, it says where to go.
func remove(ctx context.Context, a *core.Agent, written string) error {
	err := a.Book().Remove(ctx, written)
	if !errors.Is(err, permit.ErrNotSaved) {
		return err
	}
	page, _ := a.Book().Read() // It has just been read without error.
	for _, r := range page.Rules.Rules() {
		if r.Text == written {
			return fmt.Errorf("%s comes from %s; remove it there, and start again", r, r.Origin)
		}
	}
	for _, granted := range a.Hosts() {
		if granted.Host.String() == written {
			return fmt.Errorf("the host %s comes from %s; remove it there, and start again", written, granted.Origin)
		}
	}
	return fmt.Errorf("%w; /permissions lists them, and /permissions revoke ends what lasts until you quit", err)
}

func describeMode(a *core.Agent) []*phrase.Phrase {
	now, policy := a.Permissions()
	mode, network := string(now.Mode), phrase.New("granted hosts")
	if now.AskEdits && now.NoWriting == nil {
		mode = core.ModeAskEdits
	}
	if policy.Online() {
		network = phrase.New("allowed")
	} else if _, asks := a.HostAccess(); asks {
		network = phrase.New("asks for each new host")
	}
	lines := []*phrase.Phrase{phrase.New("Sandbox: %s · network: %s · approvals: %s", mode, network, now.Approval)}
	if now.Mode == sandbox.WorkspaceWrite {
		lines = append(lines, phrase.New("Writable: %s", strings.Join(policy.Roots, ", ")))
	}
	for _, grant := range a.Remembered().List() {
		lines = append(lines, phrase.New("Allowed until you quit: %s", grant))
	}
	return lines
}

const savedForProject = "saved for this project"

// describeRules lists them from the strongest, each with where it came from.
func describeRules(a *core.Agent, page *permit.Page) (lines []string) {
	for _, effect := range rule.Effects() {
		for _, r := range page.Rules.Rules() {
			origin := r.Origin.String()
			if r.Origin.File == a.Book().File() {
				origin = savedForProject
			}
			if r.Effect == effect {
				lines = append(lines, fmt.Sprintf("%s %s · %s", effect, r.Text, origin))
			}
		}
	}
	return lines
}

func describeHosts(a *core.Agent, page *permit.Page) (lines []string) {
	list := func(hosts []proxy.Host, origin string) {
		for _, host := range hosts {
			lines = append(lines, fmt.Sprintf("host %s · %s", host, origin))
		}
	}
	for _, granted := range a.Hosts() {
		list([]proxy.Host{granted.Host}, granted.Origin)
	}
	list(page.Hosts, savedForProject)
	list(a.Remembered().Hosts(), "until you quit")
	return lines
}
