// Package attachment admits images and stores them by content, so that a log
// need only refer to them.
package attachment

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
)

// Limits bound what is admitted, and what it is reduced to.
type Limits struct {
	PerMessage   int // images
	SourceBytes  int
	SourcePixels int
	Side         int // of the stored image, in pixels
	Bytes        int // of the stored image
}

// DefaultLimits let a message's worth of stored images fit one request.
func DefaultLimits() Limits {
	return Limits{PerMessage: 20, SourceBytes: 32 << 20, SourcePixels: 64e6, Side: 2000, Bytes: 1536 << 10}
}

// A Store keeps images. It is safe for concurrent use, also between processes.
type Store struct {
	Limits
	// Dir is where the images go. If it is empty, they stay in memory.
	Dir string

	memory sync.Map
}

// Admit decodes an image whole, so that a bad one never enters a history, and
// scales it down if it is oversize. Its type comes from its bytes. A very tall
// one is cut into slices, of which room is the most that it may have.
func (s *Store) Admit(r io.Reader, name string, room int) (Candidate, error) {
	source, err := text.ReadBytes(r, s.SourceBytes)
	if err != nil {
		return Candidate{}, text.Cause(err)
	}
	candidate, err := s.fit(source, room)
	if err != nil {
		return Candidate{}, err
	}
	candidate.name = filepath.Base(name)
	for i := range candidate.parts {
		part := &candidate.parts[i]
		part.ID, part.Bytes, part.Name = idOf(part.data), len(part.data), candidate.name
	}
	return candidate, nil
}

// A Source is an image that has yet to be read.
type Source struct {
	Name string
	Open func() (io.ReadCloser, error)
}

// AdmitFiles is [Store.AdmitAll] for files.
func (s *Store) AdmitFiles(paths []string) ([]Candidate, error) {
	sources := make([]Source, len(paths))
	for i, path := range paths {
		sources[i] = Source{path, func() (io.ReadCloser, error) { return os.Open(path) }}
	}
	return s.AdmitAll(sources)
}

// AdmitAll admits the images of one message. A nil store admits none.
func (s *Store) AdmitAll(sources []Source) ([]Candidate, error) {
	switch {
	case len(sources) == 0:
		return nil, nil
	case s == nil:
		return nil, errors.New("this profile has no attachment store, so it takes no images")
	case len(sources) > s.PerMessage:
		return nil, fmt.Errorf("%d images are more than the limit of %d a message; send the rest in another", len(sources), s.PerMessage)
	}
	images := make([]Candidate, len(sources))
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	for i, source := range sources {
		group.Go(func() error {
			defer crash.Guard()
			file, err := source.Open()
			if err != nil {
				return fmt.Errorf("cannot use the image %s: %w; check its path", source.Name, text.Cause(err))
			}
			defer file.Close()
			if images[i], err = s.Admit(file, source.Name, s.PerMessage/len(sources)); err != nil {
				return fmt.Errorf("cannot use the image %s: %w", source.Name, err)
			}
			return nil
		})
	}
	return images, group.Wait()
}

// Put stores an image, and returns the blocks that refer to it: one for each slice.
func (s *Store) Put(image Candidate) (blocks event.Blocks, err error) {
	for _, part := range image.parts {
		if s.Dir == "" {
			s.memory.Store(part.ID, part.data)
		} else if err := s.keep(part.ID, part.data); err != nil {
			return nil, fmt.Errorf("cannot store the image: %w", err)
		}
		blocks = append(blocks, event.Image{Attachment: part.Attachment})
	}
	return blocks, nil
}

// Load returns the bytes of a stored image, having checked them against its id.
func (s *Store) Load(image event.Attachment) ([]byte, error) {
	if held, ok := s.memory.Load(image.ID); ok {
		data, _ := held.([]byte)
		return data, nil
	}
	if sum, err := hex.DecodeString(strings.TrimPrefix(image.ID, idPrefix)); err != nil || len(sum) != sha256.Size || s.Dir == "" {
		return nil, os.ErrNotExist
	}
	data, err := os.ReadFile(s.path(image.ID))
	if err == nil && idOf(data) != image.ID {
		return nil, errors.New("the stored image is damaged")
	}
	return data, err
}

const idPrefix = "sha256:"

func idOf(data []byte) string { return fmt.Sprintf("%s%x", idPrefix, sha256.Sum256(data)) }

func (s *Store) path(id string) string {
	sum := strings.TrimPrefix(id, idPrefix)
	return filepath.Join(s.Dir, "objects", sum[:2], sum)
}
