//go:build unix

package e2e

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// SentImages gives the format and size of each image in the last request, as in "png 2x2".
func (w *World) SentImages() []string {
	var described []string
	for _, url := range w.API.Last().Images() {
		_, encoded, _ := strings.Cut(url, ",")
		config, format, err := image.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
		w.Check(err)
		described = append(described, fmt.Sprintf("%s %dx%d", format, config.Width, config.Height))
	}
	return described
}

// Picture returns a PNG of noise, which does not compress.
func Picture(width, height int) string {
	noise := image.NewGray(image.Rect(0, 0, width, height))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	var out strings.Builder
	_ = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&out, noise)
	return out.String()
}

// StepsOf runs a command in each of n steps, with a comment so that the model does not seem stuck.
func StepsOf(command string, n int) (script []llmtest.Reply) {
	for i := range n {
		script = append(script, llmtest.Use(llmtest.Bash(fmt.Sprint(command, " #", i))))
	}
	return script
}

// SearchURLEnv is the variable that names the web tools' endpoint.
const SearchURLEnv = "DEEPSEEK_SEARCH_BASE_URL"

// Secure puts the API behind TLS. It returns each request so far, with the number of its connection.
func (w *World) Secure() (requests func() []string) {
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
		hasKey := r.Header.Get("Authorization") != ""
		seen = append(seen, fmt.Sprint(connections[r.RemoteAddr], " ", r.Method, " key=", hasKey))
		mu.Unlock()
		if r.Method != http.MethodHead {
			w.API.ServeHTTP(out, r)
		}
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	w.Cleanup(server.Close)
	root := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	w.Env["DEEPSEEK_BASE_URL"], w.Env["SSL_CERT_FILE"] = server.URL, w.Write(w.Root+"/root.pem", string(root))
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return seen
	}
}
