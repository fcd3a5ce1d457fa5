package profiles

import (
	"fmt"
	"testing"
)

func TestAConfiguredScheduleIsKeptToInAnOutage(t *testing.T) {
	for configured, want := range map[string]string{
		"{}":                             "5 10m0s 500ms 10s",
		"{retryableCodes: [SERVER]}":     "5 10m0s 500ms 10s",
		"{maxRetries: 5}":                "5 0s 500ms 10s",
		"{maxRetries: 0}":                "0 0s 500ms 10s",
		"{backoff: {initialDelayMs: 1}}": "5 0s 1ms 10s",
		"{backoff: {maxDelayMs: 2000}}":  "5 0s 500ms 2s",
	} {
		engine, _, err := build(t, "settings.yaml", "llm-deepseek: {retryPolicy: "+configured+"}")
		if err != nil {
			t.Fatal(err)
		}
		p := engine.Routes[officialRoute].Retry
		if got := fmt.Sprint(p.MaxRetries, p.Patience, p.Initial, p.Max); got != want {
			t.Errorf("%s gives %s, want %s", configured, got, want)
		}
	}
}
