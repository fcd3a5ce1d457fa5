package llm

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/core/base/envproxy"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
)

const (
	userAgent    = "deepseek-cli"
	maxErrorSize = 64 << 10
	// minSecretLength tells a real key from the placeholders that local servers take.
	minSecretLength = 16
)

// An Endpoint is a server and the key that belongs to it.
type Endpoint struct {
	// Key returns the API key, or an error that says where to put one.
	// Without one, no key is sent.
	Key func() (string, error)
	// SaveKey, if set, stores a key for now and for later runs, and returns where.
	SaveKey func(key string) (path string, err error)
	// KeyHeader carries the key, where it is not a bearer token.
	KeyHeader string
	// Header goes with every request.
	Header http.Header
	// A request fails if its first data takes longer than FirstToken, or a
	// later silence lasts Idle. Only what adds to the reply is data.
	FirstToken, Idle time.Duration

	base     *url.URL
	client   *http.Client
	reached  atomic.Bool  // it has answered at least once
	used     atomic.Int64 // when a connection last was, in Unix nanoseconds
	throttle throttle
}

// NewEndpoint returns the endpoint at a base URL.
func NewEndpoint(baseURL string) (*Endpoint, error) {
	base, err := url.Parse(strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(baseURL), "/"), "/chat/completions"))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("it must be an http or https URL, such as https://api.deepseek.com")
	}
	transport := &http.Transport{
		Proxy:               envproxy.For,
		DialContext:         (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
		TLSHandshakeTimeout: 15 * time.Second,
		IdleConnTimeout:     idleTime,
		MaxIdleConnsPerHost: 32,
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
	}
	// A redirect would take the key, and the user's code, somewhere they did not choose.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Endpoint{Header: http.Header{}, base: base, client: &http.Client{Transport: transport, CheckRedirect: stay}}, nil
}

// InProcess returns an endpoint that transport answers for, without a network.
// Messages call it by name.
func InProcess(name string, transport http.RoundTripper) *Endpoint {
	return &Endpoint{Header: http.Header{}, base: &url.URL{Scheme: "local", Host: name}, client: &http.Client{Transport: transport}}
}

// Origin returns the scheme and host, without any credentials in the URL.
func (e *Endpoint) Origin() string { return e.base.Scheme + "://" + e.base.Host }

// Path returns the path of the base URL.
func (e *Endpoint) Path() string { return e.base.Path }

// At returns a new endpoint at another path of the server. The two share
// connections, and nothing else.
func (e *Endpoint) At(path string) *Endpoint {
	base := *e.base
	base.Path, base.RawPath = path, ""
	return &Endpoint{Header: http.Header{}, base: &base, client: e.client}
}

// Check returns the failure that any request would meet for want of a key.
func (e *Endpoint) Check() error {
	_, err := e.key()
	return err
}

// Keyless reports whether there is no key, though one could be saved.
func (e *Endpoint) Keyless() bool {
	if e.SaveKey == nil {
		return false
	}
	_, err := e.Key()
	return errors.Is(err, ErrNoKey)
}

func (e *Endpoint) key() (string, error) {
	if e.Key == nil {
		return "", nil
	}
	key, err := e.Key()
	host := e.base.Hostname()
	switch loopback := host == "localhost" || net.ParseIP(host).IsLoopback(); {
	case errors.Is(err, ErrNoKey) && loopback:
		return "", nil
	case err != nil:
		return "", &event.Failure{Code: CodeMissingKey, Message: err.Error()}
	case strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }):
		return "", &event.Failure{Code: CodeInvalidKey, Message: "the API key holds a space or a character that no key has; copy it again"}
	}
	return key, nil
}

// Call posts a request as JSON, or with none gets the path, and decodes an answer
// of at most limit bytes. An error is an [*event.Failure], or the context's.
func (e *Endpoint) Call(ctx context.Context, path string, request, answer any, limit int) error {
	var body [][]byte
	if request != nil {
		body = append(body, AppendJSON(nil, request))
	}
	err := e.post(ctx, path, "application/json", nil, body, func(body io.Reader) error {
		data, err := io.ReadAll(io.LimitReader(body, int64(limit)+1))
		var refusal struct {
			Error ErrorMember `json:"error"`
		}
		switch {
		case err != nil:
			return err
		case len(data) > limit:
			return &event.Failure{Code: CodeInvalidRequest, Message: fmt.Sprintf("%s answered with more than the limit of %s", e.Origin(), text.Size(limit))}
		case json.Unmarshal(data, &refusal, event.Lenient()) != nil || json.Unmarshal(data, answer, event.Lenient()) != nil:
			return &event.Failure{Code: CodeInvalidRequest, Message: e.Origin() + " did not answer in the API's format; check the base URL"}
		case bool(refusal.Error):
			return StreamFailure(data)
		}
		return nil
	})
	if _, refused := errors.AsType[*event.Failure](err); err == nil || refused {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return e.transportFailure(err)
}

// post sends body, and passes a successful answer to read.
func (e *Endpoint) post(ctx context.Context, path, accept string, header map[string]string, body [][]byte, read func(io.Reader) error) (err error) {
	key, err := e.key()
	if err != nil {
		return err
	}
	defer func() {
		if failure, ok := errors.AsType[*event.Failure](err); ok && len(key) >= minSecretLength {
			failure.Message = strings.ReplaceAll(failure.Message, key, "****")
		}
	}()
	if e.base.Scheme == "https" && !e.reached.Load() {
		go x509.SystemCertPool() //nolint:errcheck // Overlaps loading the roots with the dial, which reports any error.
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.base.JoinPath(path).String(), nil)
	if err != nil {
		return err
	}
	req.GetBody = func() (io.ReadCloser, error) {
		parts := net.Buffers(slices.Clone(body))
		return io.NopCloser(&parts), nil
	}
	req.Body, _ = req.GetBody()
	for _, part := range body {
		req.ContentLength += int64(len(part))
	}
	if req.Header.Set("Content-Type", "application/json"); body == nil {
		req.Method, req.Body, req.GetBody = http.MethodGet, nil, nil
	}
	req.Header.Set("Accept", accept)
	req.Header.Set("User-Agent", userAgent)
	maps.Copy(req.Header, e.Header)
	for name, value := range header {
		req.Header.Set(name, value)
	}
	if key != "" && e.KeyHeader != "" {
		req.Header.Set(e.KeyHeader, key)
	} else if key != "" {
		req.Header.Set("Authorization", "Bearer "+key)
	}

	resp, err := e.client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	defer func() { e.used.Store(time.Now().UnixNano()) }()
	e.reached.Store(true)
	if resp.StatusCode != http.StatusOK {
		detail, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorSize)) // The status says enough.
		return e.refusal(resp, detail)
	}
	return read(resp.Body)
}
