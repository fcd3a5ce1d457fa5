package llm

import (
	"slices"
	"testing"

	"github.com/deepseek/deepseek/core/event"
)

func TestOldImagesMakeRoomRarely(t *testing.T) {
	for _, size := range []int{1 << 10, 1500 << 10} {
		moves, last := 0, 0
		for n := range 700 {
			skip := imagesToSkip(slices.Repeat([]event.Attachment{{Bytes: size}}, n), maxImages)
			if kept := n - skip; kept > maxImages || kept*size > maxImageBytes || kept < min(n, 16) {
				t.Fatalf("%d of %d images of %d bytes are kept", kept, n, size)
			}
			if skip != last {
				moves, last = moves+1, skip
			}
		}
		if moves > 700/5 {
			t.Errorf("images of %d bytes broke the cache %d times", size, moves)
		}
	}
}
