package exec

import (
	"cmp"
	"fmt"
	"io"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/structured"
	"github.com/deepseek/deepseek/core/llm"
)

// The lines of --json. Fields may be added, but never changed.
type (
	line struct {
		Type     string         `json:"type"`
		ThreadID string         `json:"thread_id,omitzero"`
		Item     *item          `json:"item,omitzero"`
		Usage    *usage         `json:"usage,omitzero"`
		Cost     *float64       `json:"cost_usd,omitzero"`
		Changes  []event.Change `json:"changes,omitempty"`
		Error    *problem       `json:"error,omitzero"`
		Message  string         `json:"message,omitzero"`
	}
	item struct {
		ID        string           `json:"id"`
		Type      string           `json:"type"`
		Text      string           `json:"text,omitzero"`
		Name      string           `json:"name,omitzero"`
		Arguments *string          `json:"arguments,omitzero"`
		Status    string           `json:"status,omitzero"`
		Content   event.Blocks     `json:"content,omitzero"`
		Error     *event.ToolError `json:"error,omitzero"`
		ExitCode  *int             `json:"exit_code,omitzero"`
		Changes   []event.Change   `json:"changes,omitempty"`
		Items     []event.Todo     `json:"items,omitzero"`
	}
	usage struct {
		Input      int `json:"input_tokens"`
		Output     int `json:"output_tokens"`
		CacheRead  int `json:"cached_input_tokens"`
		CacheWrite int `json:"cache_write_input_tokens"`
		Reasoning  int `json:"reasoning_output_tokens"`
	}
	problem struct {
		Message string `json:"message"`
	}
)

// WriteError writes the one line that reports a failure outside a turn.
func WriteError(w io.Writer, failure error) error {
	return event.NewEncoder(w).Encode(line{Type: "error", Message: failure.Error()})
}

// jsonl translates events into lines. Only committed messages become items, so
// a retried request never shows twice. A nil jsonl writes nothing.
type jsonl struct {
	run     *run
	out     *event.Encoder
	started bool
	meter   llm.Meter // since the last turn ended
	changes changeSet // likewise
	// held are the lines that end a completed turn. They wait until another
	// follows or the run succeeds, so that a failed run never ends with them.
	held []line
	err  error
}

func newJSONL(r *run, w io.Writer) *jsonl {
	return &jsonl{run: r, out: event.NewEncoder(w), meter: r.meter, changes: changeSet{}}
}

func (j *jsonl) emit(l line) {
	if !j.started {
		j.started = true
		j.emit(line{Type: "thread.started", ThreadID: j.run.agent.Load().ID()})
	}
	j.held = append(j.held, l)
	j.flush()
}

func (j *jsonl) flush() {
	for i := range j.held {
		if err := j.out.Encode(&j.held[i]); err != nil {
			j.err = fmt.Errorf("%w: %w", errStdout, text.Cause(err))
			j.run.abandon(j.err)
		}
	}
	j.held = j.held[:0]
}

// end settles the last turn, given the run's error, and returns what is left to report.
func (j *jsonl) end(err error) error {
	switch {
	case j == nil:
		return err
	case err == nil:
		j.flush()
	case len(j.held) > 0:
		j.held = nil
		j.emit(line{Type: "turn.failed", Error: &problem{err.Error()}})
		err = ErrReported
	case j.run.failure != nil:
		err = ErrReported
	}
	return cmp.Or(j.err, err)
}

func (j *jsonl) completed(i item) { j.emit(line{Type: "item.completed", Item: &i}) }

// write is given, with the end of a call, its start.
func (j *jsonl) write(ev event.Event, call event.ToolStarted) {
	if j == nil || ev.Replaces != nil {
		return
	}
	j.meter.Add(ev)
	j.changes.add(ev)
	switch d := ev.Data.(type) {
	case event.TurnStart:
		j.emit(line{Type: "turn.started"})
	case event.CommandDone:
		if d.Kind == "success" {
			j.completed(item{ID: d.ID, Type: "command", Text: d.Text})
		}
	case event.AssistantMessage:
		if thought := d.Message.Content.Reasoning(); thought != "" {
			j.completed(item{ID: fmt.Sprint("reasoning_", ev.Seq), Type: "reasoning", Text: thought})
		}
		if said := d.Message.Content.Text(); said != "" {
			j.completed(item{ID: fmt.Sprint("message_", ev.Seq), Type: "agent_message", Text: said})
		}
	case event.ToolStarted:
		j.emit(line{Type: "item.started", Item: &item{ID: d.CallID, Type: "tool_call", Name: d.Name, Arguments: &d.Arguments, Status: "in_progress"}})
	case event.TodoWrite:
		j.emit(line{Type: "item.updated", Item: &item{ID: "todo", Type: "todo_list", Items: d.Todos}})
	case event.ToolFinished:
		done := item{ID: call.CallID, Type: "tool_call", Name: call.Name, Status: "completed", Content: d.Result().Content, Error: d.Error}
		done.ExitCode, done.Changes = d.Meta.ExitCode, d.Meta.Changes
		if d.Error != nil {
			done.Status = "failed"
		}
		j.completed(done)
	case event.TurnEnd:
		j.endTurn()
		j.meter = llm.Meter{Prices: j.meter.Prices}
		clear(j.changes)
	}
}

func (j *jsonl) endTurn() {
	r := j.run
	if r.failure != nil {
		j.emit(line{Type: "turn.failed", Error: &problem{r.failure.Error()}})
		return
	}
	if r.structured && r.hasResult {
		j.held = append(j.held, line{Type: "item.completed", Item: &item{ID: structured.Name, Type: "agent_message", Text: r.result}})
	}
	if r.earlier { // Programs take the last message for the result.
		j.completed(item{ID: "answer", Type: "agent_message", Text: r.result})
	}
	total := usage(j.meter.Usage)
	end := line{Type: "turn.completed", Usage: &total, Changes: j.changes.list()}
	if !j.meter.Unpriced {
		end.Cost = new(j.meter.USD)
	}
	j.held = append(j.held, end)
}
