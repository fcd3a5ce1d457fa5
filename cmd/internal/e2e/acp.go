//go:build unix

package e2e

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"

	protocol "github.com/coder/acp-go-sdk"
	"github.com/go-json-experiment/json"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// acpSchemas are the protocol's own, which its Go library carries: for a
// method's parameters under its name, and for its result under "name result".
var acpSchemas = sync.OnceValues(func() (func(key string) (*jsonschema.Resolved, error), error) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/coder/acp-go-sdk").Output()
	if err != nil {
		return nil, err
	}
	source, err := os.ReadFile(strings.TrimSpace(string(dir)) + "/schema/schema.json")
	var root jsonschema.Schema
	if err = cmp.Or(err, json.Unmarshal(source, &root)); err != nil {
		return nil, err
	}
	resolvers := map[string]func() (*jsonschema.Resolved, error){}
	for name, definition := range root.Defs {
		key, _ := definition.Extra["x-method"].(string)
		if strings.HasSuffix(name, "Response") {
			key += " result"
		} else if name == "Error" {
			key = "error"
		}
		resolvers[key] = sync.OnceValues(func() (*jsonschema.Resolved, error) {
			return (&jsonschema.Schema{Ref: "#/$defs/" + name, Defs: root.CloneSchemas().Defs}).Resolve(nil)
		})
	}
	return func(key string) (*jsonschema.Resolved, error) {
		if resolvers[key] == nil {
			return nil, fmt.Errorf("version %s of the schema has no %q", protocol.SchemaVersion, key)
		}
		return resolvers[key]()
	}, nil
})

// An Editor is a client of ACP. Every frame that it gets must fit the schema.
type Editor struct{ *Peer }

// ACP starts a profile that speaks ACP, and initializes it as a client with these capabilities.
func (w *World) ACP(profile string, capabilities llmtest.Args) Editor {
	w.Helper()
	e := Editor{w.Connect("--profile", profile).Listen()}
	e.Do("initialize", llmtest.Args{"protocolVersion": 1, "clientCapabilities": capabilities})
	w.Cleanup(e.validate)
	return e
}

// validate checks each frame that has come against the protocol's schema.
func (e Editor) validate() {
	schemaOf, err := acpSchemas()
	e.Check(err)
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, f := range e.Frames {
		key, value := f.Text("method"), f["params"]
		if id, _ := f["id"].(float64); f["error"] != nil {
			key, value = "error", f["error"]
		} else if key == "" {
			key, value = e.Methods[int(id)]+" result", f["result"]
		}
		schema, err := schemaOf(key)
		if err == nil {
			err = schema.Validate(value)
		}
		if err != nil {
			e.Errorf("%.600s does not fit the schema: %.600v", fmt.Sprint(f), err.Error())
		}
	}
}

// Place returns the parameters that open or load a session in the project.
func (e Editor) Place(session string) llmtest.Args {
	return llmtest.Args{"sessionId": session, "cwd": e.Dir, "mcpServers": []llmtest.Args{}}
}

// Open begins a session, and returns its id.
func (e Editor) Open() string {
	e.Helper()
	return e.Do("session/new", e.Place("")).Text("sessionId")
}

// Ask sends a prompt, and returns the request's id without waiting.
func (e Editor) Ask(session string, blocks ...llmtest.Args) int {
	return e.Request("session/prompt", llmtest.Args{"sessionId": session, "prompt": blocks})
}

// Stops waits for the turn of a prompt, which must end for this reason.
func (e Editor) Stops(prompt int, reason string) {
	e.Helper()
	e.Equal(e.Result(prompt).Text("stopReason"), reason)
}

// Converse sends a prompt, and waits for its turn to complete.
func (e Editor) Converse(session, prompt string) {
	e.Helper()
	e.Stops(e.Ask(session, Words(prompt)), "end_turn")
}

// Updates returns the text at path in each update of a kind.
func (e Editor) Updates(kind, path string) []string {
	return e.Seen("params.update."+path, "params.update.sessionUpdate", kind)
}

// Kinds lists the kinds of the updates so far, with "|" for each reply, and no repeats.
func (e Editor) Kinds() string {
	var kinds []string
	for _, kind := range e.Seen("params.update.sessionUpdate") {
		if kind = cmp.Or(kind, "|"); len(kinds) == 0 || kinds[len(kinds)-1] != kind {
			kinds = append(kinds, kind)
		}
	}
	return strings.Join(kinds, " ")
}

// Choose answers a request for permission with one of its options.
func (e Editor) Choose(request Frame, option string) {
	e.Answer(request, llmtest.Args{"outcome": llmtest.Args{"outcome": "selected", "optionId": option}})
}
