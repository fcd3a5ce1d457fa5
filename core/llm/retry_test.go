package llm_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
)

func TestHowLongAFailureIsRetried(t *testing.T) {
	const brief, patient = 15500 * time.Millisecond, 10*time.Minute + 55500*time.Millisecond
	for _, tt := range []struct {
		failure event.Failure
		want    time.Duration
	}{
		{event.Failure{Code: llm.CodeServer, Status: 503}, patient},
		{event.Failure{Code: llm.CodeRateLimit}, patient},
		{event.Failure{Code: llm.CodeTransport}, patient},
		{event.Failure{Code: llm.CodeRateLimit, RetryAfterMs: 60_000}, 15 * time.Minute},
		{event.Failure{Code: llm.CodeRateLimit, RetryAfterMs: 3_600_000}, 0},
		{event.Failure{Code: llm.CodeServer}, brief},
		{event.Failure{Code: llm.CodeServer, Status: 501}, brief},
		{event.Failure{Code: llm.CodeEmpty}, brief},
		{event.Failure{Code: llm.CodeUnreachable}, 1500 * time.Millisecond},
		{event.Failure{Code: llm.CodeAuth}, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			backoff := llm.Backoff{Policy: llm.DefaultRetry()}
			backoff.Policy.Jitter = 0
			began := time.Now()
			for delay, again := backoff.Next(&tt.failure); again; delay, again = backoff.Next(&tt.failure) {
				time.Sleep(delay)
			}
			if took := time.Since(began); took != tt.want {
				t.Errorf("%+v is retried for %v, want %v", tt.failure, took, tt.want)
			}
		})
	}
}

func TestAnOutageLeavesTheRetriesOfOtherFailures(t *testing.T) {
	backoff := llm.Backoff{Policy: llm.DefaultRetry()}
	for range 20 {
		backoff.Next(&event.Failure{Code: llm.CodeTransport})
	}
	if _, again := backoff.Next(&event.Failure{Code: llm.CodeEmpty}); !again || backoff.Limit != 25 {
		t.Errorf("an empty reply is retried: %v, up to retry %d", again, backoff.Limit)
	}
}
