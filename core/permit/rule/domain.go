package rule

import (
	"errors"
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/net/idna"
)

// A domainPattern matches hosts. A first "*." stands for any subdomains; any other * stays between two dots.
type domainPattern struct {
	subdomains bool
	labels     []wildcard
}

func parseDomain(pattern string) (domainPattern, error) {
	key, domain, _ := strings.Cut(pattern, ":")
	domain = hostname(strings.TrimSpace(domain))
	_, notAddress := netip.ParseAddr(domain)
	labels := strings.Split(domain, ".")
	misspelt := func(label string) bool { return label == "" || label != safeName(label) }
	if strings.TrimSpace(key) != "domain" || notAddress != nil && slices.ContainsFunc(labels, misspelt) {
		return domainPattern{}, errors.New("write a host with no scheme, port or path, as in WebFetch(domain:go.dev)")
	}
	p := domainPattern{subdomains: labels[0] == "*"}
	if p.subdomains {
		labels = labels[1:]
	}
	for _, label := range labels {
		p.labels = append(p.labels, newWildcard(label))
	}
	return p, nil
}

// hostname returns one spelling for all those of a host.
func hostname(host string) string {
	if address, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return address.Unmap().String()
	}
	ascii, _ := idna.Lookup.ToASCII(host) // It complains of * and _, but converts the rest.
	return strings.TrimSuffix(strings.ToLower(ascii), ".")
}

func (p domainPattern) matches(labels []string) bool {
	extra := len(labels) - len(p.labels)
	return extra >= 0 && p.subdomains == (extra > 0) && slices.EqualFunc(p.labels, labels[extra:], wildcard.matches)
}
