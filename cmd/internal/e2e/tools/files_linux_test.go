package tools_test

import (
	"testing"

	"golang.org/x/sys/unix"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
)

func TestChangesKeepAccessListsAndAttributes(t *testing.T) {
	const (
		access, nobody = "system.posix_acl_access", "\xff\xff\xff\xff"
		// u::rw, u:1234:rw, g::---, m::rw, o::---
		list = "\x02\x00\x00\x00" + "\x01\x00\x06\x00" + nobody + "\x02\x00\x06\x00\xd2\x04\x00\x00" +
			"\x04\x00\x00\x00" + nobody + "\x10\x00\x06\x00" + nobody + "\x20\x00\x00\x00" + nobody
	)
	w := e2e.NewWorld(t)
	listed, plain := w.Write("listed", "old"), w.Write("shared/plain", "old")
	for _, set := range [][3]string{{listed, access, list}, {listed, "user.note", "kept"}, {w.Dir + "/shared", "system.posix_acl_default", list}} {
		if err := unix.Setxattr(set[0], set[1], []byte(set[2]), 0); err != nil {
			t.Skip(err)
		}
	}
	get := func(path, name string) string {
		value := make([]byte, 100)
		n, _ := unix.Getxattr(path, name, value)
		return string(value[:max(n, 0)])
	}
	w.Calls(read(listed), edit(listed, "old", "new"), read(plain), write(plain, "new"))
	w.Equal([]string{w.Read(listed), get(listed, access), get(listed, "user.note")}, []string{"new", list, "kept"})
	w.Equal([]string{w.Read(plain), get(plain, access)}, []string{"new", ""})
}
