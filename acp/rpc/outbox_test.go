package rpc

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"
)

// Whoever ends up writing, each sender's frames arrive whole, once and in order.
func TestRelaysKeepEveryFrameInOrder(t *testing.T) {
	const senders, batches = 4, 60
	var client bytes.Buffer
	o := &outbox{w: &client}
	o.progress.L = &o.mu
	var sending sync.WaitGroup
	for sender := range senders {
		sending.Go(func() {
			next := 0
			for size := range batches { // The larger ones pass what a relay writes itself.
				o.pass(func() {
					for range size {
						fmt.Fprintf(o, "%d %d %s\n", sender, next, strings.Repeat("x", 300))
						next++
					}
				})
			}
		})
	}
	sending.Wait()
	o.flush(time.Minute)

	var counts [senders]int
	for line := range strings.Lines(client.String()) {
		var sender, number int
		if _, err := fmt.Sscan(line, &sender, &number); err != nil || number != counts[sender] {
			t.Fatalf("after %v came %.20q: %v", counts, line, err)
		}
		counts[sender]++
	}
	for sender, count := range counts {
		if want := batches * (batches - 1) / 2; count != want {
			t.Errorf("sender %d got %d frames through, want %d", sender, count, want)
		}
	}
}
