package sandbox

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/deepseek/deepseek/core/sandbox/shell"
)

const requirement = "it needs unprivileged user namespaces, or bubblewrap, or Linux 6.2 with Landlock"

func ladder() []rung {
	const readOnly = "read-only file system"
	inPlace := func(*exec.Cmd, *confinement) error { return landlockSuffices() }
	return []rung{
		{name: Namespaces, wrap: inNamespaces, gaps: mountGaps, basis: placesBasis, refusal: readOnly, mounts: true},
		{name: Bubblewrap, wrap: inBubblewrap, gaps: bubblewrapGaps, basis: bubblewrapBasis, refusal: readOnly, mounts: true},
		{name: Landlock, wrap: inPlace, gaps: landlockGaps, basis: landlockBasis, refusal: "permission denied", unguarded: true},
	}
}

// executable is the running program, even if its file has since been replaced.
func executable() (string, error) { return "/proc/self/exe", nil }

// company tracks the processes under a supervisor that has yet to run a command.
func company(pid int, r Rung) func() []int {
	own := []int{pid}
	if r == Bubblewrap {
		own = shell.Family(pid)
	}
	return func() []int {
		return slices.DeleteFunc(shell.Family(pid), func(member int) bool { return slices.Contains(own, member) })
	}
}

// apply runs on the thread that will start commands.
func (c confinement) apply(l *loopback) error {
	if c.Rung == Namespaces {
		if err := c.furnish(); err != nil {
			return err
		}
	}
	c.Redirects.watch()
	// Descriptors that we were handed must not reach commands. Before Linux 5.11 this fails, and ours are harmless.
	_ = unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC)
	if err := dropPrivileges(); err != nil {
		return fmt.Errorf("dropping privileges: %w", err)
	}
	abi := landlockABI()
	if c.Rung != Landlock {
		grants := rules{{"/", readable}, {"/dev", writable}}
		for _, path := range c.Rules.paths(writable) {
			grants = append(grants, rule{path, writable})
		}
		if c.Layers != nil {
			grants = append(grants, c.Layers.Stores...)
		}
		return restrict(abi, grants, 0)
	}
	var tcp uint64
	if !c.Network {
		tcp = unix.LANDLOCK_ACCESS_NET_BIND_TCP | unix.LANDLOCK_ACCESS_NET_CONNECT_TCP // The supervisor does these for them.
	}
	if err := restrict(abi, c.Rules.grants(), tcp); err != nil {
		return err
	}
	return c.filterCalls(abi, l)
}

// renew mounts again what rs call for or, if there are none, what the first rules did.
func (c confinement) renew(rs rules) error {
	if c.Rung != Namespaces {
		return nil
	}
	if len(rs) == 0 {
		rs = c.Rules
	}
	c.Layers.refresh()
	return remount(slices.Concat(rs, c.Sockets))
}

// watch removes redirects as they appear, even while a command still runs. It
// uses dnotify because inotify takes milliseconds to close, which every exit would pay.
func (rs redirects) watch() {
	const created, renamed, repeatedly = 0x4, 0x10, math.MinInt32
	changed := make(chan os.Signal, 1)
	for _, r := range rs {
		signal.Notify(changed, unix.SIGIO)
		if dir, err := unix.Open(filepath.Dir(r.Path), unix.O_DIRECTORY|unix.O_CLOEXEC, 0); err == nil {
			_, _ = unix.FcntlInt(uintptr(dir), unix.F_NOTIFY, created|renamed|repeatedly) // They are also removed after each command.
		}
	}
	go func() {
		for range changed {
			rs.remove()
		}
	}()
}

// dropPrivileges takes away the power to undo the confinement. Root keeps only
// what it needs to treat files as it does outside.
func dropPrivileges() error {
	header, sets := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	var kept uint32
	if os.Geteuid() == 0 {
		kept = sets[0].Permitted & (1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_NET_BIND_SERVICE)
	}
	for capability := range 64 {
		if kept>>capability&1 == 0 && sets[0].Effective>>unix.CAP_SETPCAP&1 == 1 {
			// The kernel refuses, with EINVAL, those it has never heard of.
			if err := unix.Prctl(unix.PR_CAPBSET_DROP, uintptr(capability), 0, 0, 0); err != nil && !errors.Is(err, unix.EINVAL) {
				return err
			}
		}
	}
	sets = [2]unix.CapUserData{{Effective: kept, Permitted: kept}}
	return errors.Join(
		unix.Capset(&header, &sets[0]),
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0), // The supervisor's other threads keep their powers: no tracing them.
	)
}
