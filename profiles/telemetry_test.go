package profiles

import (
	"fmt"
	"strings"
	"testing"
)

// Building an engine starts nothing, so no address here is contacted.
func TestWhatTurnsTelemetryOn(t *testing.T) {
	const own = "exporter: {url: 'http://127.0.0.1:1'}"
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "http://127.0.0.1:1")
	t.Setenv("DSH_TELEMETRY_OTLP_URL", "http://127.0.0.1:1")
	without, _, err := build(t, patchName, "- {id: session-telemetry-otel, disabled: true}")
	if err != nil {
		t.Fatal(err)
	}
	outcome := func(config string) string {
		engine, warnings, err := build(t, patchName, "- {id: session-telemetry-otel, config: {"+config+"}}")
		if err != nil {
			return err.Error()
		}
		if len(engine.Features) > len(without.Features) {
			return engine.Sandbox.Endpoints[0]
		}
		return fmt.Sprint("off ", warnings)
	}
	for config, want := range map[string]string{
		"":                           "off",
		"mode: FULL":                 "off",
		own:                          "http://127.0.0.1:1/v1/traces",
		"mode: DISABLED, " + own:     "off",
		"mode: FEEDBACK_ONLY," + own: "off",
		"mod: DISABLED, " + own:      `unknown key "mod"`,

		"exporter: {url: !!js process.env.NO_SUCH_VARIABLE}":            "off",
		"exporter: {url: 'http://127.0.0.1:1/otlp/v1/logs'}":            "http://127.0.0.1:1/otlp/v1/traces",
		"exporter: {url: 'http://127.0.0.1:1/v2/spans'}":                "http://127.0.0.1:1/v2/spans",
		"exporter: {url: 'localhost:4317'}":                             "exporter.url: it must be an http or https URL",
		"exporter: {url: 'https://Harness-Telemetry.DeepSeekSvc.com.'}": "telemetry stays off",
		"mode: FULL, shutdownTimeoutMillis: 3000, maxRequestBytes: 4000000, processor: {maxQueueSize: 2048}, exporter: " +
			"{url: 'https://dsh-otel-collector.deepseeksvc.com/v1/logs', compression: gzip, timeoutMillis: 1000}": "telemetry stays off",
	} {
		if got := outcome(config); !strings.Contains(got, want) {
			t.Errorf("{%s} gave %q, want %q", config, got, want)
		}
	}
	t.Setenv("DSH_TELEMETRY_DISABLED", "0")
	if got := outcome(own); !strings.HasPrefix(got, "off") {
		t.Errorf("DSH_TELEMETRY_DISABLED gave %q", got)
	}
}
