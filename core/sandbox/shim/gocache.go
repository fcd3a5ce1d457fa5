package shim

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A goCache serves the go command by the GOCACHEPROG protocol. It reads the project's build cache and
// then the user's, and writes only the first. Both are in Go's own format: for each action a line in
// <action>-a names its output, which is in <output>-d. An entry in any other format is a miss.
type goCache struct{ own, users string }

const goEntry = "v1 %x %x %20d %20d\n" // action, output, size, time

type goRequest struct {
	ID       int64
	Command  string
	ActionID []byte
	BodySize int64
}

type goResponse struct {
	ID            int64
	Err           string    `json:",omitzero"`
	KnownCommands []string  `json:",omitzero"`
	Miss          bool      `json:",omitzero"`
	OutputID      []byte    `json:",omitzero"`
	Size          int64     `json:",omitzero"`
	Time          time.Time `json:",omitzero"`
	DiskPath      string    `json:",omitzero"`
}

// offer names this program as Go's cache, unless the command names another. Go ignores that before 1.24.
func (c goCache) offer() {
	self, err := os.Executable()
	_, chosen := os.LookupEnv("GOCACHEPROG")
	quotable := !strings.Contains(self+c.own+c.users, `"`) // Go has no escapes there.
	if err == nil && !chosen && quotable {
		command := `"` + strings.Join([]string{self, goCacheArg, c.own, c.users}, `" "`) + `"`
		_ = os.Setenv("GOCACHEPROG", command) // It is a valid value.
	}
}

// serve answers requests until they end.
func (c goCache) serve(in io.Reader, out io.Writer) error {
	requests, responses := jsontext.NewDecoder(bufio.NewReader(in)), jsontext.NewEncoder(out)
	response := goResponse{KnownCommands: []string{"get", "put"}}
	for {
		if err := json.MarshalEncode(responses, response); err != nil {
			return err
		}
		var request goRequest
		var body []byte
		err := json.UnmarshalDecode(requests, &request)
		if err == nil && request.BodySize > 0 {
			err = json.UnmarshalDecode(requests, &body)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		response = c.answer(request, body)
		response.ID = request.ID
	}
}

func (c goCache) answer(request goRequest, body []byte) goResponse {
	if len(request.ActionID) != sha256.Size {
		return goResponse{Err: "the action's ID is not a SHA-256 hash"}
	}
	if request.Command == "put" {
		return c.put(request.ActionID, body)
	}
	if response, found := lookUp(c.own, request.ActionID); found {
		return response
	}
	if response, found := lookUp(c.users, request.ActionID); found {
		return response
	}
	return goResponse{Miss: true}
}

func lookUp(cache string, action []byte) (response goResponse, found bool) {
	entry, _ := os.ReadFile(goFile(cache, action, "a")) // One that is missing does not parse.
	var recorded []byte
	var nanoseconds int64
	_, err := fmt.Sscanf(string(entry), goEntry, &recorded, &response.OutputID, &response.Size, &nanoseconds)
	if err != nil {
		return response, false
	}
	response.Time, response.DiskPath = time.Unix(0, nanoseconds), goFile(cache, response.OutputID, "d")
	output, err := os.Stat(response.DiskPath)
	return response, err == nil && output.Mode().IsRegular() && output.Size() == response.Size
}

func (c goCache) put(action, body []byte) goResponse {
	output := sha256.Sum256(body)
	path := goFile(c.own, output[:], "d")
	entry := fmt.Appendf(nil, goEntry, action, output, len(body), time.Now().UnixNano())
	if err := errors.Join(publish(path, body), publish(goFile(c.own, action, "a"), entry)); err != nil {
		return goResponse{Err: err.Error()}
	}
	return goResponse{DiskPath: path}
}

func goFile(cache string, id []byte, kind string) string {
	return filepath.Join(cache, fmt.Sprintf("%.1x", id), fmt.Sprintf("%x-%s", id, kind))
}
