package mcp

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/deepseek/deepseek/core/crash"
	"github.com/deepseek/deepseek/core/fspath"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/shell"
	"github.com/deepseek/deepseek/core/text"
)

// spawn starts the server's program, unconfined.
func (c *client) spawn(ctx context.Context, log io.Writer) (link, error) {
	dir := fspath.Abs(c.agent.Dir(), c.Dir)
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
		exit, err := c.agent.Scope(sandbox.Policy{Mode: sandbox.FullAccess}).Run(ctx, shell.Command{
			Path: path, Args: append([]string{c.Command}, c.Args...), Dir: dir, Grace: time.Second,
			Env:   shell.Environment(os.Environ(), c.secrets, set...),
			Stdin: stdin, Stdout: &sorter{messages: stdout, log: log}, Stderr: log,
		})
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
	return link{&sdk.IOTransport{Reader: replies, Writer: requests}, func() error {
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

// A sorter parts a server's messages from the banners and log lines that many print among them.
type sorter struct {
	messages, log io.Writer
	line          io.Writer // where the unfinished line is going
}

func (s *sorter) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if s.line == nil {
			s.line = s.log
			if piece[0] == '{' {
				s.line = s.messages
			}
		}
		if _, err := s.line.Write(piece); err != nil {
			return 0, err
		}
		if piece[len(piece)-1] == '\n' {
			s.line = nil
		}
	}
	return len(p), nil
}

// A tail keeps the end of what is written to it, and can be read meanwhile.
type tail struct {
	mu  sync.Mutex
	end string
}

func (t *tail) Write(p []byte) (int, error) {
	const kept = 4 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.end = text.Tail(t.end+string(p), kept)
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(t.end)
}
