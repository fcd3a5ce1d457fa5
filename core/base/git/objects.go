package git

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"sync"
)

// Objects are those that a Git directory itself holds, loose or in packs.
type Objects struct {
	dir     string
	indexes func() [][]byte // of its packs
}

// ObjectsIn returns the objects of a Git directory. It reads nothing until it is asked, and does not run Git.
func ObjectsIn(gitDir string) Objects {
	dir := filepath.Join(gitDir, "objects")
	return Objects{dir, sync.OnceValue(func() (indexes [][]byte) {
		files, _ := os.ReadDir(filepath.Join(dir, "pack")) // A young repository has none.
		for _, file := range files {
			if pack, isPack := strings.CutSuffix(file.Name(), ".pack"); isPack {
				indexes = append(indexes, readIndexFile(filepath.Join(dir, "pack", pack+".idx")))
			}
		}
		return indexes
	})}
}

// Has reports whether there is an object with an id, in hexadecimal.
func (o Objects) Has(id string) bool {
	sum, err := hex.DecodeString(id)
	return err == nil && len(sum) > 1 && o.has(sum)
}

// HasAll reports whether there is every object that the index of a pack lists, by ids of that many bytes.
func (o Objects) HasAll(index []byte, hashSize int) bool {
	ids := packedIDs(index, hashSize)
	for sum := range slices.Chunk(ids, hashSize) {
		if !o.has(sum) {
			return false
		}
	}
	return len(ids) > 0
}

func (o Objects) has(sum []byte) bool {
	for _, index := range o.indexes() {
		ids, size := packedIDs(index, len(sum)), len(sum)
		_, found := sort.Find(len(ids)/size, func(i int) int { return bytes.Compare(sum, ids[i*size:][:size]) })
		if found {
			return true
		}
	}
	_, err := os.Lstat(filepath.Join(o.dir, hex.EncodeToString(sum[:1]), hex.EncodeToString(sum[1:])))
	return err == nil
}

// packedIDs returns the sorted ids in a pack's index of version 2. They follow a table that ends with their count.
func packedIDs(index []byte, hashSize int) []byte {
	const start = 8 + 256*4
	if len(index) < start {
		return nil
	}
	length := int64(binary.BigEndian.Uint32(index[start-4:])) * int64(hashSize)
	if length > int64(len(index)-start) {
		return nil
	}
	return index[start:][:length]
}
