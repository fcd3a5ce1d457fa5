package session

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
)

// A converter writes a log of formats 1 to 4 in format 0, a row at a time. The formats differ in
// ways that a row shows by itself, so one converter serves them all.
type converter struct {
	out    bytes.Buffer // the lines after the header
	facts  []fact
	header Header
	state  State  // of what has been written, but for its history
	limits limits // likewise
	time   int64  // of the row in hand

	theirs  Header
	read    position    // in Harness's log
	inTurn  bool        // likewise
	nodes   []node      // Harness's history
	places  map[int]int // the index of each node, by Harness's Seq
	prompts map[int]int // our Seq for each of the user's messages, by Harness's
	movedTo string      // the directory that Harness last changed to, if any
	callsBy map[string]event.ToolStarted

	// These are set only when adding to a continuation that has events of our own.
	merging bool
	held    Source
	ours    limits // as the continuation left them
}

// A row is a line of Harness's log.
type row struct {
	Type      string         `json:"type"`
	Seq       *int           `json:"seq"`
	Seq0      *int           `json:"seq0"` // of packed deltas, in format 1
	Time      int64          `json:"time"`
	Data      jsontext.Value `json:"data"`
	SurfaceOp jsontext.Value `json:"surfaceOp"`
	Ignorable bool           `json:"ignorable"`
}

func newConverter() *converter {
	return &converter{places: map[int]int{}, prompts: map[int]int{}, callsBy: map[string]event.ToolStarted{}}
}

// follow takes note of an event that the continuation holds.
func (c *converter) follow(ev event.Event) {
	c.state.History, c.state.Surface = nil, nil // Each replacement would copy them.
	c.state.Apply(ev)
	c.limits.apply(ev.Data)
}

// appendTo has the converter add to a continuation, whose events it has followed, only what that lacks.
func (c *converter) appendTo(header Header, lines []byte) {
	c.merging = true
	c.header = header
	c.held = header.Source
	c.ours = c.limits
	c.out.Write(lines)
}

func (c *converter) convert(foreign foreignLog) (update, error) {
	if foreign.format > NewestFormat {
		return update{}, laterFormat(foreign.format)
	}
	data, err := os.ReadFile(foreign.path)
	if err != nil {
		return update{}, err
	}
	turnsBefore := c.state.At.Turn
	torn, err := c.readAll(foreign, data)
	if err != nil {
		return update{}, fmt.Errorf("%s cannot be read: %w. It is untouched; "+
			"restore it from a backup, or open it with the program that wrote it", foreign.path, err)
	}

	if c.movedTo != "" {
		c.move(foreign)
	}
	u := update{facts: c.facts}
	if torn > 0 {
		u.loss = lostTail(torn, 0, 0)
	}
	c.header.Source = Source{Format: foreign.format, Size: int64(len(data)), Events: c.read.Next, Turns: c.read.Turn}
	if !c.merging {
		c.header.Source.Converted = c.state.NextSeq
	}
	switch added := c.state.At.Turn - turnsBefore; {
	case !c.header.TopLevel():
	case !c.merging:
		u.notice = "this session goes on in a copy of Harness's log, so Harness will not see what is added here; " +
			"/fork makes a session that it can open"
	case added > 0:
		u.notice = "this session has also gone on in Harness; what was said there (" +
			text.Count(added, "turn", "turns") + ") now follows what was said here"
	}
	u.lines = slices.Concat(c.header.line(), c.out.Bytes())
	return u, nil
}

// readAll converts every row, and returns the size of any last record that a crash cut short.
func (c *converter) readAll(foreign foreignLog, data []byte) (torn int, err error) {
	number, intact := 0, 0
	for batch, err := range batches(foreign.path, data) {
		if err != nil {
			return 0, fmt.Errorf("byte %d: %w", intact, err)
		}
		for line := range bytes.Lines(batch.lines) {
			number++
			if err := c.readLine(line, foreign.format); err != nil {
				return 0, fmt.Errorf("line %d: %w", number, err)
			}
		}
		intact += batch.size
	}
	tail := bytes.TrimRight(data[intact:], "\x00") // A power cut can leave zeros.
	if len(tail) > 0 && compressed(foreign.path) {
		if _, _, err := decompress(tail, nil); !errors.Is(err, io.ErrUnexpectedEOF) {
			return 0, fmt.Errorf("byte %d: %w", intact, err)
		}
	} else if bytes.HasSuffix(tail, []byte("\n")) {
		return 0, fmt.Errorf("line %d: it is not JSON", number+1)
	}
	if c.theirs.ID == "" {
		return 0, errNoHeader
	}
	return len(data) - intact, nil
}

func (c *converter) readLine(line []byte, format int) error {
	if len(bytes.TrimSpace(line)) == 0 {
		return nil
	}
	if c.theirs.ID == "" {
		return c.readHeader(line, format)
	}
	var r row
	if err := json.Unmarshal(line, &r, event.Lenient()); err != nil {
		return err
	}
	count := 1
	if r.Seq0 != nil && strings.HasSuffix(r.Type, "-chunks") {
		r.Type, r.Seq = event.AssistantChunk{}.Type(), r.Seq0
		count, _ = packedCount(r.Data) // A wrong count shows at the next row.
	}
	switch {
	case r.Seq == nil || r.Type == "":
		return errors.New("not an event")
	case *r.Seq != c.read.Next:
		return misplaced(*r.Seq, c.read.Next)
	}
	c.read.Next += count
	c.time = r.Time
	if held := c.pass(r); held {
		return nil
	}
	return c.add(r)
}

func (c *converter) readHeader(line []byte, format int) (err error) {
	if c.theirs, err = parseHeader(line); err != nil {
		return err
	}
	if c.theirs.Version != format {
		return misnamed(c.theirs.Version, format)
	}
	if !c.merging {
		c.header = c.theirs
		c.header.Version, c.header.Seeded = Format, 0
	}
	return nil
}

// pass keeps count of Harness's turns, and reports whether the continuation has the row already.
func (c *converter) pass(r row) (held bool) {
	if r.Type == (event.TurnStart{}).Type() {
		c.read.Turn++
		c.inTurn = true
	}
	if c.held.Format == c.theirs.Version {
		held = *r.Seq < c.held.Events
	} else { // Harness has since renumbered its events.
		held = c.read.Turn < c.held.Turns || c.read.Turn == c.held.Turns && c.inTurn
	}
	if r.Type == (event.TurnEnd{}).Type() {
		c.inTurn = false
	}
	return held
}

// write numbers events, and adds them to the continuation.
func (c *converter) write(events ...event.Event) {
	for _, ev := range events {
		ev.Seq, ev.Time = c.state.NextSeq, c.time
		if _, isFact := ev.Data.(event.Fact); isFact {
			c.facts = append(c.facts, newFact(ev, position{c.state.At.Turn, ev.Seq}))
			continue
		}
		c.follow(ev)
		_ = event.NewEncoder(&c.out).Encode(ev) // It holds only what was decoded.
	}
}

func (c *converter) say(data event.Data) { c.write(event.Event{Data: data}) }
