//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// A Peer is the client of a bridge: it speaks JSON-RPC over the standard streams.
type Peer struct {
	*Run
	In      io.WriteCloser // the bridge's standard input
	Out     io.ReadCloser  // its standard output
	Methods map[int]string // of the requests sent, by id
	Frames  []Frame        // all that the bridge sent; read it only once the bridge has ended

	mu       sync.Mutex
	arrived  sync.Cond
	ended    bool
	taken    map[int]bool   // the frames that Next has returned
	searched map[string]int // how far Next has looked for each match
}

// Connect starts a bridge, and reads nothing from it.
func (w *World) Connect(args ...string) *Peer {
	w.Helper()
	p := &Peer{
		Run:     &Run{World: w, Cmd: w.Command(args...)},
		Methods: map[int]string{}, taken: map[int]bool{}, searched: map[string]int{},
	}
	p.arrived.L = &p.mu
	p.Cmd.Stderr = &p.errs
	var inErr, outErr error
	p.In, inErr = p.Cmd.StdinPipe()
	p.Out, outErr = p.Cmd.StdoutPipe()
	w.Check(inErr, outErr, p.Cmd.Start())
	return p
}

// Listen begins to collect frames, until the bridge's output ends.
func (p *Peer) Listen() *Peer {
	go func() {
		for lines, more := bufio.NewReader(p.Out), true; more; {
			line, err := lines.ReadBytes('\n')
			var f Frame
			if more = err == nil; more && (json.Unmarshal(line, &f) != nil || f["jsonrpc"] != "2.0") {
				f = Frame{"stray": string(line)}
			}
			p.mu.Lock()
			if p.ended = !more; more {
				p.Frames = append(p.Frames, f)
			}
			p.arrived.Broadcast()
			p.mu.Unlock()
		}
	}()
	return p
}

// SendLine sends a line as it is, which need not be JSON.
func (p *Peer) SendLine(line string) {
	p.Helper()
	_, err := io.WriteString(p.In, line+"\n")
	p.Check(err)
}

// Send sends a message, to which it adds the version of JSON-RPC.
func (p *Peer) Send(message llmtest.Args) {
	p.Helper()
	message["jsonrpc"] = "2.0"
	encoded, err := json.Marshal(message)
	p.Check(err)
	p.SendLine(string(encoded))
}

// Notify sends a notification.
func (p *Peer) Notify(method string, params llmtest.Args) {
	p.Send(llmtest.Args{"method": method, "params": params})
}

// Answer replies to one of the bridge's requests.
func (p *Peer) Answer(request Frame, result any) {
	p.Send(llmtest.Args{"id": request["id"], "result": result})
}

// Request sends a request, and returns its id without waiting.
func (p *Peer) Request(method string, params llmtest.Args) int {
	p.Helper()
	id := len(p.Methods) + 1
	p.Methods[id] = method
	p.Send(llmtest.Args{"id": id, "method": method, "params": params})
	return id
}

// Next waits for the first frame that matches, as in [Frame.Matches], and that it has not yet
// returned.
func (p *Peer) Next(pairs ...string) Frame {
	p.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	key := strings.Join(pairs, "\x00")
	for i := p.searched[key]; ; i++ {
		for i == len(p.Frames) && !p.ended {
			p.arrived.Wait()
		}
		if i == len(p.Frames) {
			p.Fatalf("the bridge ended before it sent %q; its last frames: %.3000v",
				pairs, fmt.Sprint(p.Frames[max(i-5, 0):]))
		}
		if !p.taken[i] && p.Frames[i].Matches(pairs...) {
			p.taken[i], p.searched[key] = true, i
			return p.Frames[i]
		}
	}
}

// Reply waits for the reply to a request, be it a result or an error.
func (p *Peer) Reply(id int) Frame {
	p.Helper()
	return p.Next("id", strconv.Itoa(id), "method", "")
}

// Result waits for the result of a request, which must succeed.
func (p *Peer) Result(id int) Frame {
	p.Helper()
	reply := p.Reply(id)
	result, ok := reply["result"].(map[string]any)
	if !ok {
		p.Fatalf("%s failed: %v", p.Methods[id], reply)
	}
	return result
}

// Do sends a request, and returns its Result.
func (p *Peer) Do(method string, params llmtest.Args) Frame {
	p.Helper()
	return p.Result(p.Request(method, params))
}

// Refuses sends a request, which must fail with this code, and a message that holds saying.
func (p *Peer) Refuses(method string, params llmtest.Args, code int, saying string) {
	p.Helper()
	reply := p.Reply(p.Request(method, params))
	if reply.Text("error.code") != strconv.Itoa(code) || !strings.Contains(reply.Text("error.message"), saying) {
		p.Errorf("%s %.200v gave %.500v, want error %d with %q",
			method, fmt.Sprint(params), fmt.Sprint(reply), code, saying)
	}
}

// Seen returns the text at path in each matching frame so far.
func (p *Peer) Seen(path string, pairs ...string) (texts []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, f := range p.Frames {
		if f.Matches(pairs...) {
			texts = append(texts, f.Text(path))
		}
	}
	return texts
}

// Ends waits for the bridge, which must exit with this status, having written only frames.
func (p *Peer) Ends(status int) *Peer {
	p.Helper()
	p.mu.Lock()
	for !p.ended {
		p.arrived.Wait()
	}
	p.mu.Unlock()
	p.Exits(status)
	p.Equal(strings.Join(p.Seen("stray"), ""), "")
	return p
}

// HangUp closes the bridge's input, upon which it must exit cleanly.
func (p *Peer) HangUp() *Peer {
	p.Helper()
	p.Check(p.In.Close())
	return p.Ends(0)
}
