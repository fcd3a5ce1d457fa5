package llm

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestRefusalLowersParallelismForAWhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var gate throttle
		admitted := func() bool {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			return gate.enter(ctx) == nil
		}
		got := []bool{admitted(), admitted(), admitted()}
		gate.leave(true)
		got = append(got, !admitted())
		time.AfterFunc(time.Millisecond, func() { gate.leave(false) })
		got = append(got, admitted(), !admitted())
		time.Sleep(throttleTime)
		for step, right := range append(got, admitted()) {
			if !right {
				t.Errorf("step %d went the wrong way", step)
			}
		}
	})
}
