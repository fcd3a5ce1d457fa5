package hook

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/tool/digest"
)

// output is the JSON that a hook may print.
type output struct {
	Continue   *bool  `json:"continue"`
	StopReason string `json:"stopReason"`
	Message    string `json:"systemMessage"`
	Decision   string `json:"decision"`
	Reason     string `json:"reason"`
	// These two belong below, but a refusal counts anywhere.
	Permission       string `json:"permissionDecision"`
	PermissionReason string `json:"permissionDecisionReason"`

	Specific struct {
		Decision  string         `json:"permissionDecision"`
		Reason    string         `json:"permissionDecisionReason"`
		Context   string         `json:"additionalContext"`
		Title     string         `json:"sessionTitle"`
		Input     jsontext.Value `json:"updatedInput"`
		Result    jsontext.Value `json:"updatedToolOutput"`
		MCPResult jsontext.Value `json:"updatedMCPToolOutput"`
		Answer    struct {
			Behavior  string  `json:"behavior"`
			Message   string  `json:"message"`
			Interrupt bool    `json:"interrupt"`
			Rest      members `json:",embed"`
		} `json:"decision"`
		Rest members `json:",embed"`
	} `json:"hookSpecificOutput"`
	Rest members `json:",embed"`
}

const (
	longestReason = 64 << 10
	unexplained   = "it gave no reason"
)

// decisionMember is how a verdict looks, in JSON or as Python prints a dictionary.
var decisionMember = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)["'](decision|permissionDecision)["']\s*:|["']continue["']\s*:\s*false`)
})

// interpret returns a hook's verdict. What it prints counts whatever its exit code.
func (r *runner) interpret(h *hook, said reply) (v verdict) {
	var out output
	structured := strings.HasPrefix(said.stdout, "{") && decode(jsontext.Value(said.stdout), &out)
	if structured {
		v = r.obey(h, out)
	}
	switch {
	case said.code == blocking && (h.point.blocks || h.Rewake):
		if v.decision != deny || v.reason == unexplained {
			v.decision, v.reason = deny, text.Head(cmp.Or(said.stderr, out.Reason, said.stdout, unexplained), longestReason)
		}
	case v.decision == deny:
	case said.code >= cannotRun:
		v.merge(r.failed(h, said.complaint(), true))
	case structured && (said.code == 0 || v.decision != ""):
	case h.point.name == preToolUse && digest.Shortened(said.stdout):
		v.merge(r.failed(h, "it printed more than the limit of "+text.Size(maxOutput), true))
	case !structured && decisionMember().MatchString(said.stdout):
		v.merge(r.failed(h, "its decision is not valid JSON; it must print nothing else", true))
	case said.code != 0: // Many a hook ends with a grep that found nothing.
		v.merge(r.failed(h, said.complaint(), false))
	case strings.HasPrefix(said.stdout, "{") && jsontext.Value(said.stdout).IsValid():
		v.merge(r.failed(h, "a key in its JSON has the wrong type", false))
	case h.point.hearsText && said.stdout != "":
		v.context = []string{text.Head(said.stdout, longestReason)}
	}
	return v
}

func (r reply) complaint() string {
	return cmp.Or(text.Brief(r.stderr, 300), fmt.Sprint("exit code ", r.code))
}

// failed tells the user of a failure. A guard that never decided, or cannot be understood, may have meant to refuse.
func (r *runner) failed(h *hook, why string, undecided bool) (v verdict) {
	outcome := "which blocks nothing"
	if undecided && h.point.guards && !h.background() {
		v = verdict{decision: deny, reason: why}
		outcome = "so what it guards is refused until you mend or remove it"
	}
	r.agent.Notify(fmt.Sprintf("%v failed, %s: %s", h, outcome, why))
	return v
}

func (r *runner) obey(h *hook, out output) verdict {
	specific := out.Specific
	v := r.decisionOf(h, out)
	unused := members{}
	for _, rest := range []members{out.Rest, specific.Rest, specific.Answer.Rest} {
		maps.Copy(unused, rest)
	}

	if h.point.name == preToolUse && specific.Input.Kind() == '{' {
		v.input = specific.Input
	} else {
		unused["updatedInput"] = specific.Input
	}
	for key, result := range (members{"updatedMCPToolOutput": specific.MCPResult, "updatedToolOutput": specific.Result}) {
		if h.point.name == postToolUse && isGiven(result) {
			v.result = new(textOf(result))
		} else {
			unused[key] = result
		}
	}
	if specific.Context != "" {
		v.context = []string{text.Head(specific.Context, longestReason)}
	}
	if out.Continue != nil && !*out.Continue {
		v.halt = cmp.Or(out.StopReason, unexplained)
	}
	if specific.Answer.Interrupt && v.decision == deny {
		v.halt = v.reason
	}
	if out.Message != "" {
		r.agent.Notify(out.Message)
	}
	if specific.Title != "" {
		title := event.Title{Title: text.Brief(specific.Title, 200)}
		title.Source.Kind = event.FromUser
		r.agent.Record(title)
	}
	r.nameUnused(h, unused)
	return v
}

func (r *runner) decisionOf(h *hook, out output) (v verdict) {
	specific := out.Specific
	reason := cmp.Or(specific.Reason, specific.Answer.Message, out.PermissionReason, out.Reason, unexplained)
	reason = text.Head(reason, longestReason)
	for _, word := range []string{out.Decision, out.Permission, specific.Decision, specific.Answer.Behavior} {
		switch strings.ToLower(strings.TrimSpace(word)) {
		case "":
		case "block", deny, "reject":
			v.merge(verdict{decision: deny, reason: reason})
		case ask, "defer": // A call cannot be put off to another run, so the user decides.
			v.merge(verdict{decision: ask, reason: reason})
		case "allow", "approve", "continue", pass:
			v.merge(verdict{decision: pass})
			if h.point.name == permissionRequest {
				r.agent.Warn(fmt.Sprintf("%v allows this, but only you can; see /permissions for lasting rules", h))
			}
		default:
			v.merge(r.failed(h, fmt.Sprintf("%q is not a decision; use allow, ask or deny", text.Brief(word, 40)), true))
		}
	}
	return v
}

func isGiven(value jsontext.Value) bool { return value != nil && value.Kind() != 'n' }

// nameUnused tells the user, once, of the keys that a hook prints in vain.
func (r *runner) nameUnused(h *hook, unused members) {
	// These ask for nothing that is not so already.
	idle := []string{"hookEventName", "suppressOutput", "suppressOriginalPrompt"}
	maps.DeleteFunc(unused, func(key string, value jsontext.Value) bool {
		return !isGiven(value) || slices.Contains(idle, key)
	})
	if len(unused) > 0 {
		keys := text.Brief(strings.Join(slices.Sorted(maps.Keys(unused)), ", "), 300)
		r.agent.Warn(fmt.Sprintf("%v printed keys that have no effect here: %s", h, keys))
	}
}
