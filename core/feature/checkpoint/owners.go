package checkpoint

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Owner returns the name under which a session has checkpoints, given its id,
// or under which a turn has, given the id of its first message.
func Owner(id string) string { return nameFor(id) }

// ownerOf returns the owner of a record, or nothing if it is the workspace's own.
func ownerOf(record string) string {
	if len(record) < nameLength {
		return ""
	}
	return record[:nameLength]
}

// Owners returns all that have checkpoints in a home.
func Owners(home string) map[string]bool {
	owners := map[string]bool{}
	for _, s := range storesIn(filepath.Join(home, DirName, format)) {
		for _, owner := range s.owners() {
			owners[owner] = true
		}
	}
	return owners
}

func (s store) owners() (owners []string) {
	records, _ := os.ReadDir(s.record("")) // Without it, there are none.
	for _, r := range records {
		if owner := ownerOf(r.Name()); owner != "" {
			owners = append(owners, owner)
		}
	}
	return owners
}

// Drop passes to remove each file that no owner needs but those that are gone.
// Unless it is to be thorough, it looks only at the workspaces where those have checkpoints.
func Drop(ctx context.Context, home string, gone map[string]bool, thorough bool, remove func(path string) error) error {
	all := filepath.Join(home, DirName, format)
	stores := storesIn(all)
	if len(stores) == 0 {
		return nil
	}
	lock := lockIn(all)
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return err
	}
	defer lock.Unlock() //nolint:errcheck // Closing releases it regardless.
	for _, s := range stores {
		affected, abandoned := false, true
		for _, owner := range s.owners() {
			affected, abandoned = affected || gone[owner], abandoned && gone[owner]
		}
		spent := func(r fs.FileInfo) bool {
			// The latest snapshot may be theirs, and would keep their files.
			return abandoned || gone[ownerOf(r.Name())] || affected && strings.HasPrefix(r.Name(), latest)
		}
		if thorough || affected {
			s.prune(spent, remove)
		}
	}
	return nil
}
