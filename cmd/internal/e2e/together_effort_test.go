//go:build unix

package e2e

import (
	"fmt"
	"testing"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

func TestDefaultEffortStaysWithItsProvider(t *testing.T) {
	w := newWorld(t)
	w.patch(fmt.Sprintf("- {id: llm-pi-ai, config: {providers: {mine: {baseURL: '%s/v1', apiKeyEnv: DEEPSEEK_API_KEY, models: [{id: deepseek-flash}]}}}}", w.api.URL))
	for first, want := range map[string]string{"--json": "", "--effort=max": "max"} {
		w.begin(first, "go")
		w.begin("resume", "--last", "--provider", "mine", "-m", "deepseek-flash", "go on")
		w.equal(w.api.Last().Effort, want)
	}

	e := w.acp("acp", args{})
	id := e.open()
	for _, c := range [][2]string{{"mine/deepseek-flash", ""}, {"deepseek-v4-flash", "high"}} {
		w.api.Script(llmtest.Say("Noted."))
		e.do("session/set_config_option", args{"sessionId": id, "configId": "model", "value": c[0]})
		e.converse(id, "go")
		w.equal(w.api.Last().Effort, c[1])
	}
}
