package checkpoint

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestSnapshotThatDoesNotFitLeavesTheDiskAsItWas(t *testing.T) {
	b, disk := newBench(t), t.TempDir()
	if err := syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=1m"); err != nil {
		t.Skip("cannot make a small disk:", err)
	}
	t.Cleanup(func() { b.check(syscall.Unmount(disk, 0)) })
	b.store = store(filepath.Join(disk, format, "one"))
	b.create("a", "kept")
	target := b.snap("fits")
	before, _, _ := diskSpace(disk)

	for i := range 20 {
		b.create(fmt.Sprint("big", i), strings.Repeat(fmt.Sprint(i%10, i/10), 30_000))
	}
	b.equal(errors.Is(b.snapshotAs(t.Context(), "overflows", record{}), errNoRoom), true)
	after, _, _ := diskSpace(disk)
	b.equal(after, before)
	_, err := b.store.get(target.entries[b.dir+"/a"].content)
	b.check(err)
}
