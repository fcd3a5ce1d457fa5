package session

import (
	"bytes"
	"hash/maphash"
	"regexp"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
)

// A record is a line that has survived in a damaged log.
type record struct {
	event.Event
	line  []byte
	count int // of the events that it stands for
}

// A salvager picks the records out of a damaged log.
type salvager struct {
	records []record
	junk    int // bytes since the last record that cannot be read
	seed    maphash.Seed
	seen    map[uint64]bool // lines, since a copied stretch would repeat its messages
}

func salvage(path string, data []byte) *salvager {
	s := &salvager{seed: maphash.MakeSeed(), seen: map[uint64]bool{}}
	if !compressed(path) {
		s.addLines(bytes.TrimPrefix(data, []byte(text.BOM)))
		return s
	}
	for len(data) > 0 {
		lines, size, err := decompress(data, nil)
		if err == nil {
			s.addLines(lines)
		} else {
			size = nextFrame(data)
			s.junk += size
		}
		data = data[size:]
	}
	return s
}

// recordStart cannot match inside a string, where quotes are escaped.
var recordStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{"type":"[^"]*","seq0?":`) })

func (s *salvager) addLines(lines []byte) {
	for line := range bytes.Lines(lines) {
		if line = bytes.TrimSpace(line); len(line) == 0 || s.add(line) {
			continue
		}
		// Damage that takes a newline joins whole records to broken ones.
		from := 0
		for _, match := range append(recordStart().FindAllIndex(line, -1), []int{len(line)}) {
			piece := line[from:match[0]]
			if value, err := jsontext.NewDecoder(bytes.NewReader(piece), event.Lenient()).ReadValue(); err == nil && s.add(value) {
				piece = piece[len(value):]
			}
			s.junk, from = s.junk+len(piece), match[0]
		}
	}
}

// add reports whether a line is whole.
func (s *salvager) add(line []byte) bool {
	ev, count, err := decodeRow(line)
	if err != nil {
		_, err = parseHeader(line)
		return err == nil
	}
	if hash := maphash.Bytes(s.seed, line); !s.seen[hash] {
		s.records = append(s.records, record{ev, line, count})
		s.junk, s.seen[hash] = 0, true
	}
	return true
}
