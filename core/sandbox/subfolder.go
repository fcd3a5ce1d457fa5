package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/sandbox/shell"
)

const partialNote = "only part of the repository %s is writable, so Git may not change it here: " +
	"it could stop halfway. To add, commit or make a branch, use a call that runs nothing but git. " +
	"To switch, merge, rebase, pull, stash or reset --hard takes danger-full-access, " +
	"or the user can start with --add-dir %[1]s"

// runInPart runs a command where only part of a working tree is writable.
//
// Git carries on past files that it cannot replace, so a switch there would move
// HEAD and leave the rest of the tree behind, for the next commit to revert. The
// repository's data is therefore read-only, which stops any Git, however it was
// started, at its first lock. Only a script that is sure to be whole, such as an
// add and a commit, runs in the scope that can write the data.
func (s *Scope) runInPart(ctx context.Context, cmd shell.Command) (shell.Exit, error) {
	var uses []gitUse
	if strings.Contains(cmd.Script, "git") {
		inReach := func(path string) bool { return s.rules().governing(path).Access == writable }
		uses = gitUses(cmd.Script, cmd.Dir, inReach)
	}
	if len(uses) > 0 && slices.Max(uses) == records {
		defer func() { s.tellModel(s.recorder.Warnings()...) }()
		return s.recorder.run(ctx, cmd)
	}

	explain := func() { s.tellModel(fmt.Sprintf(partialNote, s.git().parts[0].top)) }
	refusal := []byte(s.Refusal())
	watch := func(to io.Writer) io.Writer {
		if to == nil {
			return nil
		}
		return watcher{to, func(output []byte) {
			if bytes.Contains(output, []byte(".git/")) && bytes.Contains(bytes.ToLower(output), refusal) {
				explain()
			}
		}}
	}
	cmd.Stdout, cmd.Stderr = watch(cmd.Stdout), watch(cmd.Stderr)
	exit, err := s.run(ctx, cmd)
	if slices.Contains(uses, rewrites) && (exit.Code != 0 || strings.Contains(cmd.Script, "stash")) {
		explain() // Not all say why they fail, and git stash says nothing at all.
	}
	return exit, err
}

// A watcher sees output on its way to a writer.
type watcher struct {
	io.Writer
	see func([]byte)
}

func (w watcher) Write(p []byte) (int, error) {
	w.see(p)
	return w.Writer.Write(p)
}
