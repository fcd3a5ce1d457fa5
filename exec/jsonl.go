package exec

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/view"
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

// jsonl translates updates into lines. Only committed messages become items, so
// a retried request never shows twice. A nil jsonl writes nothing.
type jsonl struct {
	out        *event.Encoder
	id         string // the session's
	structured bool
	abandon    context.CancelCauseFunc

	started bool
	turn    *view.Turn // the latest to end
	// held are the lines that end a completed turn. They wait until another
	// follows or the run succeeds, so that a failed run never ends with them.
	held []line
	err  error
}

func (j *jsonl) emit(l line) {
	if !j.started {
		j.started = true
		j.emit(line{Type: "thread.started", ThreadID: j.id})
	}
	j.held = append(j.held, l)
	j.flush()
}

func (j *jsonl) flush() {
	for i := range j.held {
		if err := j.out.Encode(&j.held[i]); err != nil {
			j.err = fmt.Errorf("%w: %w", errStdout, text.Cause(err))
			j.abandon(j.err)
		}
	}
	j.held = j.held[:0]
}

// failure returns why standard output could not be written, if it could not.
func (j *jsonl) failure() error {
	if j == nil {
		return nil
	}
	return j.err
}

// end settles the last turn, given the run's error, and returns what is left to report.
func (j *jsonl) end(err error, turnFailed bool) error {
	switch {
	case j == nil:
		return err
	case err == nil:
		j.flush()
	case len(j.held) > 0:
		j.held = nil
		j.emit(line{Type: "turn.failed", Error: &problem{err.Error()}})
		err = ErrReported
	case turnFailed:
		err = ErrReported
	}
	return cmp.Or(j.err, err)
}

func (j *jsonl) completed(i item) { j.emit(line{Type: "item.completed", Item: &i}) }

func (j *jsonl) write(u view.Update) {
	if j == nil || u.From != nil {
		return
	}
	switch d := u.Data.(type) {
	case event.TurnStart:
		j.emit(line{Type: "turn.started"})
	case event.CommandDone:
		if d.Kind == "success" {
			j.completed(item{ID: d.ID, Type: "command", Text: d.Text})
		}
	case event.AssistantMessage:
		if thought := d.Message.Content.Reasoning(); thought != "" {
			j.completed(item{ID: fmt.Sprint("reasoning_", u.Seq), Type: "reasoning", Text: thought})
		}
		if said := d.Message.Content.Text(); said != "" {
			j.completed(item{ID: fmt.Sprint("message_", u.Seq), Type: "agent_message", Text: said})
		}
	case event.ToolStarted:
		call := u.Call
		started := item{ID: call.ID, Type: "tool_call", Name: call.Name, Arguments: &call.Arguments, Status: "in_progress"}
		j.emit(line{Type: "item.started", Item: &started})
	case event.TodoWrite:
		j.emit(line{Type: "item.updated", Item: &item{ID: "todo", Type: "todo_list", Items: d.Todos}})
	case event.ToolFinished:
		done := item{
			ID: u.Call.ID, Type: "tool_call", Name: u.Call.Name, Status: "completed",
			Content: d.Result().Content, Error: d.Error, ExitCode: d.Meta.ExitCode, Changes: d.Meta.Changes,
		}
		if d.Error != nil {
			done.Status = "failed"
		}
		j.completed(done)
	case event.TurnEnd:
		j.turn = u.Turn
	case view.Result:
		j.endTurn(d)
	}
}

func (j *jsonl) endTurn(result view.Result) {
	if result.Failure != nil {
		j.emit(line{Type: "turn.failed", Error: &problem{result.Failure.Error()}})
		return
	}
	if j.structured && result.Delivered {
		output := item{ID: "structured_output", Type: "agent_message", Text: result.Text}
		j.held = append(j.held, line{Type: "item.completed", Item: &output})
	}
	if result.Restated { // Programs take the last message for the result.
		j.completed(item{ID: "answer", Type: "agent_message", Text: result.Text})
	}
	spent := j.turn.Spent
	end := line{Type: "turn.completed", Usage: new(usage(spent.Usage)), Changes: j.turn.Changes}
	if !spent.Unpriced {
		end.Cost = &spent.USD
	}
	j.held = append(j.held, end)
}
