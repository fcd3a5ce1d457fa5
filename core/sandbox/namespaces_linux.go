package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/deepseek/deepseek/core/base/fspath"
)

// inNamespaces starts a supervisor in namespaces of its own. Its process
// list hides our environment, and with it the API key; and when it ends, the
// kernel kills everything inside.
func inNamespaces(cmd *exec.Cmd, c *confinement) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC,
		UidMappings: identityMap(os.Geteuid(), "/proc/self/uid_map"),
		GidMappings: identityMap(os.Getegid(), "/proc/self/gid_map"),
		// An overlay works with the powers of whoever mounted it, and needs to pass over the modes of its own files.
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SETPCAP, unix.CAP_DAC_OVERRIDE},
	}
	if !c.Network {
		cmd.SysProcAttr.Cloneflags |= unix.CLONE_NEWNET
	}
	c.Sockets = hostSockets(c.Rules)
	return nil
}

// furnish sets up the new namespaces from inside.
func (c confinement) furnish() error {
	if err := mount(slices.Concat(c.Rules, c.Sockets), c.Layers); err != nil || c.Network {
		return err
	}
	if err := raiseLoopback(); err != nil {
		return fmt.Errorf("private loopback: %w", err)
	}
	return nil
}

// mountGaps are those of the rungs that confine by mounts.
func mountGaps(s *Scope) (gaps []Gap) {
	if abi := landlockABI(); abi < abiUnixSockets {
		gap := Gap{"sockets", "A socket that a program outside opens after the session's first command can be reached", newerKernel(abiUnixSockets)}
		if s.Network && abi < abiScopes {
			gap.What += ", as can any abstract socket, such as X11's"
		}
		gaps = append(gaps, gap)
	}
	if len(s.watched()) > 0 {
		gaps = append(gaps, Gap{
			"startup", "A start-up file that a command creates in your home exists for a moment before it is moved aside",
			"Work in a project's own directory",
		})
	}
	return gaps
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
			if resolved, err := fspath.Resolve(path); err == nil && !rs.governing(resolved).Access.conceals() {
				sockets = append(sockets, rule{resolved, hidden})
			}
		}
	}
	return sockets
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
