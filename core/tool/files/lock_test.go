package files

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/tool"
)

func TestAgentsThatEditOneFileAtOnceLoseNothing(t *testing.T) {
	const agents = 16
	path, _ := fspath.Resolve(filepath.Join(t.TempDir(), "shared"))
	var before strings.Builder
	for i := range agents {
		fmt.Fprintf(&before, "todo %d.\n", i)
	}
	if err := os.WriteFile(path, []byte(before.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	scope := sandbox.New(sandbox.Config{}).Scope(sandbox.Policy{Mode: sandbox.FullAccess})
	var editing sync.WaitGroup
	for i := range agents {
		editing.Go(func() {
			change := editParams{Path: path, Old: fmt.Sprintf("todo %d.", i), New: fmt.Sprintf("done %d.", i)}
			call := &tool.Call{Dir: filepath.Dir(path), Scope: scope}
			call.Permitted.Paths = []string{path}
			r, _ := requestEdit(call, change)
			if _, err := New(DefaultConfig(), nil).apply(context.Background(), call, r); err != nil {
				t.Error(err)
			}
		})
	}
	editing.Wait()
	if got, _ := os.ReadFile(path); string(got) != strings.ReplaceAll(before.String(), "todo", "done") {
		t.Errorf("the file holds:\n%s", got)
	}
}
