package plugin

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/core/base/text"
)

const (
	receiptName    = "receipt.json"
	receiptVersion = 1
)

// A receipt records what was installed, and from where.
type receipt struct {
	Version int               `json:"version"`
	Name    string            `json:"name"`
	Source  string            `json:"source"`
	Files   map[string]string `json:"files"` // the fingerprint of each, by path
}

func (s slot) receipt() (r receipt, err error) {
	content, err := text.ReadFile(s.path(receiptName), 2*maxEntries*maxPath)
	if err == nil {
		err = json.Unmarshal([]byte(content), &r)
	}
	if err == nil && r.Version != receiptVersion {
		return receipt{}, fmt.Errorf("it has version %d, and this release reads only %d", r.Version, receiptVersion)
	}
	return r, err
}

func (s slot) record(r receipt) error {
	encoded, err := json.Marshal(r, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return atomicfile.Ensure(s.path(receiptName), append(encoded, '\n'))
}

func (s slot) fingerprints(checkLink func(root *os.Root, link string) error) (map[string]string, error) {
	root, err := os.OpenRoot(s.path(packageName))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	files := map[string]string{}
	return files, fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
		case entry.Type().IsRegular():
			files[path], err = fingerprint(root, path)
		case entry.Type() == fs.ModeSymlink:
			target, _ := root.Readlink(path) // A link that has just gone differs all the same.
			files[path], err = "link to "+target, checkLink(root, path)
		default:
			files[path] = "special"
		}
		return err
	})
}

func fingerprint(root *os.Root, path string) (string, error) {
	file, err := root.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash, kind := sha256.New(), "sha256"
	if info, err := file.Stat(); err == nil && info.Mode()&0o100 != 0 {
		kind = "executable sha256"
	}
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%s %x", kind, hash.Sum(nil)), err
}

// differences returns a line for each file that is not as the receipt has it.
func (s slot) differences(r receipt) (lines []string) {
	found, err := s.fingerprints(func(*os.Root, string) error { return nil })
	if err != nil {
		return []string{"unreadable: " + err.Error()}
	}
	for _, path := range slices.Sorted(maps.Keys(r.Files)) {
		if found[path] == "" {
			lines = append(lines, "missing: "+path)
		} else if found[path] != r.Files[path] {
			lines = append(lines, "changed: "+path)
		}
		delete(found, path)
	}
	for _, path := range slices.Sorted(maps.Keys(found)) {
		lines = append(lines, "added: "+path)
	}
	return lines
}
