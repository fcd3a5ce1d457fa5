package shell_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/deepseek/deepseek/core/sandbox/shell"
)

// These tests need no program but their own, so that they run on every platform.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || strings.HasPrefix(os.Args[1], "-") {
		os.Exit(m.Run())
	}
	if err := play(os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// play acts as the supervisor, or as one of the commands.
func play(role string, args []string) error {
	switch role {
	case "supervisor":
		nothing := func(struct{}) error { return nil }
		return shell.Serve(nothing, nothing, nil)
	case "echo":
		_, _ = io.Copy(os.Stdout, os.Stdin)
		fmt.Fprintf(os.Stderr, "%q %s", args, os.Getenv("GIVEN"))
		os.Exit(5)
	case "linger": // Its connection shows that it lives.
		conn, err := net.Dial("tcp", args[0])
		if err == nil {
			_, err = io.Copy(io.Discard, conn)
		}
		return err
	case "spawn":
		child := exec.Command(self(), "linger", args[0])
		child.Stdout = os.Stdout
		if args[1] == "leave" {
			return child.Start()
		}
		return child.Run()
	case "owner":
		s, err := start()
		if err == nil {
			cmd := command("spawn", args[0], "wait")
			if args[1] == "terminal" {
				atTerminal(&cmd)
			}
			_, err = s.Run(context.Background(), cmd, struct{}{})
		}
		return err
	case "resident":
		return takeOrders()
	}
	return nil
}

// takeOrders prints as many characters as each order says, and exits at 0.
func takeOrders() error {
	number, err := strconv.Atoi(os.Getenv(shell.ChannelEnv))
	channel := os.NewFile(uintptr(number), "channel")
	for orders := bufio.NewScanner(channel); orders.Scan(); {
		n, _ := strconv.Atoi(orders.Text())
		if n == 0 {
			os.Exit(7)
		}
		fmt.Println(strings.Repeat("界 ", n))
		fmt.Fprintln(channel, "done")
	}
	return err
}

func self() string {
	path, _ := os.Executable()
	return path
}

func start() (*shell.Supervisor, error) {
	return shell.Start(exec.Command(self(), "supervisor"), struct{}{})
}

func command(args ...string) shell.Command {
	return shell.Command{Path: self(), Args: append([]string{"test"}, args...), Dir: os.TempDir(), Stdout: io.Discard, Stderr: io.Discard}
}

func atTerminal(cmd *shell.Command) (orders io.Writer, replies *bufio.Reader) {
	unread, orders := io.Pipe()
	replied, written := io.Pipe()
	cmd.Terminal = &shell.Terminal{Rows: 40, Columns: 160, Orders: unread, Replies: written}
	return orders, bufio.NewReader(replied)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func supervisor(t *testing.T) *shell.Supervisor {
	t.Helper()
	s, err := start()
	check(t, err)
	t.Cleanup(s.Close)
	return s
}

// background runs a command, and delivers how it ended.
func background(ctx context.Context, t *testing.T, s *shell.Supervisor, cmd shell.Command) <-chan shell.Exit {
	ended := make(chan shell.Exit, 1)
	go func() {
		exit, err := s.Run(ctx, cmd, struct{}{})
		if err != nil {
			t.Error(err)
		}
		ended <- exit
	}()
	return ended
}

// lifeline returns an address for a process to linger on, a wait for it to be
// there, and a test of whether it ends within a time.
func lifeline(t *testing.T) (address string, arrived func(), ends func(time.Duration) bool) {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	var conn net.Conn
	arrived = func() {
		check(t, listener.SetDeadline(time.Now().Add(time.Minute)))
		conn, err = listener.Accept()
		check(t, err)
		t.Cleanup(func() { _ = conn.Close() })
	}
	return listener.Addr().String(), arrived, func(within time.Duration) bool {
		check(t, conn.SetReadDeadline(time.Now().Add(within)))
		_, err := conn.Read(make([]byte, 1))
		return !os.IsTimeout(err)
	}
}

func TestStreamsArgumentsAndStatus(t *testing.T) {
	var stdout, stderr bytes.Buffer
	input, args := strings.Repeat("界\n", 100_000), []string{`a "b"`, `c\`, "", "d\ne"}
	cmd := command(append([]string{"echo"}, args...)...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = []string{"GIVEN=界"}, strings.NewReader(input), &stdout, &stderr
	s := supervisor(t)
	if exit := <-background(t.Context(), t, s, cmd); exit != (shell.Exit{Code: 5}) || stdout.String() != input || stderr.String() != fmt.Sprintf("%q 界", args) {
		t.Errorf("got %+v, %d bytes and %q", exit, stdout.Len(), stderr.String())
	}
	cmd.Path, cmd.Stdin = cmd.Path+".missing", nil
	if _, err := s.Run(t.Context(), cmd, struct{}{}); err == nil || !strings.Contains(err.Error(), "cannot start "+cmd.Path) {
		t.Errorf("a missing program gave %v", err)
	}
}

func TestOutputPrecedesEachReply(t *testing.T) {
	var printed bytes.Buffer
	cmd := command("resident")
	cmd.Stdout = &printed
	orders, replies := atTerminal(&cmd)
	host := supervisor(t)
	ended := background(t.Context(), t, host, cmd)
	for n := 1; n < 100_000; n += 1 + n/8 {
		fmt.Fprintln(orders, n)
		reply, err := replies.ReadString('\n')
		if want := strings.Repeat("界 ", n) + "\n"; err != nil || reply != "done\n" || printed.String() != want {
			t.Fatalf("replied %q (%v) after %d bytes of %d", reply, err, printed.Len(), len(want))
		}
		printed.Reset()
	}
	for s, want := range map[*shell.Supervisor]error{host: nil, supervisor(t): shell.ErrSuperseded} {
		if _, err := s.Run(t.Context(), cmd.Terminal.Renewal(), struct{}{}); !errors.Is(err, want) {
			t.Errorf("renewing gave %v, want %v", err, want)
		}
	}
	fmt.Fprintln(orders, 0)
	if exit := <-ended; exit != (shell.Exit{Code: 7}) {
		t.Errorf("got %+v", exit)
	}
}

func TestTreesEndWhenStoppedOrOrphaned(t *testing.T) {
	for _, kind := range []string{"plain", "terminal"} {
		address, arrived, ends := lifeline(t)
		cmd := command("spawn", address, "wait")
		if kind == "terminal" {
			atTerminal(&cmd)
		}
		ctx, cancel := context.WithCancel(t.Context())
		ended := background(ctx, t, supervisor(t), cmd)
		arrived()
		cancel()
		if exit := <-ended; !exit.Stopped || !ends(time.Minute) {
			t.Errorf("%s: got %+v, or a child outlived the command", kind, exit)
		}

		owner := exec.Command(self(), "owner", address, kind)
		check(t, owner.Start())
		arrived()
		check(t, owner.Process.Kill())
		if _ = owner.Wait(); !ends(time.Minute) {
			t.Errorf("%s: a child outlived the owner", kind)
		}
	}
}

func TestBackgroundWorkLastsUntilClose(t *testing.T) {
	s := supervisor(t)
	address, arrived, ends := lifeline(t)
	<-background(t.Context(), t, s, command("spawn", address, "leave"))
	if arrived(); ends(50 * time.Millisecond) {
		t.Fatal("it ended with its command")
	}
	if s.Close(); !ends(time.Minute) {
		t.Error("it outlived the supervisor")
	}
}
