//go:build unix

package e2e

import (
	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/sandbox"
)

// A Diagnosis is one finding of doctor --json.
type Diagnosis struct {
	Check  string        `json:"check"`
	Status string        `json:"status"`
	Detail string        `json:"detail"`
	Fix    string        `json:"fix"`
	Rung   sandbox.Rung  `json:"rung"`
	Gaps   []sandbox.Gap `json:"gaps"`
}

// Doctor returns the last finding of each check. Neither form of the report may hold a secret.
func (w *World) Doctor(status int, secrets ...string) map[string]Diagnosis {
	w.Helper()
	plain, r := w.Start("doctor").Exits(status), w.Start("doctor", "--json").Exits(status)
	w.Lacks(plain.Stdout+r.Stdout, append(secrets, llmtest.Key)...)
	w.Equal(plain.Stderr+r.Stderr, "")
	var report struct {
		OK     bool        `json:"ok"`
		Checks []Diagnosis `json:"checks"`
	}
	w.Check(json.Unmarshal([]byte(r.Stdout), &report))
	w.Equal(report.OK, status == 0)
	found := map[string]Diagnosis{}
	for _, d := range report.Checks {
		found[d.Check] = d
		if d.Status == "fail" && d.Fix == "" {
			w.Errorf("no fix is given for %s", d.Detail)
		}
		w.Has(plain.Stdout, d.Fix)
	}
	w.Equal(len(found), 10)
	return found
}
