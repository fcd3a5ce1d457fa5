package telemetry

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// A standIn is a collector that answers after a delay. Status 0 refuses the connection.
type standIn struct {
	mu       sync.Mutex
	delay    time.Duration
	status   int
	accepted int // spans
}

func (c *standIn) set(status int, delay time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.status, c.delay = status, delay
}

func (c *standIn) count() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.accepted
}

func (c *standIn) RoundTrip(r *http.Request) (*http.Response, error) {
	c.mu.Lock()
	status, delay := c.status, c.delay
	c.mu.Unlock()
	select {
	case <-time.After(delay):
	case <-r.Context().Done():
		return nil, r.Context().Err()
	}
	if status == 0 {
		return nil, errors.New("refused")
	}
	if status == http.StatusOK {
		body, _ := io.ReadAll(r.Body)
		c.mu.Lock()
		c.accepted += strings.Count(string(body), `"spanId"`)
		c.mu.Unlock()
	}
	return &http.Response{StatusCode: status, Body: http.NoBody}, nil
}

// simulate runs a test on a clock of its own, and lets its requests end.
func simulate(t *testing.T, test func(*exporter, *standIn)) {
	synctest.Test(t, func(*testing.T) {
		collector := &standIn{}
		test(&exporter{address: &url.URL{}, transport: collector}, collector)
		time.Sleep(time.Hour)
	})
}

func anySpan() *span { return place{}.begin("chat", "model", kindClient) }

func TestHowLongClosingWaits(t *testing.T) {
	const ms, never = time.Millisecond, time.Hour
	for name, c := range map[string]struct {
		status       int
		first, later time.Duration // that it takes to answer
		wait         time.Duration
		accepted     int
	}{
		"dead":             {0, 0, 0, 0, 0},
		"hanging":          {200, never, never, handOverTime, 0},
		"near":             {200, ms, ms, ms, 1},
		"far":              {200, 400 * ms, 400 * ms, 400 * ms, 1},
		"refusing slowly":  {401, 400 * ms, 400 * ms, handOverTime, 0},
		"hanging of late":  {200, ms, never, handOverTime + answerTime + 2*ms, 0},
		"slower than that": {200, 2000 * ms, 2000 * ms, handOverTime + longestWait, 0},
	} {
		simulate(t, func(e *exporter, collector *standIn) {
			collector.set(c.status, c.first)
			e.greet()
			time.Sleep(3 * time.Second) // The model thinks.
			collector.set(c.status, c.later)
			began := time.Now()
			e.export(anySpan())
			e.finish()
			if waited := time.Since(began); waited != c.wait || collector.count() != c.accepted {
				t.Errorf("%s: waited %v, and %d arrived; want %v and %d", name, waited, collector.count(), c.wait, c.accepted)
			}
		})
	}
}

func TestSpansOutlastAnOutage(t *testing.T) {
	for status, want := range map[int]int{0: 2, 503: 2, 400: 1} {
		simulate(t, func(e *exporter, collector *standIn) {
			collector.set(status, 0)
			e.export(anySpan())
			time.Sleep(time.Minute)
			if e.failure() == nil {
				t.Errorf("status %d is no failure", status)
			}
			collector.set(http.StatusOK, 0)
			e.export(anySpan())
			time.Sleep(time.Minute)
			if collector.count() != want || e.failure() != nil {
				t.Errorf("after status %d, %d arrived (%v); want %d", status, collector.count(), e.failure(), want)
			}
		})
	}
}

func TestAnOutageTakesBoundedMemory(t *testing.T) {
	simulate(t, func(e *exporter, collector *standIn) {
		collector.set(http.StatusOK, time.Hour)
		for range 200 {
			large := anySpan()
			large.add(words("text", strings.Repeat("x", 100<<10)))
			e.export(large)
			e.flush()
			time.Sleep(time.Second)
			e.mu.Lock()
			if e.size > maxWaiting || len(e.requests) > maxRequests {
				t.Errorf("%d bytes wait, beside %d requests", e.size, len(e.requests))
			}
			e.mu.Unlock()
		}
	})
}
