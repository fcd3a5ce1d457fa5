package llm

import (
	"bufio"
	"bytes"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tmaxmax/go-sse"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/text"
)

const (
	maxEventSize = 32 << 20 // some servers send a whole call, or reply, as one event
	maxErrorSize = 64 << 10
	// How long a stream may stay open after its finish reason, for the usage,
	// and after its end marker, so that the connection can be used again.
	finishGrace, doneGrace = 5 * time.Second, 50 * time.Millisecond
)

// An Endpoint is a server and the key that belongs to it.
type Endpoint struct {
	// Key returns the API key, or an error that says where to put one.
	Key func() (string, error)
	// A request fails if its first data takes longer than FirstToken, or a
	// later silence lasts Idle. Keep-alive comments are not data.
	FirstToken, Idle time.Duration

	base    *url.URL
	client  *http.Client
	reached atomic.Bool // it has answered at least once
}

// NewEndpoint returns the endpoint at a base URL.
func NewEndpoint(baseURL string) (*Endpoint, error) {
	base, err := url.Parse(strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(baseURL), "/"), "/chat/completions"))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("it must be an http or https URL, such as https://api.deepseek.com")
	}
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
		TLSHandshakeTimeout: 15 * time.Second,
		IdleConnTimeout:     90 * time.Second,
		MaxIdleConnsPerHost: 32,
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
	}
	// A redirect would take the key, and the user's code, somewhere they did not choose.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Endpoint{base: base, client: &http.Client{Transport: transport, CheckRedirect: stay}}, nil
}

// Origin returns the scheme and host, without any credentials in the URL.
func (e *Endpoint) Origin() string { return e.base.Scheme + "://" + e.base.Host }

// Check returns the failure that any request would meet for want of a key.
func (e *Endpoint) Check() error {
	_, err := e.key()
	return err
}

func (e *Endpoint) key() (string, error) {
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

// stream posts body, and passes the data of each event in the answer to read.
func (e *Endpoint) stream(ctx context.Context, path string, header map[string]string, body [][]byte, reply *Builder, read func(string) error) error {
	key, err := e.key()
	if err != nil {
		return err
	}
	attempt, cancel := context.WithCancel(ctx)
	defer cancel()
	allowed := e.FirstToken
	watchdog := time.AfterFunc(allowed, cancel)
	defer watchdog.Stop()

	err = e.post(attempt, path, key, header, body, func(data string) error {
		err := read(data)
		switch {
		case reply.done:
			allowed = doneGrace
		case reply.finish != "":
			allowed = min(finishGrace, e.Idle)
		case len(reply.blocks) > 0:
			allowed = e.Idle
		default:
			return err
		}
		watchdog.Reset(allowed)
		return err
	})

	failure, refused := errors.AsType[*event.Failure](err)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case refused:
		if len(key) >= minSecretLength {
			failure.Message = strings.ReplaceAll(failure.Message, key, "****")
		}
		return failure
	case reply.done || reply.finish != "":
		return nil
	case attempt.Err() != nil:
		return &event.Failure{Code: CodeTimeout, Message: fmt.Sprintf("%s sent nothing for %s; it may be overloaded, so try again later", e.Origin(), allowed)}
	}
	return e.transportFailure(err)
}

// minSecretLength tells a real key from the placeholders that local servers take.
const minSecretLength = 16

func (e *Endpoint) post(ctx context.Context, path, key string, header map[string]string, body [][]byte, read func(string) error) error {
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
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "text/event-stream")
	req.Header.Set("User-Agent", "deepseek-cli")
	for name, value := range header {
		req.Header.Set(name, value)
	}
	if key != "" {
		req.Header.Set("Authorization", "Bearer "+key)
	}

	resp, err := e.client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	e.reached.Store(true)
	if resp.StatusCode != http.StatusOK {
		detail, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorSize)) // The status says enough.
		return e.refusal(resp, detail)
	}
	return e.readEvents(bufio.NewReaderSize(resp.Body, 32<<10), read)
}

// readEvents also takes a plain JSON answer, as one event.
func (e *Endpoint) readEvents(body *bufio.Reader, read func(string) error) error {
	first, err := body.Peek(1)
	for err == nil && len(bytes.TrimSpace(first)) == 0 {
		_, _ = body.Discard(1)
		first, err = body.Peek(1)
	}
	switch {
	case err != nil:
		return err
	case first[0] == '<':
		return &event.Failure{Code: CodeInvalidRequest, Message: e.Origin() + " answered with a web page, not a model's reply; check the base URL, which may need /v1"}
	case first[0] == '{':
		whole, err := text.Read(body, maxEventSize)
		if err != nil {
			return err
		}
		return read(whole)
	}
	// The blank line completes a last event that the server left open.
	for ev, err := range sse.Read(io.MultiReader(body, strings.NewReader("\n\n")), &sse.ReadConfig{MaxEventSize: maxEventSize}) {
		if err == nil && ev.Data != "" {
			err = read(ev.Data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
