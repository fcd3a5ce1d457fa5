package tui

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestEndingWaitsForErrands(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var a activity
		tidied := false
		a.errand(t.Context(), func(ctx context.Context) then {
			<-ctx.Done()
			time.Sleep(time.Minute)
			tidied = true
			return nil
		})
		a.end()
		if !tidied {
			t.Error("the errand was still at work")
		}
	})
}
