package proxy

import (
	"net/netip"
	"strings"
	"testing"
)

func mustParse(tb testing.TB, patterns ...string) (hosts []Host) {
	tb.Helper()
	for _, pattern := range patterns {
		host, err := Parse(pattern)
		if err != nil {
			tb.Fatal(err)
		}
		hosts = append(hosts, host)
	}
	return hosts
}

func TestParseGivesOneSpelling(t *testing.T) {
	for written, want := range map[string]string{
		"Example.COM.":       "example.com",
		"*.example.com:8443": "*.example.com:8443",
		"bücher.example":     "xn--bcher-kva.example",
		"ｅxample。com":        "example.com",
		"_a.r3---b.example":  "_a.r3---b.example",
		"127.0.0.1:5432":     "localhost:5432",
		"[::1]:5432":         "localhost:5432",
		"app.localhost:80":   "localhost:80",
		"[::ffff:10.0.0.1]":  "10.0.0.1",
		"2001:DB8:0::1":      "2001:db8::1",
		"[2001:db8::1]:22":   "[2001:db8::1]:22",
	} {
		if got := mustParse(t, written)[0]; got.String() != want || mustParse(t, want)[0] != got {
			t.Errorf("%q gave %q, want %q", written, got, want)
		}
	}
}

func TestParseSaysWhatToWrite(t *testing.T) {
	for written, want := range map[string]string{
		"https://example.com": "leave out the scheme",
		"*":                   "--network",
		"a.*.com":             "only come first",
		"*.10.0.0.1":          "before a domain",
		"localhost":           "needs its port",
		"example.com:0":       "1 to 65535",
		"example.com:65536":   "1 to 65535",
		"":                    "write a name",
		"a.com,b.com":         "write a name",
		"a..com":              "write a name",
		"a\x1b[2J.com":        "write a name",
		"a\u202e.com":         "write a name",
		"2130706433":          "write a name",
		"0x7f.1":              "write a name",
		"fe80::1%eth0":        "write a name",
	} {
		if _, err := Parse(written); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", written, err, want)
		}
	}
}

func TestCovers(t *testing.T) {
	for _, c := range []struct {
		pattern, to string
		want        bool
	}{
		{"example.com", "example.com:22", true},
		{"example.com", "a.example.com:443", false},
		{"example.com:443", "example.com:80", false},
		{"*.example.com", "a.b.example.com:443", true},
		{"*.example.com", "example.com:443", false},
		{"*.example.com", "badexample.com:443", false},
		{"*.example.com:443", "a.example.com:22", false},
	} {
		if hosts := mustParse(t, c.pattern, c.to); hosts[0].Covers(hosts[1]) != c.want {
			t.Errorf("%s covering %s should be %t", c.pattern, c.to, c.want)
		}
	}
}

func TestAddressesCloseToHome(t *testing.T) {
	own := []netip.Addr{netip.MustParseAddr("203.0.113.7")}
	for want, addresses := range map[reach]string{
		internet: "192.0.2.1 2001:db8::1 198.18.0.5 64:ff9b::c000:201",
		private:  "10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 fd12::1 ::ffff:10.0.0.1 64:ff9b::a00:1",
		machine: "127.0.0.1 127.9.9.9 ::1 ::ffff:127.0.0.1 0.0.0.0 0.1.2.3 :: 169.254.169.254 fe80::1%eth0 " +
			"100.100.100.200 fd00:ec2::254 64:ff9b::7f00:1 224.0.0.1 255.255.255.255 203.0.113.7",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if got := needed(netip.MustParseAddr(address), own); got != want {
				t.Errorf("%s takes reach %d, want %d", address, got, want)
			}
		}
	}
}
