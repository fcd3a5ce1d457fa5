package llm

import (
	"bufio"
	"bytes"
	"io"
)

// readEvents passes the data of each server-sent event to read, which must not
// keep it. A last event counts even if the server left it open.
//
// Nothing else of an event is needed, and a library that parses it all took a
// third of the time that a delta costs.
func readEvents(body io.Reader, read func(data []byte) error) error {
	lines := bufio.NewScanner(body)
	lines.Buffer(make([]byte, 32<<10), maxReplySize)
	var data []byte
	dispatch := func() error {
		whole := bytes.TrimSpace(data)
		if data = data[:0]; len(whole) == 0 {
			return nil
		}
		return read(whole)
	}
	for lines.Scan() {
		if value, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:")); ok {
			data = append(append(data, value...), '\n')
		} else if len(lines.Bytes()) == 0 {
			if err := dispatch(); err != nil {
				return err
			}
		}
		if len(data) > maxReplySize {
			return bufio.ErrTooLong
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return dispatch()
}
