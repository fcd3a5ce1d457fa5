package session

import (
	"bufio"
	"bytes"
	"io"
	"iter"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// A compressed log is a series of checksummed frames, one for each append, so
// a crash can tear only the last.

const frameMagic = "\x28\xb5\x2f\xfd"

// One small encoder serves every session: the default holds megabytes per core.
var encoder = sync.OnceValue(func() *zstd.Encoder {
	return must(zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
		zstd.WithLowerEncoderMem(true), zstd.WithWindowSize(1<<17), zstd.WithEncoderCRC(true)))
})

var decoder = sync.OnceValue(func() *zstd.Decoder {
	const maxFrame = 1 << 30
	return must(zstd.NewReader(nil, zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxMemory(maxFrame)))
})

// must guards calls that fail only through a mistake in this package.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func compress(lines []byte) []byte { return encoder().EncodeAll(lines, nil) }

// frames is [batches] for a compressed log. A batch is valid until the next.
func frames(data []byte) iter.Seq2[batch, error] {
	return func(yield func(batch, error) bool) {
		var lines []byte
		for rest := data; len(rest) > 0; {
			var size int
			var err error
			if lines, size, err = decompress(rest, lines[:0]); err != nil {
				if nextFrame(rest) < len(rest) {
					yield(batch{}, err)
				}
				return
			}
			if !yield(batch{lines, size}, nil) {
				return
			}
			rest = rest[size:]
		}
	}
}

// nextFrame returns the offset of the first intact frame that begins after the
// start of data, or else the length of data.
func nextFrame(data []byte) int {
	for at := 1; at < len(data); at++ {
		skip := bytes.Index(data[at:], []byte(frameMagic))
		if skip < 0 {
			break
		}
		at += skip
		if _, _, err := decompress(data[at:], nil); err == nil {
			return at
		}
	}
	return len(data)
}

func firstFrame(r *bufio.Reader) ([]byte, error) {
	start, _ := r.Peek(r.Size()) // A short file is no error here.
	if lines, _, err := decompress(start, nil); err == nil {
		return lines, nil
	}
	start, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	lines, _, err := decompress(start, nil)
	return lines, err
}

// decompress appends the first frame of data to dst, and returns the frame's
// size. The library does not tell where a frame ends, so the blocks are
// stepped over here, as RFC 8878 section 3.1.1 lays them out.
func decompress(data, dst []byte) (lines []byte, size int, err error) {
	const blockHeader, runLengthBlock, checksum = 3, 1, 4
	var header zstd.Header
	if err := header.Decode(data); err != nil {
		return nil, 0, err
	}
	size = header.HeaderSize + int(header.SkippableSize)
	for last := header.Skippable; !last; {
		if size+blockHeader > len(data) {
			return nil, 0, io.ErrUnexpectedEOF
		}
		bits := int(data[size]) | int(data[size+1])<<8 | int(data[size+2])<<16
		length := bits >> 3
		if bits>>1&3 == runLengthBlock {
			length = 1
		}
		size, last = size+blockHeader+length, bits&1 == 1
	}
	if header.HasCheckSum {
		size += checksum
	}
	if size > len(data) {
		return nil, 0, io.ErrUnexpectedEOF
	}
	lines, err = decoder().DecodeAll(data[:size], dst)
	return lines, size, err
}
