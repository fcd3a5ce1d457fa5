//go:build unix

package shell

import (
	"cmp"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The supervisor's standard input is a socket, on which it reads its setup and
// answers with a report. Then, for each command, the owner sends one byte with
// four descriptors: a socket for that command, and its standard input, output
// and error. On the command's socket the owner writes an order, and reads one
// byte as a receipt for the descriptors and then a report; closing its half in
// between asks for the command to stop. A command with a terminal has its
// channel in place of the two outputs, and a renewal has neither. See also [errand].
type (
	order struct {
		Path, Dir, Args, Env []byte // bytes, as none need be UTF-8; lists are joined by NUL
		GraceMs              int64
		Terminal, Linger     bool
		Console              bool // its three streams are a terminal, which is to control it
		Setup                jsontext.Value
	}
	report struct {
		Exit    Exit
		Failure string // why it could not start
	}
)

func sendOrder(w io.Writer, cmd Command, grace time.Duration, setup any) error {
	encoded, err := json.Marshal(setup)
	if err != nil {
		return err
	}
	join := func(list []string) []byte { return []byte(strings.Join(list, "\x00")) }
	return send(w, order{
		Path: []byte(cmd.Path), Dir: []byte(cmd.Dir), Args: join(cmd.Args), Env: join(cmd.Env),
		GraceMs: grace.Milliseconds(), Terminal: cmd.Terminal != nil, Linger: cmd.Linger, Console: cmd.Console != nil,
		Setup: encoded,
	})
}

func split(list []byte) []string {
	if len(list) == 0 {
		return nil
	}
	return strings.Split(string(list), "\x00")
}

func send(w io.Writer, v any) error { return json.MarshalWrite(w, v) }

// receive may read ahead, which is safe as each side waits for the other's answer.
func receive(r io.Reader, v any) error { return json.UnmarshalDecode(jsontext.NewDecoder(r), v) }

// receiveDescriptors reads one byte, and the descriptors that come with it.
func receiveDescriptors(socket *net.UnixConn) ([]int, error) {
	const most = 4
	rights := make([]byte, syscall.CmsgSpace(most*4))
	_, n, _, _, err := socket.ReadMsgUnix(make([]byte, 1), rights)
	if err != nil {
		return nil, err
	}
	messages, err := syscall.ParseSocketControlMessage(rights[:n])
	if err != nil || len(messages) != 1 {
		return nil, cmp.Or(err, io.EOF)
	}
	return syscall.ParseUnixRights(&messages[0])
}

func socketPair() (ours *net.UnixConn, theirs *os.File, err error) {
	syscall.ForkLock.RLock() // macOS cannot open a socket close-on-exec in one call.
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	theirs = os.NewFile(uintptr(pair[1]), "socket")
	if ours, err = unixConn(pair[0]); err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return ours, theirs, nil
}

// unixConn takes over a descriptor.
func unixConn(fd int) (*net.UnixConn, error) {
	file := os.NewFile(uintptr(fd), "socket")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	socket, ok := conn.(*net.UnixConn)
	if !ok {
		return nil, errors.Join(errors.New("not a Unix socket"), conn.Close())
	}
	return socket, nil
}
