package envproxy_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/base/envproxy"
)

func setProxies(t *testing.T, settings string) {
	t.Helper()
	for _, name := range []string{"http_proxy", "https_proxy", "all_proxy", "no_proxy"} {
		t.Setenv(name, "")
		t.Setenv(strings.ToUpper(name), "")
	}
	for setting := range strings.FieldsSeq(settings) {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
}

func TestFor(t *testing.T) {
	const api, direct = "https://api.a.test/", "<nil>"
	for _, tt := range []struct{ settings, target, want string }{
		{"", api, direct},
		{"ALL_PROXY=socks5://p:1", api, "socks5://p:1"},
		{"all_proxy=socks5h://me:secret@p:1", "http://a.test", "socks5h://me:secret@p:1"},
		{"all_proxy=socks://p:1/", api, "socks5://p:1/"},
		{"ALL_PROXY=p:1", api, "http://p:1"},
		{"ALL_PROXY=p:1 https_proxy=q:2", api, "http://q:2"},
		{"ALL_PROXY=p:1 HTTP_PROXY=q:2", api, "http://p:1"},
		{"ALL_PROXY=p:1 no_proxy=b.test,.a.test", api, direct},
		{"ALL_PROXY=p:1 NO_PROXY=10.0.0.0/8", "http://10.1.2.3:8000", direct},
		{"ALL_PROXY=socks4://p:1", "http://localhost:8000", direct},
		{"ALL_PROXY=socks4://me:secret@p:1", api, "ALL_PROXY names a socks4 proxy"},
		{"HTTPS_PROXY=http://me:secret%zz@p:1", api, "HTTPS_PROXY is not a URL"},
		{"HTTPS_PROXY=http://me:secret#@p:1", api, "HTTPS_PROXY is not a URL"},
		{"ALL_PROXY=socks5://", api, "ALL_PROXY is not a URL"},
	} {
		setProxies(t, tt.settings)
		proxy, err := envproxy.For(httptest.NewRequest(http.MethodGet, tt.target, nil))
		got := fmt.Sprint(proxy)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, tt.want) || err != nil && strings.Contains(got, "secret") {
			t.Errorf("with %s, %s goes through %s, want %s", tt.settings, tt.target, got, tt.want)
		}
	}
}

func TestEnvironFillsOnlyWhatIsUnset(t *testing.T) {
	setProxies(t, "ALL_PROXY=socks5://p:1 HTTP_PROXY=q:2")
	if got, want := envproxy.Environ(), []string{"https_proxy=socks5://p:1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
