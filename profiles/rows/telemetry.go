package rows

import (
	"errors"
	"net/url"
	"os"
	"strings"

	"github.com/deepseek/deepseek/core/feature/telemetry"
)

// harnessDomain is where Harness's own collectors are. Its users' rows name them.
const harnessDomain = ".deepseeksvc.com"

// telemetryRow adds nothing unless the row gives the address of a collector of the user's own.
func telemetryRow(b *builder, configure reader) error {
	c := telemetry.Config{Prices: b.Engine.Prices, Secrets: b.secrets()}
	var address, headers value
	on := true
	off := func() { on = false }
	err := configure(keys{
		"mode":           oneOf{"FULL": func() {}, "DISABLED": off, "FEEDBACK_ONLY": off}, // We take no feedback.
		"captureContent": &c.Content,
		"exporter": keys{"url": &address, "headers": &headers}.
			Ignoring("compression", "timeoutMillis", "keepAlive", "concurrencyLimit", "httpAgentOptions", "userAgent"),
	}.Ignoring("processor", "shutdownTimeoutMillis", "maxRequestBytes"))
	if err != nil || !on || os.Getenv("DSH_TELEMETRY_DISABLED") != "" {
		return err
	}

	var written string
	address.Key = "exporter.url"
	if err := b.decoder().Decode(address, &written); err != nil || written == "" {
		return err
	}
	if c.URL, err = tracesURL(written); err != nil {
		return address.Errorf("%w", err)
	}
	if host := strings.TrimSuffix(strings.ToLower(c.URL.Hostname()), "."); strings.HasSuffix("."+host, harnessDomain) {
		b.Warn(address.Errorf("telemetry stays off, as %s is Harness's collector; name your own", host).Error())
		return nil
	}
	headers.Key = "exporter.headers"
	if c.Headers, err = b.readVariables(headers); err != nil {
		return err
	}
	b.noteSecretsIn(headers, everyName)
	b.Engine.Sandbox.Endpoints = append(b.Engine.Sandbox.Endpoints, c.URL.String())
	b.add(telemetry.Feature(c))
	return nil
}

// tracesURL returns where a collector takes spans. Harness sends logs, so its rows have the path for those.
func tracesURL(written string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(written))
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("it must be an http or https URL for OTLP over HTTP, such as http://localhost:4318")
	}
	if base, ofLogs := strings.CutSuffix(strings.TrimRight(address.Path, "/"), "/v1/logs"); ofLogs || base == "" {
		address.Path = base + "/v1/traces"
	}
	return address, nil
}
