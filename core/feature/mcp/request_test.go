package mcp

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestProgressExtendsTheLimitForAnHour(t *testing.T) {
	const step = 50 * time.Second
	for reports, want := range map[int]time.Duration{0: time.Minute, 3: 3*step + time.Minute, 1000: time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			conn := &connection{client: &client{Server: Server{CallTimeout: time.Minute}}}
			var shown string
			work := func(ctx context.Context, conn *connection, meta sdk.Meta) (struct{}, error) {
				for range reports {
					select {
					case <-time.After(step):
					case <-ctx.Done():
					}
					conn.noteProgress(ctx, &sdk.ProgressNotificationClientRequest{Params: &sdk.ProgressNotificationParams{
						ProgressToken: meta["progressToken"], Progress: 1, Total: 4, Message: "copying",
					}})
				}
				<-ctx.Done()
				return struct{}{}, ctx.Err()
			}
			began := time.Now()
			_, err := request[struct{}]{send: work, show: func(report string) { shown = report }}.over(t.Context(), conn)
			if took := time.Since(began); !errors.Is(err, errTimeout) || took != want {
				t.Errorf("with %d reports it ended after %v with %v; want a timeout after %v", reports, took, err, want)
			}
			if reports > 0 && shown != "1/4 copying" {
				t.Errorf("it showed %q", shown)
			}
		})
	}
}
