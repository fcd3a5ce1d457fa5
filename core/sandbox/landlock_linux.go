package sandbox

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// The versions of Landlock that brought something we use.
const (
	abiRefer       = 2 // without which nothing can move between directories
	abiTruncate    = 3
	abiTCP         = 4
	abiIoctl       = 5
	abiScopes      = 6 // signals and abstract sockets
	abiUnixSockets = 9
)

const allowNamespaces = "Allow this program to make user namespaces: on Ubuntu, give it an AppArmor profile " +
	"that says userns; elsewhere, set the sysctl user.max_user_namespaces above 0"

func newerKernel(abi int) string {
	return fmt.Sprintf("Use a kernel with Landlock ABI %d or later", abi)
}

func landlockABI() int {
	abi, _ := ll.LandlockGetABIVersion() // A kernel without it has version 0 or -1.
	return abi
}

// landlockSuffices reports why Landlock and seccomp cannot confine commands alone.
func landlockSuffices() error {
	if nativeArch() == 0 {
		return errors.New("there is no system call filter for " + runtime.GOARCH)
	}
	if landlockABI() < abiTruncate {
		return errors.New("the kernel lacks it, or is older than 6.2")
	}
	return nil
}

// restrict has Landlock allow this thread the grants, no other file, and none of
// the forbidden uses of TCP, as far as the kernel can.
// Under mounts it adds what they cannot: no writing to pipes
// outside the writable roots, and no reaching sockets or processes outside.
func restrict(abi int, grants rules, forbidden uint64) error {
	if abi < abiRefer {
		return nil
	}
	since := func(version int, rights uint64) uint64 {
		if abi < version {
			return 0
		}
		return rights
	}
	const read = ll.AccessFSExecute | ll.AccessFSReadFile
	file := read | ll.AccessFSWriteFile | since(abiTruncate, ll.AccessFSTruncate) | since(abiIoctl, ll.AccessFSIoctlDev)
	// Listing a directory is left alone, as those above a hidden one must stay open to it.
	const directory = ll.AccessFSRemoveDir | ll.AccessFSRemoveFile | ll.AccessFSMakeDir | ll.AccessFSMakeReg | ll.AccessFSMakeSock |
		ll.AccessFSMakeFifo | ll.AccessFSMakeSym | ll.AccessFSMakeChar | ll.AccessFSMakeBlock | ll.AccessFSRefer
	ruleset, err := ll.LandlockCreateRuleset(&ll.RulesetAttr{
		HandledAccessFS:  file | directory | since(abiUnixSockets, ll.AccessFSResolveUnix),
		HandledAccessNet: since(abiTCP, forbidden),
		Scoped:           since(abiScopes, ll.ScopeAbstractUnixSocket|ll.ScopeSignal),
	}, 0)
	if err != nil {
		return os.NewSyscallError("landlock_create_ruleset", err)
	}
	defer unix.Close(ruleset)
	for _, g := range grants {
		switch g.Access {
		case readable:
			err = grant(ruleset, g.Path, read, 0)
		case writable:
			err = grant(ruleset, g.Path, file, directory)
		}
		if err != nil {
			return fmt.Errorf("granting %s: %w", g.Path, err)
		}
	}
	return os.NewSyscallError("landlock_restrict_self", ll.LandlockRestrictSelf(ruleset, 0))
}

// grant never follows a link, whose target is granted or not in its own right.
func grant(ruleset int, path string, rights, ifDirectory uint64) error {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		return nil // What is not granted is denied.
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		rights |= ifDirectory
	}
	return ll.LandlockAddPathBeneathRule(ruleset, &ll.PathBeneathAttr{AllowedAccess: rights, ParentFd: fd}, 0)
}

func landlockGaps(s *Scope) (gaps []Gap) {
	add := func(open bool, id, what, fix string) {
		if open {
			gaps = append(gaps, Gap{id, what, fix})
		}
	}
	rs, abi, writes := s.rules(), landlockABI(), s.Mode == WorkspaceWrite
	add(writes, "git", "Commands can change the hooks and config of a repository that they work in, which Git later runs outside the sandbox; you are told if they change", allowNamespaces)
	for _, patch := range resolved(guarded, s.config.Protected...) {
		add(slices.Contains(rs, patch), "patch", "Commands can change "+patch.Path, "Keep it outside the writable directories")
	}
	add(len(s.guarding()) > len(s.unborn()), "project",
		"Commands can change the project's configuration and its scripts; what has changed does not run until you trust it",
		allowNamespaces)
	_, unchangeable, _ := s.config.denials().Find()
	add(writes && len(unchangeable) > 0, "rules",
		"Commands can change the files that your Edit rules deny, where the command does not name them", allowNamespaces)
	add(len(s.git().guests) > 0, "worktree",
		"In a worktree, Git can commit but cannot delete a ref, as a rebase, cherry-pick or stash must", allowNamespaces)
	if frozen := slices.DeleteFunc(s.look().frozen(), s.git().holds); len(frozen) > 0 {
		gaps = append(gaps, s.frozenGap(frozen))
	}
	add(writes, "metadata", "Commands can change the modes and times of your files anywhere, and write in /dev/shm", allowNamespaces)
	add(true, "names", "Commands can see the names of credential files, and the command lines of other programs", allowNamespaces)
	add(true, "terminals", "Commands can open your other terminals and System V shared memory", allowNamespaces)
	add(true, "daemons", "A command that kills its supervisor can outlive the agent, still confined", allowNamespaces)
	add(abi < abiScopes, "signals", "Commands can signal, and so end, your other programs", newerKernel(abiScopes))
	add(abi < abiUnixSockets, "unix", "Commands cannot use Unix sockets, even among themselves", newerKernel(abiUnixSockets))
	switch {
	case s.Network:
	case canMediate():
		add(true, "loopback", "The loopback is this machine's: commands reach only their own servers, by TCP, but other programs can reach those too", allowNamespaces)
	default:
		add(true, "loopback", "Commands have no loopback, as another program already mediates this one's system calls", allowNamespaces)
	}
	return gaps
}
