package llm

import (
	"fmt"
	"time"

	"github.com/deepseek/deepseek/core/event"
)

// Cost estimates in US dollars what a request cost at DeepSeek's list prices.
// It reports false for a model whose price is unknown.
func Cost(model string, usage event.Usage, at time.Time) (usd float64, known bool) {
	var hit, miss, output float64 // per million tokens, at peak
	switch model {
	case "deepseek-flash", "deepseek-v4-flash", "deepseek-v4-flash-vision-exp":
		hit, miss, output = 0.006, 0.30, 1.20
	case "deepseek-v4-pro":
		hit, miss, output = 0.044, 1.32, 3.96
	default:
		return 0, false
	}
	usd = (hit*float64(usage.CacheRead) + miss*float64(usage.Input+usage.CacheWrite) + output*float64(usage.Output)) / 1e6
	if !peak(at) {
		usd /= 2
	}
	return usd, true
}

// peak ignores Chinese public holidays, so on those days it overestimates.
func peak(at time.Time) bool {
	at = at.UTC()
	hour, day := at.Hour(), at.Weekday()
	return day != time.Saturday && day != time.Sunday && (1 <= hour && hour < 4 || 6 <= hour && hour < 10)
}

// A Meter adds up the usage and cost of replies.
type Meter struct {
	Usage    event.Usage
	USD      float64
	Unpriced bool // some reply came from a model whose price is unknown
}

// Add counts the event if it is a reply.
func (m *Meter) Add(ev event.Event) {
	if reply, ok := ev.Data.(event.AssistantMessage); ok {
		usd, known := Cost(reply.Message.Source.Model, reply.Usage, time.UnixMilli(ev.Time))
		m.Usage, m.USD, m.Unpriced = m.Usage.Plus(reply.Usage), m.USD+usd, m.Unpriced || !known
	}
}

// Summary returns the cache hit rate and the cost, as far as each is known.
func (m *Meter) Summary() []string {
	if m.Usage.Prompt() == 0 {
		return nil
	}
	fields := []string{fmt.Sprintf("cache %d%%", 100*m.Usage.CacheRead/m.Usage.Prompt())}
	switch {
	case m.Unpriced:
		return fields
	case m.USD < 0.01:
		return append(fields, fmt.Sprintf("≈$%.4f", m.USD))
	}
	return append(fields, fmt.Sprintf("≈$%.2f", m.USD))
}
