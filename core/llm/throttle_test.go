package llm

import (
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// crowd has 30 sessions get a second's reply each, from a server that takes so
// many requests at once at a given time. It returns how long that took.
func crowd(t *testing.T, capacity func(time.Duration) int32) (took time.Duration, refusals int32) {
	t.Helper()
	var gate throttle
	var serving, refused atomic.Int32
	var sessions sync.WaitGroup
	began := time.Now()
	for range 30 {
		sessions.Go(func() {
			for gate.enter(t.Context()) == nil {
				if serving.Add(1) <= capacity(time.Since(began)) {
					time.Sleep(time.Second)
					serving.Add(-1)
					gate.leave(false)
					return
				}
				serving.Add(-1)
				refused.Add(1)
				time.Sleep(20 * time.Millisecond)
				gate.leave(true)
				time.Sleep(500 * time.Millisecond)
			}
		})
	}
	sessions.Wait()
	return time.Since(began), refused.Load()
}

func TestThrottleRecoversFromABurst(t *testing.T) {
	for _, spared := range []int32{0, 1, 4} {
		synctest.Test(t, func(t *testing.T) {
			took, _ := crowd(t, func(at time.Duration) int32 {
				if at < 100*time.Millisecond {
					return spared
				}
				return 30
			})
			if took > 2*time.Second {
				t.Errorf("after a burst that spared %d, the sessions took %v", spared, took)
			}
		})
	}
}

func TestThrottleKeepsToALastingLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		took, refusals := crowd(t, func(time.Duration) int32 { return 5 })
		if took > 7*time.Second || refusals > 25+10 { // The first 25 cannot be helped.
			t.Errorf("five at a time took %v, with %d refusals", took, refusals)
		}
	})
}
