//go:build unix

package e2e

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"sync"
	"testing"
)

// secure puts the API behind TLS. It returns each request so far, with the number of its connection.
func (w *world) secure() (requests func() []string) {
	if runtime.GOOS != "linux" {
		w.Skip("only Linux takes a root certificate from the environment")
	}
	var mu sync.Mutex
	var seen []string
	connections := map[string]int{}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		mu.Lock()
		if connections[r.RemoteAddr] == 0 {
			connections[r.RemoteAddr] = len(connections) + 1
		}
		seen = append(seen, fmt.Sprint(connections[r.RemoteAddr], " ", r.Method, " key=", r.Header.Get("Authorization") != ""))
		if mu.Unlock(); r.Method != http.MethodHead {
			w.api.ServeHTTP(out, r)
		}
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	w.Cleanup(server.Close)
	root := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	w.env["DEEPSEEK_BASE_URL"], w.env["SSL_CERT_FILE"] = server.URL, w.write(w.root+"/root.pem", string(root))
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return seen
	}
}

func TestTypingOpensTheOneConnection(t *testing.T) {
	w := newWorld(t)
	requests := w.secure()
	chat := w.chat()
	w.equal(len(requests()), 0)
	chat.press("Hel")
	w.eventually("the connection", func() bool { return len(requests()) > 0 })
	chat.asks("lo", "Done.", use(bash("true")))
	chat.asks("Again", "Done again.")
	chat.quit()
	w.equal(requests(), []string{"1 HEAD key=false", "1 POST key=true", "1 POST key=true", "1 POST key=true"})
}
