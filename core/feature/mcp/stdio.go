package mcp

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/sandbox/shell"
)

// spawn starts the server's program, unconfined.
func (c *client) spawn(ctx context.Context, log io.Writer) (link, error) {
	dir := fspath.Abs(c.pool.workspace.Dir(), c.Dir)
	path, err := c.locate(dir)
	if err != nil {
		return link{}, err
	}
	var set []string
	for name, value := range c.Env {
		set = append(set, name+"="+value)
	}
	stdin, requests := io.Pipe()
	replies, stdout := io.Pipe()
	done := make(chan error, 1)
	go func() {
		defer crash.Guard()
		sorted := &sorter{messages: stdout, log: log}
		exit, err := c.pool.workspace.Unconfined().Run(ctx, shell.Command{
			Path: path, Args: append([]string{c.Command}, c.Args...), Dir: dir, Grace: time.Second,
			Env:   shell.Environment(os.Environ(), c.pool.secrets, set...),
			Stdin: stdin, Stdout: sorted, Stderr: log,
		})
		_, _ = log.Write(sorted.line) // its last words, if they end without a newline
		switch {
		case err != nil || exit.Stopped:
		case exit.Signal != "":
			err = fmt.Errorf("it was killed by %s", exit.Signal)
		case exit.Code != 0:
			err = fmt.Errorf("it exited with status %d", exit.Code)
		}
		_, _ = stdin.Close(), stdout.Close() // A pipe closes without fail.
		done <- err
	}()
	return link{&tap{Transport: &sdk.IOTransport{Reader: replies, Writer: requests}}, func() error {
		_, _ = requests.Close(), replies.Close()
		return <-done
	}}, nil
}

// locate finds the command on the PATH that the server will have. A bare name
// never means a file of the project's.
func (s *Server) locate(dir string) (string, error) {
	if filepath.Base(s.Command) != s.Command {
		return fspath.Abs(dir, s.Command), nil
	}
	search, own := s.Env["PATH"]
	if !own {
		search = os.Getenv("PATH")
	}
	for _, folder := range filepath.SplitList(search) {
		if path, err := exec.LookPath(filepath.Join(folder, s.Command)); err == nil && filepath.IsAbs(folder) {
			return path, nil
		}
	}
	return "", fmt.Errorf("the command %q is not on the PATH; install it, or give its full path", s.Command)
}

// A sorter parts a server's messages from the banners and logs, some in JSON,
// that many print among them.
type sorter struct {
	messages, log io.Writer
	line          []byte // unfinished
}

func (s *sorter) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		s.line = append(s.line, piece...)
		tooLong := len(s.line) > sdk.DefaultMaxLineLength // The SDK says so, and hangs up.
		if !tooLong && piece[len(piece)-1] != '\n' {
			continue
		}
		var message struct {
			Version string `json:"jsonrpc"`
		}
		line, to := bytes.TrimPrefix(s.line, []byte(text.BOM)), s.log
		if _ = json.Unmarshal(line, &message, event.Lenient()); tooLong || message.Version != "" {
			to = s.messages
		}
		s.line = nil
		if _, err := to.Write(line); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}
