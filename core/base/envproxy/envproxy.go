// Package envproxy finds the proxy that the environment names for the program's
// own requests. Unlike net/http it reads ALL_PROXY, and a setting that it cannot
// use is an error, never a direct connection.
package envproxy

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// For is the Proxy of an [http.Transport]. Loopback, and the hosts in NO_PROXY, are reached directly.
func For(request *http.Request) (*url.URL, error) {
	if exempt(request.URL) {
		return nil, nil
	}
	return forScheme(request.URL.Scheme)
}

// Environ returns the variables that give the same proxies to a program, such as npm, that does not read ALL_PROXY.
func Environ() []string {
	var variables []string
	for _, name := range []string{"http_proxy", "https_proxy"} {
		if variable, address := lookUp(name, "all_proxy"); strings.EqualFold(variable, "all_proxy") {
			variables = append(variables, name+"="+address)
		}
	}
	return variables
}

func exempt(target *url.URL) bool {
	const anyProxy = "proxy" // The library tells of an exemption only by choosing none.
	_, hosts := lookUp("no_proxy")
	config := httpproxy.Config{HTTPProxy: anyProxy, HTTPSProxy: anyProxy, NoProxy: hosts}
	proxy, _ := config.ProxyFunc()(target) // It fails only under CGI.
	return proxy == nil
}

func forScheme(scheme string) (*url.URL, error) {
	variable, address := lookUp(scheme+"_proxy", "all_proxy")
	if address == "" {
		return nil, nil
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	proxy, err := url.Parse(address)
	if err != nil || proxy.Hostname() == "" { // The parser's error would repeat the password.
		return nil, fmt.Errorf("%s is not a URL like socks5://host:1080, with any password percent-encoded", variable)
	}
	switch proxy.Scheme {
	case "http", "https", "socks5", "socks5h":
	case "socks": // as GNOME's settings write it
		proxy.Scheme = "socks5"
	default:
		return nil, fmt.Errorf("%s names a %s proxy; use http, https, socks5 or socks5h", variable, proxy.Scheme)
	}
	return proxy, nil
}

// lookUp returns the first of some variables that is set, in upper case or in lower.
func lookUp(names ...string) (variable, value string) {
	for _, name := range names {
		for _, variable := range []string{strings.ToUpper(name), name} {
			if value := strings.TrimSpace(os.Getenv(variable)); value != "" {
				return variable, value
			}
		}
	}
	return "", ""
}
