package rpc

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
)

// MaxFrame bounds a line from the client.
const MaxFrame = 128 << 20

// frames yields each message in r. With an error comes one whose ID is fit for the reply.
func frames(r io.Reader) iter.Seq2[incoming, error] {
	return func(yield func(incoming, error) bool) {
		lines := bufio.NewReaderSize(r, 64<<10)
		for {
			line, whole, err := readLine(lines)
			if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(line) > 0 && !yield(parse(line, whole)) || err != nil {
				return
			}
		}
	}
}

// readLine returns a line, or only the start of one that is too long.
func readLine(r *bufio.Reader) (line []byte, whole bool, err error) {
	var pieces [][]byte
	size := 0
	for more := true; more && err == nil; {
		var piece []byte
		piece, more, err = r.ReadLine()
		if size += len(piece); size <= MaxFrame {
			pieces = append(pieces, bytes.Clone(piece))
		} else {
			pieces = [][]byte{pieces[0]}
		}
	}
	return bytes.Join(pieces, nil), size <= MaxFrame, err
}

func parse(line []byte, whole bool) (m incoming, err error) {
	malformed := json.Unmarshal(line, &m, event.Lenient()) // It fills in what comes before the fault.
	kind := m.ID.Kind()
	goodID := kind == '"' || kind == '0' || kind == 'n'
	switch {
	case !whole:
		err = Errorf(InvalidRequest, "the message is larger than the limit of %s; send less at once", text.Size(MaxFrame))
	case malformed != nil && !jsontext.Value(line).IsValid(event.Lenient()):
		goodID, err = false, Errorf(ParseError, "the line is not JSON; send one JSON-RPC message a line")
	case malformed != nil || !goodID && (m.ID != nil || m.Method == ""):
		err = Errorf(InvalidRequest, "the line is not one JSON-RPC request, notification or response")
	}
	if err != nil && !goodID {
		m.ID = jsontext.Value("null")
	}
	if m.Params.Kind() != '{' {
		m.Params = jsontext.Value("{}")
	}
	return m, err
}

// outcome reads a response. An error of any shape is one, and a result that is left out is empty.
func outcome(m incoming, result any) error {
	if m.Error != nil && m.Error.Kind() != 'n' {
		var refusal struct {
			Message string         `json:"message"`
			Data    jsontext.Value `json:"data"` // The official libraries put the cause here.
		}
		_ = json.Unmarshal(m.Error, &refusal, event.Lenient()) // It is then quoted whole.
		return errors.New(cmp.Or(strings.TrimSpace(refusal.Message+" "+string(refusal.Data)), string(m.Error)))
	}
	if m.Result == nil {
		return nil
	}
	return json.Unmarshal(m.Result, result, event.Lenient())
}
