package llm

import (
	"math"
	"math/rand/v2"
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
	Always       bool // retry without limit, whatever Codes says
	MaxRetries   int
	Codes        []string // of the failures worth retrying
	Initial, Max time.Duration
	Jitter       float64 // as a share of the delay
}

// DefaultRetry retries passing failures five times over about 15 seconds.
func DefaultRetry() RetryPolicy {
	return RetryPolicy{
		MaxRetries: 5, Initial: 500 * time.Millisecond, Max: 10 * time.Second, Jitter: 0.1,
		Codes: []string{CodeUnreachable, CodeRateLimit, CodeServer, CodeTimeout, CodeTransport, CodeEmpty, CodeLeakedCall},
	}
}

// Limit returns how many retries a failure gets, unless the policy is Always.
func (p RetryPolicy) Limit(failure *event.Failure) int {
	if failure.Code == CodeUnreachable {
		return min(p.MaxRetries, unreachableRetries)
	}
	return p.MaxRetries
}

// Delay returns the wait before a retry, counted from 1, or false to give up.
func (p RetryPolicy) Delay(retry int, failure *event.Failure) (time.Duration, bool) {
	if failure.Code == CodeOverflow || failure.Code == CodeFiltered {
		return 0, false // Only another request can succeed, and the caller must get to make it.
	}
	asked := time.Duration(failure.RetryAfterMs) * time.Millisecond
	if !p.Always && (retry > p.Limit(failure) || asked > maxRetryAfter || !slices.Contains(p.Codes, failure.Code)) {
		return 0, false
	}
	backoff := min(float64(p.Initial)*math.Pow(2, float64(retry-1)), float64(p.Max))
	backoff *= 1 + p.Jitter*(2*rand.Float64()-1)
	return max(time.Duration(backoff), asked), true
}
