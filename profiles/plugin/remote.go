package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core/base/envproxy"
	"github.com/deepseek/deepseek/core/base/text"
)

func download(ctx context.Context, address string, into *tree) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy = envproxy.For
	defer transport.CloseIdleConnections()
	client := http.Client{Transport: transport, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if len(earlier) > 10 || next.URL.Scheme != request.URL.Scheme && next.URL.Scheme != "https" {
			return errors.New("it redirects too often, or away from https")
		}
		return checkURL(next.URL)
	}}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answered %s", response.Status)
	}
	return into.unpack(ctx, response.Body)
}

// fromGit takes one commit as an archive. Nothing is checked out, so no hook,
// filter or submodule is run or fetched.
func fromGit(ctx context.Context, from source, scratch string, into *tree) error {
	repository, archive := filepath.Join(scratch, "git"), filepath.Join(scratch, "git.tar")
	protocols := "GIT_ALLOW_PROTOCOL=https:ssh:file" // It binds redirects too.
	if strings.HasPrefix(from.location, "http:") {
		protocols += ":http"
	}
	git := func(args ...string) error {
		return run(ctx, scratch, []string{protocols}, "git", append([]string{
			"--git-dir", repository, "-c", "core.hooksPath=" + os.DevNull, "-c", "core.autocrlf=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
		}, args...)...)
	}
	if err := git("init", "--quiet", "--bare", "--template="); err != nil {
		return err
	}
	info := filepath.Join(repository, "info")
	if err := errors.Join(os.MkdirAll(info, 0o700), os.WriteFile(filepath.Join(info, "attributes"), []byte("* -filter\n"), 0o600)); err != nil {
		return err
	}
	if err := git("fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", from.location, cmp.Or(from.ref, "HEAD")); err != nil {
		return err
	}
	if err := git("archive", "--format=tar", "--output", archive, "FETCH_HEAD:"+from.sub); err != nil {
		return err
	}
	return into.copy(ctx, archive)
}

// fromNPM has npm download the tarball, as it knows the user's registries and
// tokens. It runs away from the project, whose .npmrc could name another.
func fromNPM(ctx context.Context, spec, scratch string, into *tree) error {
	if err := run(ctx, scratch, envproxy.Environ(), "npm", "pack", "--ignore-scripts", "--loglevel=error",
		"--no-update-notifier", "--pack-destination=.", "--", spec); err != nil {
		return err
	}
	packed, _ := fs.Glob(os.DirFS(scratch), "*.tgz") // The pattern is valid.
	if len(packed) != 1 {
		return errors.New("npm made no tarball")
	}
	return into.copy(ctx, filepath.Join(scratch, packed[0]))
}

// run runs one of the user's programs, and stops it if it fills dir past the
// limit. It does without core/sandbox/shell, which keeps from a command what these two
// need: the user's tokens, and the terminal, to ask for a passphrase.
func run(ctx context.Context, dir string, env []string, program string, args ...string) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	said := new(opening)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = dir, said, time.Second
	cmd.Env = append(cmd.Environ(), env...)
	if err := cmd.Start(); errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("that needs %s, which is not installed; install it, or give a folder or a tarball", program)
	} else if err != nil {
		return err
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case err := <-done:
			if err != nil {
				err = cmp.Or(context.Cause(ctx), fmt.Errorf("%s failed: %s", program, cmp.Or(strings.TrimSpace(text.Valid(string(*said))), err.Error())))
			}
			return err
		case <-time.After(100 * time.Millisecond):
			if sizeOf(dir) > 2*maxBytes { // A commit is there twice: fetched, and as an archive.
				stop(errTooLarge())
			}
		}
	}
}

// An opening keeps the start of what is written to it.
type opening []byte

func (o *opening) Write(p []byte) (int, error) {
	const longest = 2 << 10
	*o = append(*o, p[:min(len(p), longest-len(*o))]...)
	return len(p), nil
}

func sizeOf(dir string) (size int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil { // Files come and go.
			size += info.Size()
		}
		return nil
	})
	return size
}
