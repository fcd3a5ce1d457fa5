package git

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/git/gitdir"
	"github.com/deepseek/deepseek/core/base/text"
)

// An Index is the sorted, slashed paths of the files that a repository tracks.
type Index []string

// ReadIndex returns what the working tree at top tracks, as far as its index
// can be read. It does not run Git.
func ReadIndex(top string) Index {
	dir := gitdir.Private(top)
	index := indexNames(filepath.Join(dir, "index"))
	files, _ := os.ReadDir(dir) // Without it, nothing is tracked.
	for _, file := range files {
		if strings.HasPrefix(file.Name(), "sharedindex.") { // A split index keeps most names here.
			index = append(index, indexNames(filepath.Join(dir, file.Name()))...)
		}
	}
	slices.Sort(index)
	return index
}

// Tracks reports whether a path is a tracked file, or a directory that holds one.
func (index Index) Tracks(path string) bool {
	if _, found := slices.BinarySearch(index, path); found {
		return true
	}
	i, _ := slices.BinarySearch(index, path+"/")
	return i < len(index) && strings.HasPrefix(index[i], path+"/")
}

// readIndexFile returns the index of a working tree or a pack, or nothing.
func readIndexFile(path string) []byte {
	const maxSize = 1 << 30
	file, err := text.OpenRegular(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := text.ReadBytes(file, maxSize)
	return data
}

func indexNames(path string) []string {
	data := readIndexFile(path)
	// The file does not say which hash it uses, but only one size makes sense of it.
	if names := parseIndex(data, sha1.Size); names != nil {
		return names
	}
	return parseIndex(data, sha256.Size)
}

// parseIndex reads the entries of versions 2 to 4, as gitformat-index(5) lays
// them out. It returns nil if they are malformed.
func parseIndex(data []byte, hashSize int) (names []string) {
	const headerSize, statSize, flagsSize = 12, 40, 2
	const extendedFlag, lengthMask = 0x4000, 0xfff
	if len(data) < headerSize || string(data[:4]) != "DIRC" {
		return nil
	}
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	data = data[headerSize:]
	previous := ""
	for range count {
		start := statSize + hashSize + flagsSize
		if len(data) < start+flagsSize {
			return nil
		}
		flags := binary.BigEndian.Uint16(data[start-flagsSize:])
		if flags&extendedFlag != 0 {
			start += flagsSize
		}
		shared := 0 // bytes at the start of the previous name
		if version == 4 {
			dropped, size := offsetVarint(data[start:])
			shared, start = len(previous)-dropped, start+size
		}
		rest, _, ended := bytes.Cut(data[start:], []byte{0})
		if !ended || shared < 0 || int(flags&lengthMask) != min(shared+len(rest), lengthMask) {
			return nil
		}
		previous = previous[:shared] + string(rest)
		names = append(names, previous)
		size := start + len(rest) + 1
		if version < 4 {
			size = (size + 7) &^ 7
		}
		data = data[min(size, len(data)):]
	}
	return names
}

// offsetVarint reads Git's own kind of variable-length number, of up to three bytes.
func offsetVarint(data []byte) (n, size int) {
	for _, b := range data[:min(3, len(data))] {
		n, size = n|int(b&0x7f), size+1
		if b&0x80 == 0 {
			break
		}
		n = (n + 1) << 7
	}
	return n, size
}
