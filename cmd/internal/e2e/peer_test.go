//go:build unix

package e2e

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
)

// A frame is a JSON-RPC message, or an object in one.
type frame map[string]any

// at returns the value at a dotted path, or nil.
func (f frame) at(path string) any {
	var value any = map[string]any(f)
	for key := range strings.SplitSeq(path, ".") {
		if list, ok := value.([]any); !ok {
			object, _ := value.(map[string]any)
			value = object[key]
		} else if i, _ := strconv.Atoi(key); i < len(list) {
			value = list[i]
		} else {
			return nil
		}
	}
	return value
}

// text returns a string as it is, nothing as "", and anything else as JSON.
func (f frame) text(path string) string {
	switch value := f.at(path).(type) {
	case nil:
		return ""
	case string:
		return value
	default:
		encoded, _ := json.Marshal(value, json.Deterministic(true))
		return string(encoded)
	}
}

// each returns the text at path in each element of a list.
func (f frame) each(list, path string) (texts []string) {
	elements, _ := f.at(list).([]any)
	for i := range elements {
		texts = append(texts, f.text(fmt.Sprintf("%s.%d.%s", list, i, path)))
	}
	return texts
}

// matches takes pairs of a path and its text.
func (f frame) matches(pairs ...string) bool {
	for pair := range slices.Chunk(pairs, 2) {
		if f.text(pair[0]) != pair[1] {
			return false
		}
	}
	return true
}

// A peer is the client of a bridge.
type peer struct {
	*run
	stdin    io.WriteCloser
	output   io.ReadCloser
	methods  map[int]string // of its requests
	taken    map[int]bool   // frames that next has returned
	searched map[string]int // how far it has looked for each match

	mu      sync.Mutex
	arrived sync.Cond
	frames  []frame
	ended   bool
}

// connect starts a bridge, and reads nothing from it.
func (w *world) connect(args ...string) *peer {
	w.Helper()
	p := &peer{run: &run{world: w, cmd: w.command(args...)}, methods: map[int]string{}, taken: map[int]bool{}, searched: map[string]int{}}
	p.arrived.L, p.cmd.Stderr = &p.mu, &p.errs
	var inErr, outErr error
	p.stdin, inErr = p.cmd.StdinPipe()
	p.output, outErr = p.cmd.StdoutPipe()
	w.check(inErr, outErr, p.cmd.Start())
	return p
}

// listen reads frames until the bridge's output ends.
func (p *peer) listen() *peer {
	go func() {
		for lines, more := bufio.NewReader(p.output), true; more; {
			line, err := lines.ReadBytes('\n')
			var f frame
			if more = err == nil; more && (json.Unmarshal(line, &f) != nil || f["jsonrpc"] != "2.0") {
				f = frame{"stray": string(line)}
			}
			p.mu.Lock()
			if p.ended = !more; more {
				p.frames = append(p.frames, f)
			}
			p.arrived.Broadcast()
			p.mu.Unlock()
		}
	}()
	return p
}

func (p *peer) sendLine(line string) {
	p.Helper()
	_, err := io.WriteString(p.stdin, line+"\n")
	p.check(err)
}

func (p *peer) send(message args) {
	p.Helper()
	message["jsonrpc"] = "2.0"
	encoded, err := json.Marshal(message)
	p.check(err)
	p.sendLine(string(encoded))
}

func (p *peer) notify(method string, params args) { p.send(args{"method": method, "params": params}) }

func (p *peer) answer(request frame, result any) { p.send(args{"id": request["id"], "result": result}) }

// request sends one, and returns its id.
func (p *peer) request(method string, params args) int {
	p.Helper()
	id := len(p.methods) + 1
	p.methods[id] = method
	p.send(args{"id": id, "method": method, "params": params})
	return id
}

// next waits for the first matching frame that it has not yet returned.
func (p *peer) next(pairs ...string) frame {
	p.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	key := strings.Join(pairs, "\x00")
	for i := p.searched[key]; ; i++ {
		for i == len(p.frames) && !p.ended {
			p.arrived.Wait()
		}
		if i == len(p.frames) {
			p.Fatalf("the bridge ended before it sent %q; its last frames: %.3000v", pairs, fmt.Sprint(p.frames[max(i-5, 0):]))
		}
		if !p.taken[i] && p.frames[i].matches(pairs...) {
			p.taken[i], p.searched[key] = true, i
			return p.frames[i]
		}
	}
}

func (p *peer) reply(id int) frame {
	p.Helper()
	return p.next("id", strconv.Itoa(id), "method", "")
}

func (p *peer) result(id int) frame {
	p.Helper()
	reply := p.reply(id)
	result, ok := reply["result"].(map[string]any)
	if !ok {
		p.Fatalf("%s failed: %v", p.methods[id], reply)
	}
	return result
}

func (p *peer) do(method string, params args) frame {
	p.Helper()
	return p.result(p.request(method, params))
}

func (p *peer) refuses(method string, params args, code int, saying string) {
	p.Helper()
	reply := p.reply(p.request(method, params))
	if reply.text("error.code") != strconv.Itoa(code) || !strings.Contains(reply.text("error.message"), saying) {
		p.Errorf("%s %.200v gave %.500v, want error %d with %q", method, fmt.Sprint(params), fmt.Sprint(reply), code, saying)
	}
}

// seen returns the text at path in each matching frame so far.
func (p *peer) seen(path string, pairs ...string) (texts []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, f := range p.frames {
		if f.matches(pairs...) {
			texts = append(texts, f.text(path))
		}
	}
	return texts
}

// ends waits for the bridge, which must exit with this status, having written only frames.
func (p *peer) ends(status int) *peer {
	p.Helper()
	p.mu.Lock()
	for !p.ended {
		p.arrived.Wait()
	}
	p.mu.Unlock()
	p.exits(status)
	p.equal(strings.Join(p.seen("stray"), ""), "")
	return p
}

func (p *peer) hangUp() *peer {
	p.Helper()
	p.check(p.stdin.Close())
	return p.ends(0)
}

func words(text string) args { return args{"type": "text", "text": text} }

func imageBlock(data string) args {
	return args{"type": "image", "mimeType": "image/png", "data": base64.StdEncoding.EncodeToString([]byte(data))}
}
