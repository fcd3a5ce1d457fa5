package attachment

import (
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	"github.com/deepseek/deepseek/core/base/atomicfile"
)

var idPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(idPrefix + "[0-9a-f]{64}") })

// Mentioned returns the ids of the images that a text may refer to.
func Mentioned(text []byte) (ids []string) {
	for _, id := range idPattern().FindAll(text, -1) {
		ids = append(ids, string(id))
	}
	return ids
}

// keep stores an image or, if it is there, marks it as just put, so that it is not freed before a log mentions it.
func (s *Store) keep(id string, data []byte) error {
	const tick = 20 * time.Millisecond // The clock that stamps the log may lag by this much.
	if os.Chtimes(s.path(id), time.Time{}, time.Now().Add(-tick)) == nil {
		return nil
	}
	return atomicfile.Ensure(s.path(id), data)
}

// List returns the path of each stored image, by its id. An image's file was
// last modified when it was last put. A nil Store has none.
func (s *Store) List() map[string]string {
	paths := map[string]string{}
	if s == nil || s.Dir == "" {
		return paths
	}
	groups, _ := os.ReadDir(filepath.Join(s.Dir, "objects")) // Without it, there are none.
	for _, group := range groups {
		files, _ := os.ReadDir(filepath.Join(s.Dir, "objects", group.Name()))
		for _, file := range files {
			if id := idPrefix + file.Name(); idPattern().MatchString(id) {
				paths[id] = s.path(id)
			}
		}
	}
	return paths
}
