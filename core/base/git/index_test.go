package git

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// inRepository runs a script in a new directory, and returns that and what it printed.
func inRepository(t *testing.T, script string) (dir, output string) {
	t.Helper()
	for _, program := range []string{"sh", "git"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + cmd.Dir}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return cmd.Dir, string(out)
}

func TestReadIndexInEachFormat(t *testing.T) {
	long := strings.Repeat("n", 200)
	for name, script := range map[string][2]string{
		"version 2": {},
		"version 3": {"", "git update-index --skip-worktree a-b"},
		"version 4": {"", "git update-index --index-version 4"},
		"split":     {"", "git update-index --split-index"},
		"SHA-256":   {"--object-format=sha256", ""},
	} {
		t.Run(name, func(t *testing.T) {
			dir, _ := inRepository(t, "git init -q "+script[0]+"; mkdir a; touch a-b a/"+long+" z; git add .; touch new; "+script[1])
			index := ReadIndex(dir)
			got := slices.DeleteFunc([]string{"a", "a-", "a-b", "a/n", "a/" + long, "new", "z"}, func(path string) bool {
				return !index.Tracks(path)
			})
			if want := []string{"a", "a-b", "a/" + long, "z"}; !slices.Equal(got, want) {
				t.Errorf("tracked %q, want %q", got, want)
			}
			data, _ := os.ReadFile(dir + "/.git/index")
			for length := range data {
				parseIndex(data[:length], 20) // A torn one must not panic.
			}
		})
	}
}

func TestObjects(t *testing.T) {
	dir, out := inRepository(t, `git init -q; for i in 1 2 3 4 5; do echo $i | git hash-object -w --stdin; done | tee ids
		git pack-objects -q .git/objects/pack/pack <ids >/dev/null; git prune-packed
		echo loose | git hash-object -w --stdin; echo unwritten | git hash-object --stdin`)
	ids := strings.Fields(out)
	for i, id := range ids {
		if got, want := ObjectsIn(dir+"/.git").Has(id), i < 6; got != want {
			t.Errorf("object %d: got %t, want %t", i, got, want)
		}
	}
}
