package llm

import (
	"context"
	"net/http"
	"time"
)

// idleTime is how long an unused connection is kept.
const idleTime = 90 * time.Second

// Cold reports whether a request would probably have to set up TLS first. Once
// it has said so, it takes the caller to be about to [Endpoint.Warm] it.
func (e *Endpoint) Cold() bool {
	now, last := time.Now().UnixNano(), e.used.Load()
	return e.base.Scheme == "https" && time.Duration(now-last) > idleTime && e.used.CompareAndSwap(last, now)
}

// Warm leaves a connection open for the next request, which reports whatever
// is wrong. It sends neither the key nor anything of the user's.
func (e *Endpoint) Warm(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodHead, e.Origin(), nil)
	if err != nil {
		return
	}
	req.Header.Set("User-Agent", userAgent)
	if resp, err := e.client.Do(req); err == nil {
		_ = resp.Body.Close()
	}
}
