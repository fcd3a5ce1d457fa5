//go:build unix

package exec_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// Whatever can be checked beforehand fails with one message, and leaves no session and no request.
func TestBadInput(t *testing.T) {
	for name, tt := range map[string]struct {
		args  string
		files map[string]string
		env   map[string]string
		want  []string
	}{
		"no task":               {args: "", want: []string{"there is no task"}},
		"unknown flag":          {args: "--frobnicate go", want: []string{"unknown flag: --frobnicate", "deepseek exec --help"}},
		"bad mode":              {args: "-s open go", want: []string{`"open" is not a sandbox mode`, "read-only, workspace-write"}},
		"bad policy":            {args: "-a always go", want: []string{"use ask or never"}},
		"bad effort":            {args: "--effort huge go", want: []string{"off, low, high or max"}},
		"two shortcuts":         {args: "--full-auto --dangerously-bypass-approvals-and-sandbox go", want: []string{"exclude each other"}},
		"shortcut and mode":     {args: "--yolo -s read-only go", want: []string{"not both"}},
		"shortcut and policy":   {args: "--full-auto -a ask go", want: []string{"not both"}},
		"ephemeral resume":      {args: "--ephemeral resume --last go", want: []string{"cannot be combined"}},
		"zero budget":           {args: "--max-steps 0 go", want: []string{"must be more than 0"}},
		"unpriced budget":       {args: "--max-cost 1 -m other go", want: []string{"price of other is unknown", "settings.yaml"}},
		"unknown provider":      {args: "--provider nope go", want: []string{`no provider "nope"`, "deepseek-official"}},
		"resume nothing":        {args: "resume", want: []string{"id, or --last"}},
		"all without last":      {args: "resume --all x go", want: []string{"--all needs --last"}},
		"last without resume":   {args: "--last go", want: []string{"belong to resume"}},
		"unknown session":       {args: "resume ../nope go", want: []string{`cannot resume "../nope": no such session`, "check the id"}},
		"no last session":       {args: "resume --last go", want: []string{"no session has been started in", "--all"}},
		"missing directory":     {args: "-C nowhere go", want: []string{"nowhere: no such file", "name a directory"}},
		"file as added dir":     {args: "--add-dir f go", files: map[string]string{"f": ""}, want: []string{"not a directory"}},
		"missing output folder": {args: "-o no/out.txt go", want: []string{"cannot write the result to no/out.txt"}},
		"directory as output":   {args: "-o . go", want: []string{"is a directory"}},
		"missing image":         {args: "-i x.png go", want: []string{"cannot use the image x.png", "check its path"}},
		"text as image":         {args: "-i x.png go", files: map[string]string{"x.png": "hello"}, want: []string{"not a PNG, JPEG, WebP or GIF"}},
		"cut image":             {args: "-i x.png go", files: map[string]string{"x.png": e2e.Picture(50, 50)[:60]}, want: []string{"damaged", "export it again"}},
		"image for Pro":         {args: "-m deepseek-v4-pro -i x.png go", files: map[string]string{"x.png": e2e.Picture(5, 5)}, want: []string{"does not take images"}},
		"too many images":       {args: strings.Repeat("-i x.png ", 21) + "go", want: []string{"limit of 20"}},
		"missing schema":        {args: "--output-schema s.json go", want: []string{"cannot use the schema s.json: no such file"}},
		"broken schema":         {args: "--output-schema s.json go", files: map[string]string{"s.json": "{\n\"type\": \"object\",,\n}"}, want: []string{"s.json", "line 2"}},
		"array schema":          {args: "--output-schema s.json go", files: map[string]string{"s.json": `{"type":"array"}`}, want: []string{`"type": "object"`}},
		"missing patch":         {args: "--patch p.yml go", want: []string{"cannot read the patch p.yml", "check its path"}},
		"broken patch":          {args: "--patch p.yml go", files: map[string]string{"p.yml": "- id: approval\n  config: [\n"}, want: []string{"p.yml:2: not valid YAML"}},
		"unknown key": {
			args: "--patch p.yml go", files: map[string]string{"p.yml": "- id: llm-deepseek\n  config:\n    maxToken: 5\n"},
			want: []string{`p.yml:3: llm-deepseek: unknown key "maxToken"`, "maxTokens"},
		},
		"unknown profile": {args: "--profile nope go", want: []string{`there is no profile "nope"`}},
		"bad base URL":    {args: "go", env: map[string]string{"DEEPSEEK_BASE_URL": "localhost:1"}, want: []string{"DEEPSEEK_BASE_URL", "http or https URL"}},
		"bad default":     {args: "go", env: map[string]string{"DSH_PERMISSION_MODE": "open"}, want: []string{"DSH_PERMISSION_MODE", "not a sandbox mode"}},
		"pasted key":      {args: "go", env: map[string]string{"DEEPSEEK_API_KEY": "sk-abc…"}, want: []string{"INVALID_CREDENTIAL", "copy it again"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := e2e.NewWorld(t)
			for path, content := range tt.files {
				w.Write(path, content)
			}
			maps.Copy(w.Env, tt.env)
			w.FailsBeforeATurn(strings.Fields(tt.args), tt.want...)
		})
	}
}

// remote makes the API seem to be on another host, which only a proxy on loopback can reach.
func remote(w *e2e.World) {
	w.Env["DEEPSEEK_BASE_URL"], w.Env["HTTP_PROXY"] = "http://api.example.invalid/v1/", w.API.URL
}

