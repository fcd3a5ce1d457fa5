package sandbox

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// seatbeltBase lets ordinary programs run, and nothing more. Other processes'
// environments, and so the API key, can be had through process-info or through
// a sysctl, so both are narrow: kern.proc.all, by which the supervisor finds a
// shell's jobs, gives no arguments or environments. No service that keeps
// secrets or starts programs, such as the keychain or Launch Services, can be looked up.
const seatbeltBase = `(version 1)
(deny default)
(allow process-fork process-exec file-read* ipc-posix-sem pseudo-tty)
(deny process-info*)
(allow process-info* signal (target same-sandbox))
(allow sysctl-read
  (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "net.routetable.")
  (sysctl-name-prefix "kern.os") (sysctl-name-prefix "kern.max") (sysctl-name-prefix "kern.proc.pid.") (sysctl-name-prefix "kern.proc.pgrp.")
  (sysctl-name "kern.argmax") (sysctl-name "kern.boottime") (sysctl-name "kern.hostname") (sysctl-name "kern.ipc.somaxconn")
  (sysctl-name "kern.proc.all")
  (sysctl-name "kern.ngroups") (sysctl-name "kern.secure_kernel") (sysctl-name "kern.usrstack64") (sysctl-name "kern.version")
  (sysctl-name "sysctl.proc_cputype") (sysctl-name "sysctl.proc_translated") (sysctl-name "vm.loadavg"))
(allow mach-lookup
  (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.system.opendirectoryd.membership"))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow file-write-data (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty") (literal "/dev/ptmx") (subpath "/dev/fd"))
(deny file-read-data (regex #"^/dev/(ttys|r?disk)[0-9]"))
(allow file-read-data file-write* (require-all (regex #"^/dev/ttys[0-9]") (extension "com.apple.sandbox.pty")))
(allow file-ioctl (literal "/dev/tty") (literal "/dev/ptmx") (regex #"^/dev/ttys[0-9]"))
; These two change a file through a descriptor that is open only for reading.
(deny system-fcntl (fcntl-command 80 110))
(allow system-socket (socket-domain AF_UNIX))
(allow network-bind (local ip "*:*"))
(allow network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
`

// seatbeltTrust lets Go, Secure Transport and others have macOS check certificates. For
// that it fetches from addresses that a certificate names, outside the sandbox, which is
// a narrow way out. So it is left shut until the user has granted some host.
const seatbeltTrust = `(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.ocspd"))
`

const trustNote = "macOS checks certificates for commands only once a host has been granted, " +
	"so if this one failed on a certificate, run it again"

// seatbeltOnline adds the internet, with the resolver.
const seatbeltOnline = `(allow network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))
(allow mach-lookup
  (global-name "com.apple.networkd")
  (global-name "com.apple.SystemConfiguration.configd") (global-name "com.apple.SystemConfiguration.DNSConfiguration"))
`

// seatbeltHereDocuments is for read-only mode. Apple's Bash 3.2 ignores TMPDIR for a here-document:
// it asks whether /var/tmp is writable, makes a file there, and removes it once it is open.
const seatbeltHereDocuments = `(allow file-write-data (literal "/private/var/tmp"))
(allow file-write-create (require-all (regex #"^/private/var/tmp/sh-thd[^/]*$") (vnode-type REGULAR-FILE)))
(allow file-write-data file-write-unlink (regex #"^/private/var/tmp/sh-thd[^/]*$"))
`

// seatbelt is built on every system, so that it can be tested on any.
func seatbelt() rung {
	return rung{
		name: Seatbelt, refusal: "operation not permitted", gaps: seatbeltGaps,
		basis: func(v *view) basis { return basis{vital: fmt.Sprint(v.rules)} },
		wrap: func(cmd *exec.Cmd, c *confinement) error {
			cmd.Args = slices.Concat([]string{"sandbox-exec"}, c.seatbeltArgs(), []string{"--", cmd.Path, helperArg})
			cmd.Path = "/usr/bin/sandbox-exec" // never one from the PATH
			return nil
		},
	}
}

// seatbeltArgs returns the profile, in which the last clause to match wins. Paths
// are passed beside it as parameters, so that no name can be read as code.
func (c confinement) seatbeltArgs() []string {
	var args []string
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	clause := func(verdict, match, path string) {
		name := "P" + strconv.Itoa(len(args))
		args = append(args, "-D"+name+"="+path)
		fmt.Fprintf(&profile, "(%s (%s (param %q)))\n", verdict, match, name)
	}
	if c.Network || c.Hosts {
		profile.WriteString(seatbeltTrust)
	}
	if c.Network {
		profile.WriteString(seatbeltOnline)
	} else {
		for _, port := range exitPorts() {
			fmt.Fprintf(&profile, "(deny network-outbound (remote ip \"localhost:%d\"))\n", port)
		}
	}
	if c.Rules.readOnly() {
		profile.WriteString(seatbeltHereDocuments)
	}
	opened := c.Rules.opened()
	for _, r := range c.Rules {
		if slices.Contains(opened, r) {
			clause("allow file-read-data file-read-xattr file-clone", "subpath", r.Path)
		}
		switch {
		case r.Access == writable:
			clause("allow file-write* file-link file-clone", "subpath", r.Path)
		case r.Access.conceals():
			// Builds look at the metadata of whatever is in a directory.
			clause("deny file-read-data file-read-xattr file-write* file-link file-clone", "subpath", r.Path)
		default:
			clause("deny file-write* file-link", "subpath", r.Path)
		}
	}
	for _, dir := range append(c.Rules.pins(), c.Rules.paths(writable)...) {
		clause("deny file-write-unlink", "literal", dir)
	}
	// Otherwise a directory that already holds a start-up file could be renamed into place.
	unguarded := slices.DeleteFunc(slices.Clone(c.Rules), func(r rule) bool { return r.Access == guarded })
	for _, dir := range unguarded.pins() {
		clause("deny file-write-create", "literal", dir)
	}
	return append([]string{"-p", profile.String()}, args...)
}

// exitPorts are those on this machine's loopback that are known to lead out of
// the sandbox: Docker's, and those of the user's proxies.
func exitPorts() []uint64 {
	ports := []uint64{2375, 2376}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if !strings.Contains(value, "://") {
			value = "//" + value
		}
		if proxy, err := url.Parse(value); err == nil && strings.HasSuffix(strings.ToLower(name), "_proxy") {
			if port, err := strconv.ParseUint(proxy.Port(), 10, 16); err == nil && port != 0 {
				ports = append(ports, port)
			}
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

func seatbeltGaps(s *Scope) []Gap {
	gaps := []Gap{
		{ID: "names", What: "Commands can see the sizes and times of credential files, and the names of other programs"},
		{ID: "unix", What: "Commands cannot use Unix sockets, even among themselves"},
		{ID: "daemons", What: "A command that makes itself a daemon can outlive the agent, still confined"},
	}
	if !s.Network {
		gaps = append(gaps, Gap{
			"loopback", "Commands share this machine's loopback, so they can reach its servers, but for Docker's port and the proxies that variables name",
			"Stop local servers that ask for no password, or work in a Linux virtual machine",
		}, Gap{
			ID:   "certificates",
			What: "Once any host is granted, a command can have macOS fetch from an address that a certificate names",
		})
	}
	return gaps
}
