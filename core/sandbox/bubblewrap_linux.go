package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"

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
	pass := func(file *os.File, err error) (descriptor string) {
		cmd.ExtraFiles, failure = append(cmd.ExtraFiles, file), errors.Join(failure, err)
		return strconv.Itoa(2 + len(cmd.ExtraFiles))
	}

	rs := slices.Concat(c.Rules, hostSockets(c.Rules))
	args := []string{"bwrap", "--unshare-pid", "--as-pid-1", "--unshare-ipc", "--ro-bind", "/", "/"}
	if rs.governing("/").Access == writable {
		args = append(args, "--bind", "/", "/")
	}
	for _, dir := range rs.mountedPins() {
		args = append(args, "--bind-try", dir, dir)
	}
	args = append(args, c.Layers.inPlace()...)
	if args = append(args, "--dev", "/dev", "--proc", "/proc", "--remount-ro", "/proc"); !c.Network {
		args = append(args, "--unshare-net")
	}
	var masks []string // They stay writable until what is opened in them has its mount point.
	for _, r := range rs {
		target, linkErr := os.Readlink(r.Path)
		switch info, err := os.Stat(r.Path); {
		case linkErr == nil && rs.inPrivate(r):
			args = append(args, "--symlink", target, r.Path)
		case linkErr == nil || unreachable(err) || r.Path == "/":
		case err != nil:
			return err
		case r.Access == writable:
			args = append(args, "--bind", r.Path, r.Path)
		case !r.Access.conceals():
			args = append(args, "--ro-bind", r.Path, r.Path)
		case info.IsDir():
			args = append(args, "--tmpfs", r.Path)
			if r.Access == denied {
				args = append(args, "--chmod", "0", r.Path)
			}
			masks = append(masks, "--remount-ro", r.Path)
		case r.Access == denied || rs.amongWork(r.Path) || !info.Mode().IsRegular():
			args = append(args, "--ro-bind", os.DevNull, r.Path)
		case r.Access == censored:
			args = append(args, "--ro-bind-data", pass(inMemory(censor(smallFile(r.Path)))), r.Path)
		default:
			args = append(args, "--ro-bind-data", pass(os.Open(os.DevNull)), r.Path)
		}
	}
	cmd.Args = slices.Concat(args, masks, []string{"--", "/proc/self/fd/" + pass(os.Open(cmd.Path)), helperArg})
	cmd.Path = places[found]
	return failure
}

// inMemory returns a file with some content, ready to be read.
func inMemory(content string) (*os.File, error) {
	fd, err := unix.MemfdCreate("settings", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	file := os.NewFile(uintptr(fd), "settings")
	_, err = file.WriteAt([]byte(content), 0)
	return file, err
}

// bubblewrapBasis also tells apart the files that are mounted over. One that is
// replaced from outside loses its mount, which only a new supervisor can make.
func bubblewrapBasis(v *view) basis {
	b := placesBasis(v)
	b.vital += identities(v.places().covered)
	return b
}

func bubblewrapGaps(s *Scope) []Gap {
	return append(mountGaps(s), Gap{
		"loopback", "After you change a protected file, as git config does, new commands cannot reach the servers that earlier ones started", allowNamespaces,
	})
}
