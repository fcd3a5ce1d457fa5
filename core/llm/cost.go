package llm

import (
	"cmp"
	"fmt"
	"time"

	"github.com/deepseek/deepseek/core/event"
)

// A Price is in US dollars for a million tokens, at peak hours.
type Price struct {
	CacheHit, CacheMiss, Output float64
	OffPeakDiscount             float64 // the share taken off at other times
}

// Prices are those that are known, by model id.
type Prices map[string]*Price

// Cost estimates in US dollars what a request cost, if its model's price is known.
func (p Prices) Cost(model string, usage event.Usage, at time.Time) (usd float64, known bool) {
	price, known := p[model]
	if !known {
		return 0, false
	}
	usd = (price.CacheHit*float64(usage.CacheRead) + price.CacheMiss*float64(usage.Input+usage.CacheWrite) + price.Output*float64(usage.Output)) / 1e6
	if !peak(at) {
		usd *= 1 - price.OffPeakDiscount
	}
	return usd, true
}

// peak ignores Chinese public holidays, so on those days it overestimates.
func peak(at time.Time) bool {
	at = at.UTC()
	hour, day := at.Hour(), at.Weekday()
	return day != time.Saturday && day != time.Sunday && (1 <= hour && hour < 4 || 6 <= hour && hour < 10)
}

// A Meter adds up the usage and cost of requests and billed calls, subagents' and summaries' included.
type Meter struct {
	Prices   Prices
	Usage    event.Usage
	USD      float64
	Unpriced bool // some reply's price or usage is unknown
	Context  int  // the tokens that the session's own history fills
}

// Add counts the event if it cost anything, or changed the size of the history.
func (m *Meter) Add(ev event.Event) {
	switch d := ev.Data.(type) {
	case event.AssistantMessage:
		m.Context = cmp.Or(d.Usage.Prompt()+d.Usage.Output, m.Context)
	case event.CompactionSummary:
		m.Context = max(m.Context-d.Tokens+Tokens(d.Summary), 1)
	case event.ContextSize:
		m.Context = d.Tokens
	}
	m.Bill(ev)
}

// Bill is [Meter.Add] for an event that is no part of the session's history, such as a subagent's.
func (m *Meter) Bill(ev event.Event) {
	count := func(model string, usage event.Usage) {
		usd, known := m.Prices.Cost(model, usage, time.UnixMilli(ev.Time))
		m.Usage, m.USD, m.Unpriced = m.Usage.Plus(usage), m.USD+usd, m.Unpriced || !known
	}
	switch d := ev.Data.(type) {
	case event.AssistantMessage:
		model := d.Message.Source.Model
		count(model, d.Usage)
		m.Unpriced = m.Unpriced || d.Usage.Prompt() == 0 && !d.Interrupted && *m.Prices[model] != Price{}
	case event.ToolFinished:
		if ev.Replaces == nil { // not a pruned copy
			m.USD += d.Meta.USD
		}
	case event.CompactionEnd:
		if d.Usage.Prompt() > 0 {
			count(d.Model, d.Usage)
		}
	case event.Spent:
		count(d.Model, d.Usage)
	case event.EndSeed: // Another session paid for those.
		*m = Meter{Prices: m.Prices, Context: m.Context}
	case event.CompactionSummary:
		count(d.Model, d.Usage)
	}
}

// Cost returns the estimate in dollars, or "" if there is none.
func (m *Meter) Cost() string {
	switch {
	case m.Unpriced || m.Usage.Prompt() == 0:
		return ""
	case m.USD < 0.01:
		return fmt.Sprintf("≈$%.4f", m.USD)
	}
	return fmt.Sprintf("≈$%.2f", m.USD)
}

// Summary returns the cache hit rate, after its label, and the cost, as far as each is known.
func (m *Meter) Summary(label string) (fields []string) {
	if prompt := m.Usage.Prompt(); prompt > 0 {
		fields = append(fields, fmt.Sprintf("%s %d%%", label, 100*m.Usage.CacheRead/prompt))
	}
	if cost := m.Cost(); cost != "" {
		fields = append(fields, cost)
	}
	return fields
}
