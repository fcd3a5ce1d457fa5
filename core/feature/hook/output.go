package hook

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/sandbox/shell"
	"github.com/deepseek/deepseek/core/tool/digest"
)

// output is the JSON that a hook may print.
type output struct {
	Continue   *bool  `json:"continue"`
	StopReason string `json:"stopReason"`
	Message    string `json:"systemMessage"`
	Decision   string `json:"decision"`
	Permission string `json:"permissionDecision"` // It belongs below, but a refusal counts anywhere.
	Reason     string `json:"reason"`
	Specific   struct {
		Decision string         `json:"permissionDecision"`
		Reason   string         `json:"permissionDecisionReason"`
		Context  string         `json:"additionalContext"`
		Input    jsontext.Value `json:"updatedInput"`
	} `json:"hookSpecificOutput"`
}

const (
	longestReason = 64 << 10
	unexplained   = "it gave no reason"
)

// interpret returns a hook's verdict. Where a hook guards a prompt or a call,
// and never got to decide or cannot be understood, it may have meant to refuse.
func (r *runner) interpret(ctx context.Context, point string, h handler, exit shell.Exit, stdout, stderr string) verdict {
	failed := func(why string, undecided bool) verdict {
		v, outcome := verdict{decision: pass}, "which blocks nothing"
		if ctx.Err() != nil {
			return v
		}
		if undecided && (point == preToolUse || point == promptSubmit) {
			v, outcome = verdict{decision: deny, reason: why}, "so what it guards is refused until you mend or remove it"
		}
		r.agent.Notify(fmt.Sprintf("the %s hook %q failed, %s: %s", point, text.Brief(h.command, 80), outcome, why))
		return v
	}
	var out output
	switch {
	case exit.Code == blocking:
		return verdict{decision: deny, reason: text.Head(cmp.Or(stderr, unexplained), longestReason)}
	case exit.Code != 0: // Many a hook ends with a grep that found nothing.
		return failed(cmp.Or(text.Brief(stderr, 300), fmt.Sprint("exit code ", exit.Code)), exit.Code >= cannotRun)
	case json.Unmarshal([]byte(stdout), &out, event.Lenient()) == nil:
	case point == preToolUse && digest.Shortened(stdout):
		return failed("it printed more than the limit of "+text.Size(maxOutput), true)
	case decisionMember().MatchString(stdout):
		return failed("its decision is not valid JSON; it must print nothing else", true)
	case point == sessionStart || point == promptSubmit:
		out.Specific.Context = stdout
	}
	return r.obey(point, out)
}

// decisionMember is how a verdict looks, in JSON or as Python prints a dictionary.
var decisionMember = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)["'](decision|permissionDecision)["']\s*:|["']continue["']\s*:\s*false`)
})

func (r *runner) obey(point string, out output) verdict {
	v, reason := verdict{decision: pass}, text.Head(cmp.Or(out.Specific.Reason, out.Reason, unexplained), longestReason)
	for _, word := range []string{out.Decision, out.Permission, out.Specific.Decision} {
		switch strings.ToLower(word) {
		case "block", deny, "reject":
			v.merge(verdict{decision: deny, reason: reason})
		case ask:
			v.merge(verdict{decision: ask, reason: reason})
		}
	}
	if point == preToolUse && out.Specific.Input.Kind() == '{' {
		v.input = out.Specific.Input
	}
	if out.Specific.Context != "" {
		v.context = []string{text.Head(out.Specific.Context, longestReason)}
	}
	if out.Message != "" {
		r.agent.Notify(out.Message)
	}
	if out.Continue != nil && !*out.Continue {
		r.agent.Stop(core.ThisTurn, event.Abort{Kind: "hook", Reason: cmp.Or(out.StopReason, unexplained)})
	}
	return v
}
