//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func hardLinked(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink > 1
}

// accessList is the attribute in which Linux keeps a file's ACL.
const accessList = "system.posix_acl_access"

// likeness returns a function that gives a new file the owner, attributes and
// mode of old, as far as the file system has them and allows it.
func likeness(old *os.File, info fs.FileInfo) func(*os.File) {
	attributes := attributesOf(int(old.Fd()))
	return func(file *os.File) {
		if stat, ok := info.Sys().(*syscall.Stat_t); ok && file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
			_ = file.Chown(-1, int(stat.Gid)) // Only root may give a file away, but a member may keep its group.
		}
		fd, mode := int(file.Fd()), info.Mode()
		_ = unix.Fremovexattr(fd, accessList) // It may have inherited one from its directory.
		for name, value := range attributes {
			if unix.Fsetxattr(fd, name, value, 0) != nil && name == accessList {
				mode &^= 0o070 // These bits were the list's mask, and would become the group's rights.
			}
		}
		_ = file.Chmod(mode)
	}
}

// attributesOf leaves out those that vouch for the old content.
func attributesOf(fd int) map[string][]byte {
	attributes := map[string][]byte{}
	names, _ := sized(func(into []byte) (int, error) { return unix.Flistxattr(fd, into) })
	for name := range strings.SplitSeq(string(names), "\x00") {
		switch name {
		case "", "security.capability", "security.ima", "security.evm":
		default:
			if value, err := sized(func(into []byte) (int, error) { return unix.Fgetxattr(fd, name, into) }); err == nil {
				attributes[name] = value
			}
		}
	}
	return attributes
}

// sized makes a system call that, given no room, says how much it needs.
func sized(get func(into []byte) (int, error)) ([]byte, error) {
	n, err := get(nil)
	if err != nil || n == 0 {
		return nil, err
	}
	value := make([]byte, n)
	n, err = get(value)
	return value[:max(n, 0)], err
}
