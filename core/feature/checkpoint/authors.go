package checkpoint

import (
	"slices"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core/session"
)

// An interval is a time in which a session's calls or jobs were at work.
type interval struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
}

// holds allows for the clock that stamps files, which lags by up to a tick.
func (i interval) holds(t time.Time) bool {
	const tick = 20 * time.Millisecond
	return !t.Before(i.Start.Add(-tick)) && !t.After(i.End)
}

// What a preview says of a change that may not be the session's own.
const (
	outsideTurns = "edited outside the agent's turns"
	outsideCalls = "edited during a turn, but not by its calls"
	inOtherTurns = "changed while another session was at work"
	byOther      = "edited by another session"
)

// A span is a turn or a restore, of any session in the workspace.
type span struct {
	start, end record // the end has no roots if it was not reached
	named      []rawPath
	own        bool
}

// spans returns those that have been at work since a time, oldest first. What others
// did before the session began is left out, as it may be a fork of one of them.
func spans(records map[string]record, own []string, since, began time.Time) []span {
	var spans []span
	for name, start := range records {
		key, isStart := strings.CutSuffix(name, before)
		if !isStart || start.Roots == nil {
			continue
		}
		s := span{start, records[key+after], records[key+named].Roots, slices.Contains(own, key)}
		counts := !start.Time.Before(since)
		if !s.own {
			running := s.end.Roots == nil && start.Log != "" && session.InUse(string(start.Log))
			counts = running || s.end.Time.After(since) && s.end.Time.After(began)
		}
		if counts {
			spans = append(spans, s)
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start.Time.Compare(b.start.Time) })
	return spans
}

// authors says, of each path that someone else may have changed between two snapshots, who that was.
func (s store) authors(spans []span, from, present record) (authors map[string]string, err error) {
	authors = map[string]string{}
	mark := func(a, b record, author string, only func(now entry) bool) {
		if err != nil {
			return
		}
		var changed []entry
		changed, err = s.changedBetween(a, b)
		for _, e := range changed {
			if only == nil || only(e) {
				authors[e.path] = author
			}
		}
	}
	last, mine := from, map[string]bool{}
	for _, span := range spans {
		if !span.own {
			continue
		}
		for _, path := range span.named {
			mine[string(path)] = true
		}
		if span.end.Roots != nil {
			mark(last, span.start, outsideTurns, nil)
			mark(span.start, span.end, outsideCalls, func(e entry) bool { return !mine[e.path] && span.idleAt(e) })
			last = span.end
		}
	}
	mark(last, present, outsideTurns, nil)

	for _, span := range spans {
		if span.own {
			continue
		}
		if span.start.Time.Before(from.Time) {
			span.start = from
		}
		if span.end.Roots == nil {
			span.end = present
		}
		mark(span.start, span.end, inOtherTurns, func(e entry) bool { return !mine[e.path] || authors[e.path] != "" })
		for _, path := range span.named {
			authors[string(path)] = byOther
		}
	}
	return authors, err
}

// idleAt reports whether a file last changed when none of the turn's calls was running.
func (s span) idleAt(e entry) bool {
	changed, known := e.stamp.changed()
	busy := slices.ContainsFunc(s.end.Busy, func(i interval) bool { return i.holds(changed) })
	inTurn := known && changed.After(s.start.Time) // A file keeps its times when its directory is renamed.
	return inTurn && s.end.Busy != nil && !busy
}

// displaced returns the inode numbers of what left its place during some spans, or may have, if one has no end.
func (s store) displaced(spans []span) (map[stamp]bool, error) {
	numbers := map[stamp]bool{}
	for _, span := range spans {
		from, to, err := s.unshared(span.start, span.end)
		if err != nil {
			return nil, err
		}
		for path, e := range from {
			if number := e.stamp.number(); number != to[path].stamp.number() {
				numbers[number] = true
			}
		}
	}
	return numbers, nil
}

// unshared returns the entries of two records, but for those in the chunks that both have.
func (s store) unshared(a, b record) (ofA, ofB map[string]entry, err error) {
	own := func(r, other record) (map[string]entry, error) {
		shared := func(id string) bool { return slices.Contains(other.Chunks, id) }
		return s.entries(slices.DeleteFunc(slices.Clone(r.Chunks), shared))
	}
	if ofA, err = own(a, b); err != nil {
		return nil, nil, err
	}
	ofB, err = own(b, a)
	return ofA, ofB, err
}

// changedBetween returns the entries of b that are known to differ in a, those that are gone included.
func (s store) changedBetween(a, b record) (changed []entry, err error) {
	from, to, err := s.unshared(a, b)
	for _, step := range differences(from, to) {
		if !step.from.skipped() && !step.to.skipped() {
			changed = append(changed, entry{step.path, step.to, to[step.path].stamp})
		}
	}
	return changed, err
}
