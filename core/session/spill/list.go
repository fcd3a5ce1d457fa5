package spill

import (
	"bytes"
	"encoding/hex"
	"os"
	"path/filepath"
	"time"
)

// A Kept is a file of spill, or a session's directory of them.
type Kept struct {
	Path string
	// Dir is what [Dir] gives for the session that made it.
	Dir string
	// Expired reports whether it is old enough to go, whoever uses it.
	Expired bool
}

// List returns what is below root, each directory after its files. No two files have the same name.
func List(root string) (kept []Kept) {
	const nameLength = 12
	add := func(in string, entry os.DirEntry, dir string) {
		if info, err := entry.Info(); err == nil && (entry.IsDir() || filepath.Ext(entry.Name()) == extension) {
			kept = append(kept, Kept{filepath.Join(in, entry.Name()), dir, time.Since(info.ModTime()) > retention})
		}
	}
	entries, _ := os.ReadDir(root) // Most sessions spill nothing.
	for _, entry := range entries {
		name := entry.Name()
		dir := filepath.Join(root, name[:min(len(name), nameLength)])
		if entry.IsDir() {
			if _, err := hex.DecodeString(name); err != nil || len(name) != nameLength {
				continue // The root may be shared.
			}
			files, _ := os.ReadDir(dir)
			for _, file := range files {
				add(dir, file, dir)
			}
		}
		add(root, entry, dir)
	}
	return kept
}

// Mentioned returns the names of the files that a text may refer to.
func Mentioned(text []byte) (names []string) {
	for {
		before, after, found := bytes.Cut(text, []byte(extension))
		if !found {
			return names
		}
		names = append(names, string(before[bytes.LastIndexAny(before, `/\`)+1:])+extension)
		text = after
	}
}
