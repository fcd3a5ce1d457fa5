package hook

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/deepseek/deepseek/core/base/text"
)

// handlerJSON is one hook as it is written.
type handlerJSON struct {
	Type    string  `json:"type"`
	If      located `json:"if"`
	Timeout float64 `json:"timeout"` // seconds
	Status  string  `json:"statusMessage"`
	Once    bool    `json:"once"` // Claude Code too ignores it in a file.

	Command string   `json:"command"`
	Args    []string `json:"args"` // If it is not nil, there is no shell.
	Shell   string   `json:"shell"`
	Async   bool     `json:"async"`
	Rewake  bool     `json:"asyncRewake"`

	URL       string            `json:"url"`
	Headers   map[string]string `json:"headers"`
	Variables []string          `json:"allowedEnvVars"`

	Rest members `json:",embed"`
}

const handlerKeys = "type if timeout statusMessage command args shell async asyncRewake url headers allowedEnvVars"

// A handler is one hook that can run.
type handler struct {
	handlerJSON
	id      string
	point   point
	matcher matcher
}

// readHandler adds a hook to the file, or a warning that it never runs.
func (p parser) readHandler(at point, chosen matcher, written handlerJSON) (err error) {
	h := &handler{written, fmt.Sprintf("%s:%d", at.name, len(p.hooks[at.name])+1), at, chosen}
	switch kind := cmp.Or(plainly(h.Type), "command"); {
	case text.Resembles(kind, "command"):
		h.Type = "command"
		err = p.checkCommand(h)
	case text.Alike(kind, "http"):
		h.Type = "http"
		err = p.checkURL(h)
	default:
		p.warn("a %s hook of type %q never runs; only command and http hooks do", at.name, h.Type)
		return nil
	}
	if err != nil {
		return err
	}
	if err := noteUnused(p, "hooks.*.hooks.", h.Rest, handlerKeys); err != nil {
		return err
	}
	if h.If.text != "" {
		if !at.tools {
			p.warn("a %s hook with an \"if\" never runs, as there is no call to try it on", at.name)
			return nil
		}
		if h.matcher, err = p.narrow(chosen, h.If); err != nil {
			return err
		}
	}
	if h.background() && at.guards {
		p.warn("a %s hook with \"async\" cannot block anything, as nothing waits for it", at.name)
	}
	p.hooks[at.name] = append(p.hooks[at.name], h)
	return nil
}

// claudeVariable finds the variables of Claude Code's that a command uses, and has no default for.
var claudeVariable = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{?(CLAUDE_\w+|user_config\.\w+)(?:$|[^\w:-])`)
})

func (p parser) checkCommand(h *handler) error {
	switch {
	case strings.TrimSpace(h.Command) == "":
		return errors.New(`it needs a "command"`)
	case !slices.Contains([]string{"", "bash", "powershell"}, h.Shell):
		return fmt.Errorf("%q is not a shell; use bash or powershell", h.Shell)
	}
	for _, found := range claudeVariable().FindAllStringSubmatch(h.Command+" "+strings.Join(h.Args, " "), -1) {
		name := found[1]
		inFile := slices.ContainsFunc(p.env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
		if name != projectVariable && name != pluginVariable && !inFile {
			p.warn("a hook uses %s, which is not set for it here", name)
		}
	}
	return nil
}

// requestLimits are the settings with which Claude Code restricts http hooks.
func requestLimits() []string { return []string{"allowedHttpHookUrls", "httpHookAllowedEnvVars"} }

func (p parser) checkURL(h *handler) error {
	target, err := url.Parse(h.URL)
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return errors.New(`it needs a "url" that starts with http:// or https://`)
	}
	for _, limit := range requestLimits() {
		if p.unused[limit] {
			return fmt.Errorf("%q cannot be enforced here; remove that key, or the http hooks", limit)
		}
	}
	return nil
}

func (h *handler) background() bool { return h.Async || h.Rewake }

// limit returns how long the hook may run, or 0 if it does not say.
func (h *handler) limit() time.Duration {
	const day = 24 * 60 * 60
	return time.Duration(min(max(h.Timeout, 0), day) * float64(time.Second))
}

func (h *handler) when() string {
	when := strings.TrimSpace(h.point.name + " " + h.matcher.written)
	if h.If.text != "" {
		when += " if " + h.If.text
	}
	if h.background() {
		when += " (in the background)"
	}
	return when
}

// what says exactly what the hook runs or sends.
func (h *handler) what() string {
	switch {
	case h.Type == "http":
		words := []string{"POST", h.URL}
		for _, name := range slices.Sorted(maps.Keys(h.Headers)) {
			words = append(words, strconv.Quote(name+": "+h.Headers[name]))
		}
		if len(h.Variables) > 0 {
			words = append(words, "with your variables", quoteAll(h.Variables))
		}
		return strings.Join(words, " ")
	case h.Args != nil:
		return "(no shell) " + quoteAll(append([]string{h.Command}, h.Args...))
	case h.Shell == "powershell":
		return "(PowerShell) " + h.Command
	}
	return h.Command
}

// String names the hook in a message. It leaves out what may be a credential of a request.
func (h *handler) String() string {
	what := strings.Join(append([]string{h.Command}, h.Args...), " ")
	if target, err := url.Parse(h.URL); err == nil && h.Type == "http" {
		what = target.Host
	}
	return fmt.Sprintf("the %s hook %q", h.point.name, text.Brief(what, 80))
}

func quoteAll(words []string) string { return strings.Trim(fmt.Sprintf("%q", words), "[]") }
