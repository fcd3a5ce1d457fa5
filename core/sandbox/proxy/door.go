package proxy

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core/base/text"
)

// user goes with a door's password.
const user = "sandbox"

// A Door is a place on the sandbox's loopback where a command finds the proxy.
type Door struct {
	Address netip.AddrPort
	// Password is set if programs outside the sandbox can reach the address too.
	Password string
	// Inside connects to an address on the sandbox's loopback.
	Inside func(ctx context.Context, network, address string) (net.Conn, error)
}

// Environ returns env with the variables that send programs to the door, in place of the user's own.
func (d Door) Environ(env []string) []string {
	address := url.URL{Scheme: "http", Host: d.Address.String()}
	if d.Password != "" {
		address.User = url.UserPassword(user, d.Password)
	}
	web := address.String()
	address.Scheme = "socks5h"
	const direct = "localhost,.localhost,127.0.0.1,::1,0.0.0.0"
	set := []string{
		"HTTP_PROXY=" + web, "http_proxy=" + web, "HTTPS_PROXY=" + web, "https_proxy=" + web,
		"NO_PROXY=" + direct, "no_proxy=" + direct,
		// Python prefers the lower case, and its httpx fails at once on a SOCKS proxy that it lacks a package for.
		"ALL_PROXY=" + address.String(), "all_proxy=" + web,
		"YARN_HTTP_PROXY=" + web, "YARN_HTTPS_PROXY=" + web,
	}
	if !nodeWouldWarn() {
		set = append(set, "NODE_USE_ENV_PROXY=1")
	}
	// JAVA_TOOL_OPTIONS would reach every JVM, but each would then announce it on standard error.
	for _, name := range []string{"MAVEN_OPTS", "GRADLE_OPTS", "SBT_OPTS"} {
		set = append(set, name+"="+strings.TrimSpace(lookUp(env, name)+" "+d.javaOptions()))
	}
	kept := slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return lookUp(set, name) != ""
	})
	return append(kept, set...)
}

// nodeWouldWarn reports whether the user's Node is 22. Told to use the proxy, that one
// prints a warning as each process starts, which fails tests of a program's standard
// error; and the option that silences it is fatal to an older Node that a command may switch to.
var nodeWouldWarn = sync.OnceValue(func() bool {
	node, err := exec.LookPath("node")
	if err != nil {
		return false
	}
	node, _ = filepath.EvalSymlinks(node) // Without the header, it is taken for another version.
	header, _ := text.ReadRegular(filepath.Join(node, "../../include/node/node_version.h"), 64<<10)
	return strings.Contains(header, "#define NODE_MAJOR_VERSION 22\n")
})

func (d Door) javaOptions() string {
	var options []string
	for _, scheme := range []string{"http", "https"} {
		options = append(options,
			fmt.Sprintf("-D%s.proxyHost=%s", scheme, d.Address.Addr()),
			fmt.Sprintf("-D%s.proxyPort=%d", scheme, d.Address.Port()))
		if d.Password != "" {
			options = append(options,
				fmt.Sprintf("-D%s.proxyUser=%s", scheme, user),
				fmt.Sprintf("-D%s.proxyPassword=%s", scheme, d.Password))
		}
	}
	if d.Password != "" {
		options = append(options, "-Djdk.http.auth.tunneling.disabledSchemes=")
	}
	// Maven heeds the properties above only if it is told to, in one way from 3.9 and another from 4.
	return strings.Join(append(options,
		"-Daether.connector.http.useSystemProperties=true", "-Daether.transport.apache.useSystemProperties=true"), " ")
}

func lookUp(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}
