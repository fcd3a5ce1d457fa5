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

// An editor is a client of ACP. Every frame that it gets must fit the schema.
type editor struct{ *peer }

func (w *world) acp(profile string, capabilities args) editor {
	w.Helper()
	e := editor{w.connect("--profile", profile).listen()}
	e.do("initialize", args{"protocolVersion": 1, "clientCapabilities": capabilities})
	w.Cleanup(e.validate)
	return e
}

func (e editor) validate() {
	schemaOf, err := acpSchemas()
	e.check(err)
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, f := range e.frames {
		key, value := f.text("method"), f["params"]
		if id, _ := f["id"].(float64); f["error"] != nil {
			key, value = "error", f["error"]
		} else if key == "" {
			key, value = e.methods[int(id)]+" result", f["result"]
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

func (e editor) place(session string) args {
	return args{"sessionId": session, "cwd": e.dir, "mcpServers": []args{}}
}

func (e editor) open() string {
	e.Helper()
	return e.do("session/new", e.place("")).text("sessionId")
}

func (e editor) ask(session string, blocks ...args) int {
	return e.request("session/prompt", args{"sessionId": session, "prompt": blocks})
}

func (e editor) stops(prompt int, reason string) {
	e.Helper()
	e.equal(e.result(prompt).text("stopReason"), reason)
}

func (e editor) converse(session, prompt string) {
	e.Helper()
	e.stops(e.ask(session, words(prompt)), "end_turn")
}

// updates returns the text at path in each update of a kind.
func (e editor) updates(kind, path string) []string {
	return e.seen("params.update."+path, "params.update.sessionUpdate", kind)
}

// kinds returns those of the updates so far, with "|" for each reply, and no repeats.
func (e editor) kinds() string {
	var kinds []string
	for _, kind := range e.seen("params.update.sessionUpdate") {
		if kind = cmp.Or(kind, "|"); len(kinds) == 0 || kinds[len(kinds)-1] != kind {
			kinds = append(kinds, kind)
		}
	}
	return strings.Join(kinds, " ")
}

func (e editor) choose(request frame, option string) {
	e.answer(request, args{"outcome": args{"outcome": "selected", "optionId": option}})
}
