package session

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
)

func TestAnIDIsSimplyNewWhileAnotherSessionMakesTheRoot(t *testing.T) {
	dir := t.TempDir()
	for i := range 500 {
		store := &Store{Root: filepath.Join(dir, strconv.Itoa(i))}
		var making sync.WaitGroup
		making.Go(func() {
			if err := os.Mkdir(store.Root, 0o700); err != nil {
				t.Error(err)
			}
		})
		for range 20 {
			if _, err := store.find("new"); !errors.Is(err, ErrNotFound) {
				t.Errorf("got %v", err)
			}
		}
		making.Wait()
	}
}
