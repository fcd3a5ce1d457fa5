package llm

import (
	"bufio"
	"bytes"
	"io"
)

// readEvents passes the data of each server-sent event to read, which must not
// keep it. A last event counts even if the server left it open. An event that
// is named as an error is a failure, and so is text in place of any events.
//
// Nothing else of an event is needed, and a library that parses it all took a
// third of the time that a delta costs.
func readEvents(body io.Reader, read func(data []byte) error) error {
	lines := bufio.NewScanner(body)
	lines.Buffer(make([]byte, 32<<10), maxReplySize)
	var data, stray []byte
	failed, begun := false, false
	dispatch := func() error {
		whole := bytes.TrimSpace(data)
		switch data = data[:0]; {
		case failed:
			return StreamFailure(whole)
		case len(whole) == 0:
			return nil
		}
		begun = true
		return read(whole)
	}
	for lines.Scan() {
		line := lines.Bytes()
		switch field, value, _ := bytes.Cut(line, []byte(":")); string(field) {
		case "data", "error": // The second is llama.cpp's.
			data, failed = append(append(data, value...), '\n'), failed || string(field) == "error"
		case "event":
			failed = failed || string(bytes.TrimSpace(value)) == "error"
		case "id", "retry":
		case "":
			if len(line) == 0 { // and not a comment
				if err := dispatch(); err != nil {
					return err
				}
			}
		default:
			if stray == nil {
				stray = bytes.Clone(line)
			}
		}
		if len(data) > maxReplySize {
			return bufio.ErrTooLong
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	if err := dispatch(); err != nil || begun || stray == nil {
		return err
	}
	return StreamFailure(stray)
}
