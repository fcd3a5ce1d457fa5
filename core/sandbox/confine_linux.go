package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/landlock-lsm/go-landlock/landlock"
	llsyscall "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"github.com/deepseek/deepseek/core/shell"
)

// executable is the running program, even if its file has since been replaced.
func executable() (string, error) { return "/proc/self/exe", nil }

// startConfined starts a supervisor in namespaces of its own. Its process
// list hides our environment, and with it the API key; and when it ends, the
// kernel kills everything inside.
func startConfined(cmd *exec.Cmd, c confinement) (*shell.Supervisor, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC,
		UidMappings: identityMap(os.Geteuid(), "/proc/self/uid_map"),
		GidMappings: identityMap(os.Getegid(), "/proc/self/gid_map"),
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SETPCAP},
	}
	if !c.Network {
		cmd.SysProcAttr.Cloneflags |= unix.CLONE_NEWNET
	}
	c.Sockets = hostSockets(c.Rules)
	supervisor, err := shell.Start(cmd, c)
	if err != nil {
		return nil, fmt.Errorf("it needs Linux 5.12 or later with unprivileged user namespaces allowed (%w)", err)
	}
	return supervisor, nil
}

// identityMap lets the sandbox see its own id as it is. Root, who may work in
// anyone's files, sees all.
func identityMap(own int, currentMap string) []syscall.SysProcIDMap {
	var ranges []syscall.SysProcIDMap
	if os.Geteuid() == 0 {
		current, _ := os.ReadFile(currentMap)
		for line := range strings.Lines(string(current)) {
			var first, outside, size int
			if _, err := fmt.Sscan(line, &first, &outside, &size); err == nil {
				ranges = append(ranges, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
			}
		}
	}
	if len(ranges) == 0 {
		return []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
	}
	return ranges
}

// hostSockets hides the sockets through which a command could have a program
// outside act for it. A read-only mount does not stop a connection, and
// Landlock does only from its ABI 9.
func hostSockets(rs rules) rules {
	// The table misses those that were mounted in from another network namespace.
	paths := []string{"/run/docker.sock", "/var/run/docker.sock", "/run/podman/podman.sock", "/run/dbus/system_bus_socket", os.Getenv("SSH_AUTH_SOCK")}
	table, _ := os.ReadFile("/proc/net/unix")
	for line := range strings.Lines(string(table)) {
		if _, path, named := strings.Cut(line, " /"); named {
			paths = append(paths, "/"+strings.TrimSuffix(path, "\n"))
		}
	}
	slices.Sort(paths)
	var sockets rules
	for _, path := range slices.Compact(paths) {
		if info, err := os.Stat(path); err == nil && info.Mode().Type() == os.ModeSocket {
			if resolved, err := Resolve(path); err == nil && rs.governing(resolved).Access != hidden {
				sockets = append(sockets, rule{resolved, hidden})
			}
		}
	}
	return sockets
}

// apply runs inside the new namespaces, on the thread that will start commands.
func (c confinement) apply() error {
	if err := mount(slices.Concat(c.Rules, c.Sockets)); err != nil {
		return err
	}
	if !c.Network {
		if err := raiseLoopback(); err != nil {
			return fmt.Errorf("private loopback: %w", err)
		}
	}
	if err := dropPrivileges(); err != nil {
		return fmt.Errorf("dropping privileges: %w", err)
	}
	if err := c.restrict(); err != nil {
		return fmt.Errorf("landlock: %w", err)
	}
	return nil
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// dropPrivileges takes away the power to undo the mounts. Root keeps only what
// it needs to treat files as it does outside.
func dropPrivileges() error {
	var kept uint32
	if os.Geteuid() == 0 {
		kept = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_NET_BIND_SERVICE
	}
	for capability := range 64 {
		if kept>>capability&1 == 0 {
			// The kernel refuses, with EINVAL, those it has never heard of.
			if err := unix.Prctl(unix.PR_CAPBSET_DROP, uintptr(capability), 0, 0, 0); err != nil && !errors.Is(err, unix.EINVAL) {
				return err
			}
		}
	}
	sets := [2]unix.CapUserData{{Effective: kept, Permitted: kept}}
	return errors.Join(
		unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0]),
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0), // The supervisor's other threads keep their powers: no tracing them.
	)
}

// restrict adds what mounts cannot, as far as the kernel has it: no writing to
// pipes outside the writable roots, and no reaching sockets or processes outside.
func (c confinement) restrict() error {
	allowed := []landlock.Rule{landlock.RODirs("/"), landlock.RWDirs("/dev").WithIoctlDev().WithRefer()}
	for _, r := range c.Rules {
		if r.Access == writable {
			allowed = append(allowed, landlock.RWDirs(r.Path).WithRefer().IgnoreIfMissing())
		}
	}
	config := landlock.V9
	config.HandledAccessNet = 0 // The namespace sees to that.
	// ABI 1 cannot allow moves between directories, so best effort enforces nothing there.
	ruleset, flags, err := config.BestEffort().NewRulesetFD(allowed...)
	if err != nil || ruleset < 0 {
		return err
	}
	defer unix.Close(ruleset)
	return llsyscall.LandlockRestrictSelf(ruleset, flags)
}
