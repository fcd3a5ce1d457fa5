package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strings"
)

// An Address says where the app listens, and by what names it is reached.
type Address struct {
	Host string // an IP address; by default, that of the loopback
	Port uint16 // zero picks a free one
	// Trusted are further values of the Host header, each with a port or without.
	Trusted []string
	// PublicURL is the address to give the user, behind a proxy. It grants no trust.
	PublicURL string
	// CertFile and KeyFile turn on TLS.
	CertFile, KeyFile string
}

func (a Address) listen(ctx context.Context) (net.Listener, error) {
	ip, err := netip.ParseAddr(cmp.Or(a.Host, "127.0.0.1"))
	if err != nil || ip.Unmap().IsUnspecified() {
		return nil, fmt.Errorf("--host takes one of this machine's IP addresses, such as 127.0.0.1, not %q", a.Host)
	}
	if err := a.check(ip); err != nil {
		return nil, err
	}
	var secure *tls.Config
	if a.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(a.CertFile, a.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("cannot use --tls-cert and --tls-key: %w; give a matching pair of PEM files", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{certificate}}
	}

	at := netip.AddrPortFrom(ip, a.Port)
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", at.String())
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot listen on %s (%w); if the port is taken, give another with --port, or --port 0",
			at, errors.Unwrap(err))
	case secure != nil:
		return tls.NewListener(listener, secure), nil
	}
	return listener, nil
}

func (a Address) check(ip netip.Addr) error {
	for _, host := range a.Trusted {
		if parsed, err := url.Parse("//" + host); err != nil || parsed.Host != host || strings.Contains(host, "*") {
			return fmt.Errorf("--trusted-host takes HOST or HOST:PORT, not %q", host)
		}
	}
	public, err := url.Parse(cmp.Or(a.PublicURL, "http://localhost"))
	if err != nil || public.Host == "" || public.Scheme != "http" && public.Scheme != "https" ||
		public.User != nil || public.RawQuery != "" || public.Fragment != "" {
		return fmt.Errorf("--public-url takes an address such as https://dsh.example.com, not %q", a.PublicURL)
	}
	switch {
	case (a.CertFile == "") != (a.KeyFile == ""):
		return errors.New("--tls-cert and --tls-key go together; give both, or neither")
	case !ip.IsLoopback() && a.CertFile == "" && public.Scheme != "https":
		return fmt.Errorf("on %s, plain HTTP would show the token to the network; give --tls-cert and --tls-key, "+
			"or the https:// address of a proxy as --public-url", ip)
	case public.Scheme == "http" && !isLoopback(public.Hostname()):
		return errors.New("plain HTTP would show the token to the network; give an https:// address as --public-url")
	}
	return nil
}

// base returns the address that the user is given, without its last slash.
func (a Address) base(bound net.Addr) string {
	switch {
	case a.PublicURL != "":
		return strings.TrimSuffix(a.PublicURL, "/")
	case a.CertFile != "":
		return "https://" + bound.String()
	}
	return "http://" + bound.String()
}

func isLoopback(name string) bool {
	ip, _ := netip.ParseAddr(name)
	return ip.IsLoopback() || strings.EqualFold(name, "localhost")
}
