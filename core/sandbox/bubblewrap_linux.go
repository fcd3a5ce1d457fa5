package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// inBubblewrap has bubblewrap build the view that [mount] does, for systems that
// let it make namespaces and not us. It is never looked for on the PATH, where a
// command could have left one.
func inBubblewrap(cmd *exec.Cmd, c *confinement) error {
	places := []string{"/usr/bin/bwrap", "/bin/bwrap", "/usr/local/bin/bwrap", "/run/current-system/sw/bin/bwrap"}
	found := slices.IndexFunc(places, func(path string) bool { return unix.Access(path, unix.X_OK) == nil })
	if found < 0 {
		return errors.New("it is not installed")
	}
	var failure error
	pass := func(path string) (descriptor string) {
		file, err := os.Open(path)
		cmd.ExtraFiles, failure = append(cmd.ExtraFiles, file), errors.Join(failure, err)
		return strconv.Itoa(2 + len(cmd.ExtraFiles))
	}

	rs := slices.Concat(c.Rules, hostSockets(c.Rules)).pinned()
	args := []string{"bwrap", "--unshare-pid", "--as-pid-1", "--unshare-ipc", "--ro-bind", "/", "/"}
	if rs.governing("/").Access == writable {
		args = append(args, "--bind", "/", "/")
	}
	if args = append(args, "--dev", "/dev", "--proc", "/proc", "--remount-ro", "/proc"); !c.Network {
		args = append(args, "--unshare-net")
	}
	for _, r := range rs {
		switch info, err := os.Stat(r.Path); {
		case unreachable(err) || r.Path == "/":
		case err != nil:
			return err
		case r.Access == writable:
			args = append(args, "--bind", r.Path, r.Path)
		case r.Access != hidden:
			args = append(args, "--ro-bind", r.Path, r.Path)
		case info.IsDir():
			args = append(args, "--tmpfs", r.Path, "--remount-ro", r.Path)
		case rs.amongWork(r.Path) || !info.Mode().IsRegular():
			args = append(args, "--ro-bind", os.DevNull, r.Path)
		default:
			args = append(args, "--ro-bind-data", pass(os.DevNull), r.Path)
		}
	}
	cmd.Args = append(args, "--", "/proc/self/fd/"+pass(cmd.Path), helperArg)
	cmd.Path = places[found]
	return failure
}

// bubblewrapBasis tells apart the files that are mounted over. One that is
// replaced from outside loses its mount, which only a new supervisor can make.
func bubblewrapBasis(v *view) basis {
	var files strings.Builder
	for _, r := range v.rules {
		var stat unix.Statx_t
		if r.Access != writable && unix.Statx(unix.AT_FDCWD, r.Path, 0, unix.STATX_INO|unix.STATX_BTIME, &stat) == nil {
			fmt.Fprintln(&files, r, stat.Ino, stat.Btime) // Numbers alone are soon used again.
		}
	}
	return basis{vital: files.String()}
}

func bubblewrapGaps(s *Scope) []Gap {
	return append(mountGaps(s), Gap{
		"loopback", "After you change a protected file, as git config does, new commands cannot reach the servers that earlier ones started", allowNamespaces,
	})
}
