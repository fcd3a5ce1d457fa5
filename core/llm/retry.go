package llm

import (
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/deepseek/deepseek/core/event"
)

const (
	// An endpoint that has never answered is more likely mistyped than busy.
	unreachableRetries = 2
	// A server that wants a longer wait than this is better left alone.
	maxRetryAfter = 10 * time.Minute
)

// A RetryPolicy decides whether and when a failed request is sent again.
type RetryPolicy struct {
	Always     bool // retry without limit, whatever Codes says
	MaxRetries int
	// Patience is how long an outage may last before its retries count towards MaxRetries.
	Patience     time.Duration
	Codes        []string // of the failures worth retrying
	Initial, Max time.Duration
	Jitter       float64 // as a share of the delay
}

// DefaultRetry rides out ten minutes of an outage. Other failures that may pass
// get five retries, over about 15 seconds.
func DefaultRetry() RetryPolicy {
	return RetryPolicy{
		MaxRetries: 5, Patience: 10 * time.Minute, Initial: 500 * time.Millisecond, Max: 10 * time.Second, Jitter: 0.1,
		Codes: []string{CodeUnreachable, CodeRateLimit, CodeServer, CodeTimeout, CodeTransport, CodeEmpty, CodeLeakedCall},
	}
}

// A Backoff applies a policy to the failures of one request.
type Backoff struct {
	Policy RetryPolicy
	// Retry is the number of the latest retry, from 1. Limit is that of the
	// last which the policy allows, as things stand.
	Retry, Limit int

	excused int       // retries that do not count
	began   time.Time // with the first failure
}

// Next returns the wait before the next retry, or false to give up.
func (b *Backoff) Next(failure *event.Failure) (time.Duration, bool) {
	p := b.Policy
	if failure.Code == CodeOverflow || failure.Code == CodeFiltered {
		return 0, false // Only another request can succeed, and the caller must get to make it.
	}
	b.Retry++
	if b.Retry == 1 {
		b.began = time.Now()
	}
	if Outage(failure) && time.Since(b.began) < p.Patience {
		b.excused++
	}
	b.Limit = b.excused + p.MaxRetries
	if failure.Code == CodeUnreachable {
		b.Limit = min(b.Limit, unreachableRetries)
	}
	asked := time.Duration(failure.RetryAfterMs) * time.Millisecond
	if !p.Always && (b.Retry > b.Limit || asked > maxRetryAfter || !slices.Contains(p.Codes, failure.Code)) {
		return 0, false
	}
	delay := min(float64(p.Initial)*math.Pow(2, float64(b.Retry-1)), float64(p.Max))
	delay *= 1 + p.Jitter*(2*rand.Float64()-1)
	return max(time.Duration(delay), asked), true
}

// Outage reports whether a failure says that the right server is busy or down.
// An error with no status does not, as a wrong URL may answer with anything.
func Outage(failure *event.Failure) bool {
	switch failure.Code {
	case CodeRateLimit, CodeTransport:
		return true
	case CodeServer:
		return failure.Status != 0 && failure.Status != http.StatusNotImplemented
	}
	return false
}
