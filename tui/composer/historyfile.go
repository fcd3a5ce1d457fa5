package composer

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"

	"github.com/deepseek/deepseek/core/base/text"
)

// The history is JSON Lines, only ever appended to, with one write for each
// prompt. A full file is renamed over the one before it, and both are read.
const (
	historyVersion  = 1
	maxHistoryBytes = 512 << 10
	maxRecordBytes  = 64 << 10 // a longer prompt is recalled only in its own session
	olderSuffix     = ".old"
)

type record struct {
	Version int      `json:"version"`
	Text    string   `json:"text"`
	Images  []string `json:"images,omitempty"`
}

// readHistory returns what can be read, oldest first.
func readHistory(path string) (entries []entry) {
	for _, name := range []string{path + olderSuffix, path} {
		content, _ := text.ReadRegular(name, 16*maxHistoryBytes)
		for line := range strings.Lines(content) {
			var r record
			if json.Unmarshal([]byte(line), &r) == nil && r.Text != "" {
				entries = append(entries, entry{Draft: Draft{r.Text, r.Images}})
			}
		}
	}
	return entries
}

func appendHistory(path string, draft Draft) error {
	if len(draft.Text) > maxRecordBytes {
		return nil
	}
	line, err := json.Marshal(record{historyVersion, draft.Text, draft.Images})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	rotate(path)
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	last := []byte{'\n'}
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		_, _ = file.ReadAt(last, info.Size()-1)
	}
	if last[0] != '\n' { // A torn line must not spoil this one.
		line = append([]byte{'\n'}, line...)
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

// rotate sets a full file aside. The lock keeps two processes from both doing so.
func rotate(path string) {
	full := func() bool {
		info, err := os.Stat(path)
		return err == nil && info.Size() > maxHistoryBytes
	}
	if !full() {
		return
	}
	lock := flock.New(path + ".lock")
	if locked, _ := lock.TryLock(); locked && full() {
		_ = os.Rename(path, path+olderSuffix) // The next prompt tries again.
	}
	_ = lock.Close()
}
