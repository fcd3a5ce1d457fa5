package rpc

import (
	"bytes"
	"context"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Whatever comes first, each reply is a well-formed frame, and a later request is answered.
func FuzzFrames(f *testing.F) {
	for _, seed := range []string{
		"", "{", "null", "[]", "\x00\xff", `{"id":null,"method":"echo"}`, `{"id":"\ud800","method":"echo","params":{"a":"\xff"}}`,
		`{"id":1,"id":2,"method":"echo","params":{"a":1,"a":2}}`, `{"id":1e999,"method":"\n"}`, `{"id":1,"error":7}`, strings.Repeat("[", 20_000),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		var out bytes.Buffer
		ctx, stop := context.WithCancel(t.Context())
		conn := NewConn(strings.NewReader(string(input)+"\n"+`{"id":"last","method":"echo","params":{"alive":true}}`), &out, stop)
		echo := func(_ context.Context, req *Request) (any, error) { return req.Params, nil }
		if err := conn.Serve(ctx, Methods{"echo": echo}, func() error { return nil }); err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(out.Bytes()) {
			var reply incoming
			err := json.Unmarshal(line, &reply, jsontext.AllowDuplicateNames(true))
			if err != nil || reply.Version != "2.0" || reply.ID == nil || (reply.Result == nil) == (reply.Error == nil) {
				t.Errorf("replied %q (%v)", line, err)
			}
		}
		if !bytes.Contains(out.Bytes(), []byte(`"id":"last","result":{"alive":true}`)) {
			t.Errorf("the last request was not answered: %q", out.Bytes())
		}
	})
}
