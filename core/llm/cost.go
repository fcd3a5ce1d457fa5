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
	if _, forked := ev.Data.(event.EndSeed); forked { // Another session paid for those.
		*m = Meter{Prices: m.Prices, Context: m.Context}
	}
	charge, charged := ChargeOf(ev)
	if !charged {
		return
	}
	usd, known := m.Prices.Cost(charge.Model, charge.Usage, time.UnixMilli(ev.Time))
	m.Usage = m.Usage.Plus(charge.Usage)
	m.USD += usd + charge.USD
	reply, isReply := ev.Data.(event.AssistantMessage)
	switch {
	case charge.USD > 0:
	case !known, isReply && reply.Usage.Prompt() == 0 && !reply.Interrupted && *m.Prices[charge.Model] != Price{}:
		m.Unpriced = true
	}
}

// Include adds what a subagent used, in place of its events.
func (m *Meter) Include(used event.Delegated) {
	m.Usage = m.Usage.Plus(used.Usage)
	m.USD += used.USD
	m.Unpriced = m.Unpriced || used.Unpriced
}

// A Charge is what one event cost: a request to a model, or else the dollars of a billed call.
type Charge struct {
	Model string
	Usage event.Usage
	USD   float64
}

// ChargeOf returns what an event cost, if it cost anything.
func ChargeOf(ev event.Event) (_ Charge, charged bool) {
	switch d := ev.Data.(type) {
	case event.AssistantMessage:
		return Charge{Model: d.Message.Source.Model, Usage: d.Usage}, ev.Replaces == nil
	case event.ToolFinished:
		return Charge{USD: d.Meta.USD}, d.Meta.USD > 0 && ev.Replaces == nil // A pruned copy cost nothing.
	case event.CompactionSummary:
		return Charge{Model: d.Model, Usage: d.Usage}, true
	case event.CompactionEnd:
		return Charge{Model: d.Model, Usage: d.Usage}, d.Usage.Prompt() > 0
	case event.Spent:
		return Charge{Model: d.Model, Usage: d.Usage}, true
	}
	return Charge{}, false
}

// Cost returns the estimate in dollars, or "" if there is none.
func (m *Meter) Cost() string {
	if m.Unpriced || m.Usage.Prompt() == 0 {
		return ""
	}
	return Dollars(m.USD)
}

// Dollars writes an estimate.
func Dollars(usd float64) string {
	if usd < 0.01 {
		return fmt.Sprintf("≈$%.4f", usd)
	}
	return fmt.Sprintf("≈$%.2f", usd)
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
