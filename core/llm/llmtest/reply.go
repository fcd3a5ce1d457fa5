package llmtest

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
)

// A Reply is one scripted answer.
type Reply struct {
	Reasoning, Text string
	Calls           []Call
	Finish          string // the finish reason as Chat Completions words it, if not the natural one

	// Hold stops the stream short of its finish reason until it is closed, or
	// the client leaves. Cut drops the connection there.
	Hold <-chan struct{}
	Cut  bool

	// With a Status, the answer is exactly this.
	Status int
	Header http.Header
	Body   string
}

// A Call is a tool call. The server supplies an ID where there is none.
type Call struct{ ID, Name, Arguments string }

// Args are the arguments of a call.
type Args = map[string]any

// Say returns a final reply.
func Say(text string) Reply { return Reply{Text: text} }

// Use returns a reply that makes some calls.
func Use(calls ...Call) Reply { return Reply{Reasoning: "I need a tool.", Calls: calls} }

// Refuse returns an error in the API's shape.
func Refuse(status int, message string) Reply {
	return Reply{Status: status, Body: encode(Args{"error": Args{"message": message, "type": "invalid_request_error", "param": nil, "code": "invalid_request_error"}})}
}

// Raw returns a stream of events with exactly this data.
func Raw(data ...string) Reply {
	reply := Reply{Status: http.StatusOK}
	for _, event := range data {
		reply.Body += "data: " + event + "\n\n"
	}
	return reply
}

// Forever is a Hold that never ends.
func Forever() <-chan struct{} { return make(chan struct{}) }

func encode(v any) string {
	encoded, err := json.Marshal(v, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return string(encoded)
}

type usage struct{ prompt, hit int }

// pieces cuts text as a model streams it, each piece as a JSON string.
func pieces(text string) []string {
	const pieceLength = 4
	var all []string
	for piece := range slices.Chunk([]rune(text), pieceLength) {
		all = append(all, encode(string(piece)))
	}
	return all
}

func (reply Reply) write(w http.ResponseWriter, req *Request, used usage) {
	maps.Copy(w.Header(), reply.Header)
	if reply.Status != 0 {
		w.WriteHeader(reply.Status)
		_, _ = io.WriteString(w, reply.Body)
	} else {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, ": keep-alive\n\n")
	}
	stream := reply.streamChat
	if req.inMessages() && reply.Status == 0 {
		stream = reply.streamMessages
	}
	ending := stream(w, used)

	if reply.Hold != nil || reply.Cut {
		_ = http.NewResponseController(w).Flush()
		if reply.Cut {
			panic(http.ErrAbortHandler)
		}
		select {
		case <-reply.Hold:
		case <-req.Gone:
			return
		}
	}
	if reply.Status == 0 {
		_, _ = io.WriteString(w, ending)
	}
}

// streamChat writes the reply's content, and returns the events that end it.
func (reply Reply) streamChat(w io.Writer, used usage) (ending string) {
	sent := 0
	stream := func(text, format string, args ...any) {
		for _, piece := range pieces(text) {
			delta := fmt.Sprintf(format, append(args, piece)...)
			fmt.Fprintf(w, `data: {"object":"chat.completion.chunk","choices":[{"index":0,"delta":%s,"finish_reason":null}],"usage":null}`+"\n\n", delta)
			sent++
		}
	}
	stream(reply.Reasoning, `{"content":null,"reasoning_content":%s}`)
	thoughts := sent
	stream(reply.Text, `{"content":%s,"reasoning_content":null}`)
	for i, call := range reply.Calls {
		fmt.Fprintf(w, `data: {"choices":[{"delta":{"tool_calls":[{"index":%d,"id":%s,"type":"function","function":{"name":%s,"arguments":""}}]}}]}`+"\n\n",
			i, encode(call.ID), encode(call.Name))
		stream(call.Arguments, `{"tool_calls":[{"index":%d,"function":{"arguments":%s}}]}`, i)
	}
	return fmt.Sprintf("data: %s\n\ndata: [DONE]\n\n", encode(Args{
		"choices": []Args{{"delta": Args{"content": ""}, "finish_reason": reply.finish()}},
		"usage": Args{
			"prompt_tokens": used.prompt, "completion_tokens": sent, "completion_tokens_details": Args{"reasoning_tokens": thoughts},
			"prompt_cache_hit_tokens": used.hit, "prompt_cache_miss_tokens": used.prompt - used.hit,
		},
	}))
}

func (reply Reply) finish() string {
	if len(reply.Calls) > 0 {
		return cmp.Or(reply.Finish, "tool_calls")
	}
	return cmp.Or(reply.Finish, "stop")
}
