package digest

import (
	"iter"
	"unicode/utf8"
)

// A vocabulary remembers words and phrases by their hashes, for each rank apart,
// in a fixed space. Now and then it takes a new one for a known one.
type vocabulary [1 << 14]uint64

// add reports whether a hash is new.
func (v *vocabulary) add(hash uint32, r rank) bool {
	hash = mix(hash, uint32(r))
	slot, bit := &v[hash/64%uint32(len(v))], uint64(1)<<(hash%64)
	known := *slot&bit != 0
	*slot |= bit
	return !known
}

// learn returns how many of the words in p are new.
func (v *vocabulary) learn(p []byte, r rank) (novel int) {
	for hash := range wordHashes(p) {
		if v.add(hash, r) {
			novel++
		}
	}
	return novel
}

// phrase returns the hash of a line's words, in their order.
func phrase(line []byte) (sum uint32) {
	for hash := range wordHashes(line) {
		sum = mix(sum+1, hash)
	}
	return sum
}

// wordHashes passes over words with a digit: they are counts, times and ids, which differ in every line.
// A lone 0 is a word, so that "0 failed" and "1 failed" differ.
func wordHashes(p []byte) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for i := 0; i < len(p); i++ {
			hash, start, plain := uint32(0), i, true
			for ; i < len(p) && (inWord(p[i]) || p[i] >= utf8.RuneSelf); i++ {
				hash = mix(hash, uint32(p[i]))
				plain = plain && !isDigit(p[i])
			}
			counts := plain && i > start || string(p[start:i]) == "0"
			if counts && !yield(hash) {
				return
			}
		}
	}
}

// mix is a step of the hash FNV-1a.
func mix(hash, next uint32) uint32 { return (hash ^ next) * 16777619 }
