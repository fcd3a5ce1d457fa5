// Package usage adds up what the stored sessions have used, by day, project and model.
//
// Each request is in one log, a subagent's in its own. A fork's log repeats those that it inherited,
// which are passed over.
package usage

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/session"
)

// A Query says what to add up.
type Query struct {
	Store  *session.Store
	Cache  string // the file that spares the next query the reading of the same logs
	Prices llm.Prices
	// Days is how many to count, the one of Now included, in its time zone. Zero counts all.
	Days int
	Now  time.Time
	// Project returns the one that a session's directory belongs to.
	Project func(dir string) string
}

// A Report is what was used. Days are in order; the others begin with the dearest.
type Report struct {
	Since    string `json:"since,omitzero"` // the first day that is counted, unless all are
	Total    Row    `json:"total"`
	Days     []Row  `json:"days"`
	Projects []Row  `json:"projects"`
	Models   []Row  `json:"models"`
}

// A Row is what one day, project or model used.
type Row struct {
	Name     string `json:"name,omitzero"`
	Requests int    `json:"requests"`
	// Input is all that was sent, and Cached the part of it that was found in the cache.
	Input     int     `json:"input_tokens"`
	Cached    int     `json:"cached_input_tokens"`
	Output    int     `json:"output_tokens"`
	CacheRate float64 `json:"cache_rate"` // from 0 to 1
	// USD is an estimate at today's prices. It leaves out the Unpriced requests, whose model has none.
	USD      float64 `json:"cost_usd"`
	Unpriced int     `json:"unpriced_requests"`
}

// Read answers a query.
func Read(ctx context.Context, q Query) (Report, error) {
	all, err := readLedger(ctx, q.Store, q.Cache)
	if err != nil {
		return Report{}, err
	}
	var report Report
	if q.Days > 0 {
		report.Since = q.Now.AddDate(0, 0, 1-q.Days).Format(time.DateOnly)
	}
	days, projects, models := table{}, table{}, table{}
	projectOf := map[string]string{}
	for _, path := range slices.Sorted(maps.Keys(all.Logs)) { // Sums of floats depend on their order.
		log := all.Logs[path]
		for _, e := range log.Entries {
			at := time.UnixMilli(e.Slot * slotMillis).In(q.Now.Location())
			day := at.Format(time.DateOnly)
			if day < report.Since {
				continue
			}
			if _, known := projectOf[log.Dir]; !known {
				projectOf[log.Dir] = q.Project(log.Dir)
			}
			row := rowOf(e, q.Prices, at)
			report.Total.add(row)
			days.add(day, row)
			projects.add(projectOf[log.Dir], row)
			models.add(cmp.Or(e.Model, "(tools)"), row)
		}
	}
	byName := func(a, b Row) int { return cmp.Compare(a.Name, b.Name) }
	dearest := func(a, b Row) int {
		return cmp.Or(cmp.Compare(b.USD, a.USD), cmp.Compare(b.Input, a.Input), byName(a, b))
	}
	report.Days = slices.SortedFunc(maps.Values(days), byName)
	report.Projects = slices.SortedFunc(maps.Values(projects), dearest)
	report.Models = slices.SortedFunc(maps.Values(models), dearest)
	return report, nil
}

// Of returns what a meter has counted as a row. It does not know how many requests there were.
func Of(meter llm.Meter) Row {
	row := tokensOf(meter.Usage)
	row.USD = meter.USD
	if meter.Unpriced {
		row.Unpriced = 1
	}
	return row
}

func rowOf(e entry, prices llm.Prices, at time.Time) Row {
	usd, priced := prices.Cost(e.Model, e.Usage, at)
	row := tokensOf(e.Usage)
	row.Requests = e.Requests
	row.USD = usd + e.USD
	if !priced {
		row.Unpriced = e.Requests
	}
	return row
}

func tokensOf(used event.Usage) (row Row) {
	row.add(Row{Input: used.Prompt(), Cached: used.CacheRead, Output: used.Output})
	return row
}

func (r *Row) add(more Row) {
	r.Requests += more.Requests
	r.Input += more.Input
	r.Cached += more.Cached
	r.Output += more.Output
	r.USD += more.USD
	r.Unpriced += more.Unpriced
	r.CacheRate = float64(r.Cached) / float64(max(r.Input, 1))
}

// A table is rows by their names.
type table map[string]Row

func (t table) add(name string, more Row) {
	row := t[name]
	row.Name = name
	row.add(more)
	t[name] = row
}
