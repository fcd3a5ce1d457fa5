package usage

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/llm"
	"github.com/deepseek/deepseek/core/session"
)

const (
	ledgerVersion = 1
	// slotMillis is the span that charges are added up over. Each time zone's days, and the peak
	// hours, begin at such a boundary, so a ledger depends on neither the zone nor the prices.
	slotMillis = 15 * 60 * 1000
)

// A ledger is what each log has spent, by the log's path. On disk it is only a cache.
type ledger struct {
	Version int                `json:"version"`
	Logs    map[string]account `json:"logs"`
}

// An account is of one log, for as long as that has the same size and time.
type account struct {
	Size    int64   `json:"size"`
	Updated int64   `json:"updated"`
	Dir     string  `json:"cwd"`
	Entries []entry `json:"entries,omitempty"`
}

// An entry is the charges for one model in one slot.
type entry struct {
	Slot     int64       `json:"slot"`
	Model    string      `json:"model,omitzero"`
	Requests int         `json:"requests,omitzero"`
	Usage    event.Usage `json:"usage,omitzero"`
	USD      float64     `json:"usd,omitzero"` // of billed calls
}

// readLedger returns the ledger of a store. It reads only the logs that have changed since the cache was written.
func readLedger(ctx context.Context, store *session.Store, cache string) (ledger, error) {
	logs, err := store.All()
	if err != nil {
		return ledger{}, err
	}
	known := loadLedger(cache)
	accounts := make([]account, len(logs))
	var reading errgroup.Group
	reading.SetLimit(runtime.GOMAXPROCS(0))
	changed := len(logs) != len(known.Logs)
	for i, log := range logs {
		accounts[i] = known.Logs[log.Path]
		if ctx.Err() != nil || accounts[i].Size == log.Size() && accounts[i].Updated == log.Updated.UnixNano() {
			continue
		}
		changed = true
		reading.Go(func() error {
			accounts[i] = readAccount(log)
			return nil
		})
	}
	_ = reading.Wait() // None fails.

	now := ledger{Version: ledgerVersion, Logs: make(map[string]account, len(logs))}
	for i, log := range logs {
		now.Logs[log.Path] = accounts[i]
	}
	if changed { // A count that was stopped goes on from here.
		now.save(cache)
	}
	return now, ctx.Err()
}

// readAccount counts what a log holds past the events that it inherited. Of a damaged one, it counts what can be read.
func readAccount(log *session.Stored) account {
	a := account{Size: log.Size(), Updated: log.Updated.UnixNano()}
	type dated struct {
		llm.Charge
		seq  int
		time int64
	}
	var charges []dated
	var seq int
	var moved string
	header, _ := log.Events(func(ev event.Event) bool {
		seq = max(seq, ev.Seq) // A fact has no number, and goes with the event before it.
		if fact, ok := ev.Data.(event.WorkingDirectory); ok {
			moved = fact.Dir
		}
		if charge, charged := llm.ChargeOf(ev); charged {
			charges = append(charges, dated{charge, seq, ev.Time})
		}
		return true
	})
	a.Dir = cmp.Or(moved, header.Cwd)
	for _, charge := range charges {
		if charge.seq >= header.Seeded { // Of a log that has to be converted, that is known only at its end.
			a.add(charge.time/slotMillis, charge.Charge)
		}
	}
	return a
}

func (a *account) add(slot int64, charge llm.Charge) {
	i := len(a.Entries) - 1
	for i >= 0 && a.Entries[i].Slot == slot && a.Entries[i].Model != charge.Model {
		i--
	}
	if i < 0 || a.Entries[i].Slot != slot {
		i = len(a.Entries)
		a.Entries = append(a.Entries, entry{Slot: slot, Model: charge.Model})
	}
	e := &a.Entries[i]
	e.Usage = e.Usage.Plus(charge.Usage)
	e.USD += charge.USD
	if charge.USD == 0 {
		e.Requests++
	}
}

// loadLedger returns an empty one if the file is missing, torn or another release's.
func loadLedger(path string) (saved ledger) {
	data, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(data, &saved, event.Lenient()) != nil || saved.Version != ledgerVersion {
		return ledger{}
	}
	return saved
}

// save does not fail, as the logs can be read again.
func (l ledger) save(path string) {
	data, err := json.Marshal(l, event.Lenient())
	if err == nil && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = atomicfile.Save(path, data)
	}
}
