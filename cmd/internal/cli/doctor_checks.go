package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/mcp"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/profiles"
	"github.com/deepseek/deepseek/profiles/home"
	"github.com/deepseek/deepseek/profiles/mcpconfig"
	"github.com/deepseek/deepseek/profiles/rows"
)

// probeTime bounds each thing that doctor tries.
const probeTime = 10 * time.Second

// A doctor examines the set-up. With a broken configuration it has no engine or agent.
type doctor struct {
	*launcher
	dir, home, userHome string
	engine              *core.Engine
	agent               *core.Agent
}

func (d *doctor) examine(ctx context.Context) []finding {
	findings := append([]finding{d.checkHome()}, d.checkConfig(ctx)...)
	if d.agent == nil {
		// The defaults will not do: the key may be meant for an endpoint that a patch names.
		for _, check := range []string{"project", "prompts", "key", "endpoint", "mcp"} {
			findings = append(findings, finding{Check: check, Status: statusSkipped, Detail: "it depends on the configuration"})
		}
		box := sandbox.New(sandbox.Config{Home: d.home, UserHome: d.userHome})
		defer box.Close()
		return append(findings, d.checkCommands(ctx, box.Scope, sandbox.Policy{Mode: sandbox.WorkspaceWrite, Roots: []string{d.dir}})...)
	}
	defer d.agent.Session().Close() //nolint:errcheck // It has stored nothing.
	_, policy := d.agent.Permissions()
	findings = append(findings, d.checkPrompts()...)
	return slices.Concat(findings, d.checkAccount(ctx), d.checkServers(ctx), d.checkCommands(ctx, d.agent.Scope, policy))
}

func (d *doctor) keys() []string {
	if d.engine == nil || d.engine.Sandbox.Keys == nil {
		return nil
	}
	return d.engine.Sandbox.Keys()
}

func (d *doctor) checkHome() finding {
	own, err := home.Find()
	if err != nil {
		return failed("home", err, "Set HOME or DSH_HOME")
	}
	d.home, d.userHome = own.Dir, own.User
	var probe *os.File
	if err = os.MkdirAll(d.home, 0o700); err == nil {
		probe, err = os.CreateTemp(d.home, ".doctor-")
	}
	if err == nil {
		_, err = probe.WriteString("A full disk can still create an empty file.\n")
		err = errors.Join(err, probe.Close(), os.Remove(probe.Name()))
	}
	if err != nil {
		return failed("home", fmt.Errorf("sessions cannot be saved in %s: %w", d.home, text.Cause(err)), "Make it a directory that you can write, or set DSH_HOME to one")
	}
	return passed("home", d.home)
}

func (d *doctor) checkConfig(ctx context.Context) (findings []finding) {
	const fix = "Correct or remove what it names"
	warn := func(message string) { findings = append(findings, failed("config", errors.New(message), fix)) }
	dir, err := os.Getwd()
	if err == nil {
		d.dir, err = core.Directory(dir)
	}
	if err != nil {
		return []finding{failed("config", fmt.Errorf("cannot find the current directory: %w", err), "Change to one that exists")}
	}
	d.profile, err = profiles.Load(profiles.Options{Profile: d.profileName, Patches: d.patches, Dir: d.dir, Warn: warn})
	if err == nil {
		_, err = d.profile.App()
	}
	if err == nil {
		var built rows.Assembly
		built, err = d.profile.Assemble(d.dir)
		d.engine = built.Engine
	}
	if err == nil {
		err = d.open(ctx, warn)
	}
	if err != nil {
		warn(err.Error())
	}
	if findings != nil {
		return findings
	}
	return []finding{passed("config", strings.Join(append([]string{"the profile " + d.profileName}, d.profile.PatchFiles()...), "\nwith "))}
}

// open starts a session as any front-end would, and keeps its agent for the checks to look into.
func (d *doctor) open(ctx context.Context, warn func(string)) error {
	var agent *core.Agent
	keep := func(a *core.Agent) core.Parts {
		agent = a
		return core.Parts{}
	}
	_, updates, err := d.engine.Open(ctx, core.Options{Dir: d.dir, Ephemeral: true, Features: []core.Feature{keep}})
	if err != nil {
		return err
	}
	defer updates.Close() // Later notices are other checks' business.
	d.agent = agent
	for _, update := range updates.Take() {
		if notice, ok := update.Data.(event.Notice); ok {
			warn(notice.Text)
		}
	}
	return nil
}

