package telemetry

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/envproxy"
	"github.com/deepseek/deepseek/core/base/version"
	"github.com/deepseek/deepseek/core/event"
)

const (
	batchDelay  = 5 * time.Second // how long a span waits for others, unless its turn ends
	requestTime = 10 * time.Second
	maxWaiting  = 2 << 20 // bytes of spans; past that, the oldest are dropped
	maxRequests = 4       // at once, but for a session's last

	// A session that closes waits handOverTime, which is enough to write its last spans to a near collector.
	handOverTime = 20 * time.Millisecond
	// Only if the collector has been answering does it go on waiting: for answerTime and
	// twice what the last answer took, up to longestWait.
	answerTime  = 200 * time.Millisecond
	longestWait = time.Second
)

// An exporter sends spans to a collector, by OTLP over HTTP in JSON. Only finish waits for anything.
// It is safe for concurrent use.
type exporter struct {
	address   *url.URL
	headers   map[string]string
	transport http.RoundTripper // not a client, so no redirect takes the spans elsewhere

	mu       sync.Mutex
	waiting  []jsontext.Value // spans, oldest first
	size     int              // of those, in bytes
	timer    *time.Timer      // set while a batch is due
	requests []chan struct{}  // under way; each is closed at its end
	healthy  bool             // the latest request to end was accepted
	took     time.Duration    // by that request
	problem  error            // with that request
}

func newExporter(c Config) *exporter {
	transport := &http.Transport{Proxy: envproxy.For, IdleConnTimeout: time.Minute}
	return &exporter{address: c.URL, headers: c.Headers, transport: transport}
}

// export ends a span, and queues it.
func (e *exporter) export(s *span) {
	s.End = max(time.Now().UnixNano(), s.Start) // The clock may have been set back.
	encoded, err := json.Marshal(s, event.Lenient())
	if err != nil { // A price was not a finite number.
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.size += len(encoded)
	e.waiting = append(e.waiting, encoded)
	e.trim()
	if e.size > maxWaiting/2 && e.healthy {
		e.start()
	} else if e.timer == nil {
		e.timer = time.AfterFunc(batchDelay, e.flush)
	}
}

// trim needs e.mu.
func (e *exporter) trim() {
	for e.size > maxWaiting {
		e.size -= len(e.waiting[0])
		e.waiting = e.waiting[1:]
	}
}

// greet makes a request even if no span waits, unless the collector is known to answer. That opens
// the connection while the model thinks, and tells finish whether the collector is worth waiting for.
func (e *exporter) greet() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.healthy && len(e.requests) == 0 {
		e.start()
	}
}

// flush begins to send what waits.
func (e *exporter) flush() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.disarm()
	if len(e.waiting) > 0 && len(e.requests) < maxRequests {
		e.start()
	}
}

// finish sends what waits, and gives the requests a short time to end. Any that have not are left to go on.
func (e *exporter) finish() {
	e.mu.Lock()
	if len(e.waiting) > 0 {
		e.start()
	}
	requests := slices.Clone(e.requests)
	e.mu.Unlock()
	await(requests, handOverTime)

	e.mu.Lock()
	healthy := e.healthy
	patience := min(answerTime+2*e.took, longestWait)
	e.mu.Unlock()
	if healthy {
		await(requests, patience)
	}
}

func await(requests []chan struct{}, patience time.Duration) {
	late := time.After(patience)
	for _, ended := range requests {
		select {
		case <-ended:
		case <-late:
			return
		}
	}
}

// failure returns why the latest request failed, or nil.
func (e *exporter) failure() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.problem
}

// disarm needs e.mu.
func (e *exporter) disarm() {
	if e.timer != nil {
		e.timer.Stop()
		e.timer = nil
	}
}

// start sends what waits in the background. If that may work later, the spans wait for the next batch. It needs e.mu.
func (e *exporter) start() {
	e.disarm()
	spans, size := e.waiting, e.size
	e.waiting, e.size = nil, 0
	ended := make(chan struct{})
	e.requests = append(e.requests, ended)
	go func() {
		defer close(ended)
		began := time.Now()
		again, err := e.post(spans)

		e.mu.Lock()
		defer e.mu.Unlock()
		e.requests = slices.DeleteFunc(e.requests, func(other chan struct{}) bool { return other == ended })
		e.healthy = err == nil
		e.took = time.Since(began)
		e.problem = err
		if again {
			e.waiting = append(spans, e.waiting...)
			e.size += size
			e.trim()
		}
	}()
}

// post makes one request. If it fails, again says whether OTLP allows sending the spans once more.
func (e *exporter) post(spans []jsontext.Value) (again bool, err error) {
	ctx, cancel := context.WithTimeoutCause(context.Background(), requestTime, errors.New("it does not answer"))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.address.String(), bytes.NewReader(envelope(spans)))
	if err != nil {
		return false, err
	}
	for name, value := range e.headers {
		request.Header.Set(name, value)
	}
	if user := e.address.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := e.transport.RoundTrip(request)
	if err != nil {
		return true, err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // Then the connection can be used again.

	status := response.StatusCode
	if status/100 == 2 || len(spans) == 0 && status == http.StatusBadRequest { // Some refuse a greeting as empty.
		return false, nil
	}
	again = slices.Contains([]int{429, 502, 503, 504}, status)
	return again, fmt.Errorf("it answered with status %d", status)
}

// envelope returns the body of a request.
func envelope(spans []jsontext.Value) []byte {
	type object = map[string]any
	service := []attribute{words("service.name", program), words("service.version", version.String())}
	resource := object{"attributes": service}
	scope := object{"scope": object{"name": program}, "spans": spans}
	request := object{"resourceSpans": []object{{"resource": resource, "scopeSpans": []object{scope}}}}
	body, _ := json.Marshal(request, event.Lenient()) // The spans were encoded here.
	return body
}