func TestMissingKey(t *testing.T) {
	w := e2e.NewWorld(t)
	remote(w)
	delete(w.Env, "DEEPSEEK_API_KEY")
	w.FailsBeforeATurn([]string{"go"}, "MISSING_CREDENTIAL", "set DEEPSEEK_API_KEY", w.DSHHome+"/.env")
}

func TestProxyFromTheEnvironment(t *testing.T) {
	w := e2e.NewWorld(t)
	remote(w)
	w.API.Script(say("Through the proxy."))
	w.Equal(w.OK("exec", "go").Stdout, "Through the proxy.\n")
	w.Equal(w.API.Last().Path, "/v1/chat/completions")
}

func TestLoopbackNeedsNoKey(t *testing.T) {
	w := e2e.NewWorld(t)
	delete(w.Env, "DEEPSEEK_API_KEY")
	w.API.Configure(llmtest.Options{Keyless: true})
	w.API.Script(say("ok"))
	w.OK("exec", "go")
}

// A failed turn says why once, and its prompt is still there to resume.
func TestFailedTurn(t *testing.T) {
	gone := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	t.Cleanup(gone.Close)
	for name, tt := range map[string]struct {
		env   map[string]string
		reply llmtest.Reply
		want  []string
	}{
		"unreachable": {env: map[string]string{"DEEPSEEK_BASE_URL": gone.URL}, want: []string{"UNREACHABLE: cannot reach " + gone.URL, "check the base URL"}},
		"401":         {env: map[string]string{"DEEPSEEK_API_KEY": "sk-wrong"}, want: []string{"AUTH: ", "401", "****rong is invalid", "check that the API key"}},
		"402":         {reply: llmtest.Refuse(402, "Insufficient Balance"), want: []string{"QUOTA: ", "Insufficient Balance", "top up"}},
		"echoed key":  {reply: llmtest.Refuse(403, "no access for "+llmtest.Key), want: []string{"no access for ****;"}},
		"redirect":    {reply: llmtest.Reply{Status: 307, Header: http.Header{"Location": {gone.URL}}}, want: []string{"redirects to " + gone.URL}},
		"web page":    {reply: llmtest.Reply{Status: 200, Body: "\n<html>"}, want: []string{"a web page", "check the base URL"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := e2e.NewWorld(t)
			w.Patch(e2e.QuickRetries)
			w.API.Configure(llmtest.Options{Lenient: true})
			good := maps.Clone(w.Env)
			maps.Copy(w.Env, tt.env)
			w.API.Script(tt.reply, tt.reply)

			r := w.Fails("exec", "first try")
			w.Equal(r.Stdout, "")
			w.Equal(strings.Count(r.Stderr, "\n"), 1)
			w.Has(r.Stderr, tt.want...)

			r = w.Fails("exec", "--json", "my long prompt")
			w.Equal(r.Stderr, "")
			w.Equal(len(r.Lines()), 3)
			w.Equal(r.Last().Type, "turn.failed")
			w.Has(r.Last().Error.Message, tt.want...)

			w.Env = good
			w.API.Script(say("Now it works."))
			w.OK("exec", "resume", r.Lines()[0].ThreadID, "again")
			w.Equal(w.API.Last().Texts("user")[0], "my long prompt")
		})
	}
}

func TestRetriedReplyShowsOnce(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch(e2e.QuickRetries)
	w.API.Script(llmtest.Refuse(503, "busy"), llmtest.Reply{Text: "The ans", Calls: []llmtest.Call{bash("touch ran")}, Cut: true},
		llmtest.Reply{Reasoning: "Only thought."}, say(`<｜DSML｜tool_calls><｜DSML｜invoke name="bash">`), say("The answer."))
	r := w.OK("exec", "--json", "go")
	w.Equal(len(r.Lines()), 4)
	w.Equal(r.Lines()[2].Item.Text, "The answer.")
	w.Equal(w.Exists("ran"), false)
	w.Equal(w.API.Last().Body, w.API.Await(1).Body)
}

func TestUnwritableHomeStopsTheRun(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Env["DSH_HOME"] = w.Write("file", "") + "/home"
	w.FailsBeforeATurn([]string{"go"}, "cannot save the session")
	w.API.Script(say("ok"))
	w.OK("exec", "--ephemeral", "go")
}

func TestRefusedInputDoesNotWedgeTheSession(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Patch("- {id: llm-deepseek, config: {defaultContextWindow: 20000}}\n" + e2e.PlainLogs)
	w.API.Configure(llmtest.Options{Window: 20_000, Lenient: true})
	w.Write("risky.txt", "forbidden words")
	w.API.Script(use(read("risky.txt")), llmtest.Refuse(400, "Content Exists Risk"))
	w.Has(w.Fails("exec", "read it").Stderr, "CONTENT_FILTER: ", "has been set aside")
	w.Has(w.Fails("exec", "resume", "--last", strings.Repeat("enormous ", 12_000)).Stderr, "CONTEXT_WINDOW_EXCEEDED: ", "has been set aside")

	w.Resumed("--last")
	w.Lacks(string(w.API.Last().Body), "forbidden words", "enormous enormous")
	w.Has(w.Read(w.Logs()[0]), "forbidden words", "enormous enormous")
}