func (d *doctor) checkAccount(ctx context.Context) []finding {
	choice, _ := d.agent.Model()
	route := d.engine.Routes[choice.Provider]
	endpoint := route.Endpoint
	signIn := fmt.Sprintf("Run %s and paste a key, or export one", d.program)
	key, keyFinding := "", passed("key", "none is set, and this endpoint needs none")
	if err := endpoint.Check(); err != nil {
		keyFinding = failed("key", err, signIn)
	} else if endpoint.Key != nil {
		if key, _ = endpoint.Key(); key != "" { // Check has passed, so an error means only that there is none.
			keyFinding.Detail = "from " + d.profile.KeySource(key)
		}
	}
	reached, refused := checkEndpoint(ctx, route, key, choice.Model)
	switch {
	case refused && key != "":
		keyFinding = failed("key", fmt.Errorf("%s refused the key %s", endpoint.Origin(), keyFinding.Detail), "Replace it there with a key for this endpoint")
	case refused && keyFinding.Status == statusOK:
		keyFinding = failed("key", fmt.Errorf("%s wants a key, and none is set", endpoint.Origin()), signIn)
	}
	return []finding{keyFinding, reached}
}

func checkEndpoint(ctx context.Context, route *llm.Route, key, model string) (f finding, keyRefused bool) {
	const fix = "Check the network and any proxy, and the URL in DEEPSEEK_BASE_URL or the route's baseURL"
	endpoint := route.Endpoint
	if !strings.HasPrefix(endpoint.Origin(), "http") {
		return passed("endpoint", "the model is scripted"), false
	}
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	began := time.Now()
	listed, refused, err := endpoint.Try(ctx, key)
	failure, answered := errors.AsType[*event.Failure](err)
	switch {
	case len(listed) > 0 && !lists(listed, model) && !lists(listed, route.Successors[model]):
		return unlistedModel(endpoint, model, listed), false
	case err == nil || refused:
		return passed("endpoint", fmt.Sprintf("%s answered in %d ms; the model is %s", endpoint.Origin(), time.Since(began).Milliseconds(), model)), refused
	case answered && (failure.Status == http.StatusNotFound || failure.Status == http.StatusMethodNotAllowed):
		return finding{
			Check: "endpoint", Status: statusWarn, Detail: endpoint.Origin() + " answered, but lists no models, so the key could not be tried",
			Fix: "If requests fail, check the path of the base URL",
		}, false
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("%s did not answer within %v", endpoint.Origin(), probeTime)
	}
	return failed("endpoint", err, fix), false
}

// lists reports whether a model is among those that a server lists, as it is or
// with a tag: Ollama adds :latest, and OpenRouter takes variants such as :nitro.
func lists(listed []string, model string) bool {
	untagged, _, _ := strings.Cut(model, ":")
	return model != "" && slices.ContainsFunc(listed, func(id string) bool {
		prefix, wildcard := strings.CutSuffix(id, "*")
		return id == model || id == model+":latest" || id == untagged || wildcard && strings.HasPrefix(model, prefix)
	})
}

func unlistedModel(endpoint *llm.Endpoint, model string, listed []string) finding {
	const longest = 300
	others := text.Brief(strings.Join(listed, ", "), longest)
	err := fmt.Errorf("%s does not list the model %s; it has %s", endpoint.Origin(), model, others)
	f := failed("endpoint", err, "Name one of those in agent-default-model, or with /model")
	if len(listed) == 1 { // A server with one model, such as llama.cpp, may answer to any name.
		f.Status = statusWarn
	}
	return f
}

func (d *doctor) checkServers(ctx context.Context) (findings []finding) {
	for _, server := range mcp.Probe(ctx, d.agent) {
		f := passed("mcp", core.DescribeServers([]core.ServerState{server}, func(path string) string { return path }))
		if server.Problem != nil && server.LeftOut == "" {
			f.Status = statusFail
			f.Fix = "Correct its entry, or turn it off"
		}
		if f.Fix != "" && filepath.Base(server.Source) == mcpconfig.FileName {
			f.Fix += fmt.Sprintf(": %s mcp disable %s", d.program, server.Name)
		}
		if login, needed := errors.AsType[*mcp.LoginError](server.Problem); needed {
			f.Fix = login.Command
		}
		findings = append(findings, f)
	}
	if findings == nil {
		return []finding{passed("mcp", "there are no servers")}
	}
	return findings
}
