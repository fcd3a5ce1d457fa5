package usage_test

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/session"
	"github.com/deepseek/deepseek/core/view/usage"
)

// A Monday, an hour before the peak hours begin.
var monday = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)

func newQuery(tb testing.TB) usage.Query {
	home := tb.TempDir()
	return usage.Query{
		Store: &session.Store{Root: filepath.Join(home, "sessions")}, Cache: filepath.Join(home, "usage.json"),
		Prices:  llm.Prices{"flash": {CacheMiss: 2, OffPeakDiscount: 0.5}},
		Now:     monday.Add(12 * time.Hour),
		Project: filepath.Base,
	}
}

// store adds a session whose replies, at so long after Monday began, each had a million tokens sent.
func store(tb testing.TB, q usage.Query, dir, model string, after ...time.Duration) {
	log := q.Store.Create(session.NewHeader(dir))
	for seq, since := range after {
		message := event.NewMessage(event.Source{Kind: event.FromModel, Model: model}, event.Text{Text: "ok"})
		reply := event.AssistantMessage{Message: message, Usage: event.Usage{Input: 1e6}}
		if err := log.Append(event.Event{Seq: seq, Time: monday.Add(since).UnixMilli(), Data: reply}); err != nil {
			tb.Fatal(err)
		}
	}
	log.Keep()
	if err := log.Close(); err != nil {
		tb.Fatal(err)
	}
}

func TestDaysAndCostsFollowTheZoneAndThePricesOfNow(t *testing.T) {
	q := newQuery(t)
	store(t, q, "/a", "flash", -6*time.Hour, -5*time.Hour, 59*time.Minute, time.Hour)
	store(t, q, "/b", "local", 0)
	expect := func(want ...string) {
		t.Helper()
		report, err := usage.Read(t.Context(), q)
		var got []string
		for _, row := range append(report.Days, report.Projects...) {
			got = append(got, fmt.Sprint(row.Name, " ", row.Requests, " $", row.USD, " +", row.Unpriced))
		}
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Error(diff, err)
		}
	}
	expect("2026-03-01 2 $2 +0", "2026-03-02 3 $3 +1", "a 4 $5 +0", "b 1 $0 +1")

	q.Now = q.Now.In(time.FixedZone("Nepal", (5*60+45)*60))
	q.Prices["local"] = &llm.Price{CacheMiss: 10}
	q.Days = 1
	expect("2026-03-02 4 $14 +0", "b 1 $10 +0", "a 3 $4 +0")
}

func BenchmarkTenThousandSessions(b *testing.B) {
	q := newQuery(b)
	var steps []time.Duration
	for i := range 30 {
		steps = append(steps, time.Duration(i)*time.Minute)
	}
	for i := range 10_000 {
		store(b, q, fmt.Sprint("/project", i%100), "flash", steps...)
	}
	for _, name := range []string{"first", "cached"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if name == "first" {
					q.Cache = filepath.Join(b.TempDir(), "usage.json")
				}
				if report, err := usage.Read(b.Context(), q); err != nil || report.Total.Requests != 300_000 {
					b.Fatal(report.Total, err)
				}
			}
		})
	}
}
