package attachment

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"
)

// asStored is the Exif orientation that asks for no change.
const asStored = 1

// withoutMetadata drops from a JPEG or PNG the notes that can tell where and by
// whom it was made, and returns the orientation that they gave.
func withoutMetadata(source []byte) (picture []byte, orientation int) {
	switch {
	case bytes.HasPrefix(source, []byte(jpegStart)):
		return plainJPEG(source)
	case bytes.HasPrefix(source, []byte(pngStart)):
		return plainPNG(source), asStored
	}
	return source, asStored
}

const jpegStart, pngStart = "\xff\xd8", "\x89PNG\r\n\x1a\n"

// plainJPEG finds markers as decoders do, and stops at the end of the first image:
// phones append further ones, and videos, with notes of their own.
func plainJPEG(source []byte) (picture []byte, orientation int) {
	const heading, escape, firstRestart, lastRestart, endOfImage, exifOrXMP = 4, 0xff, 0xd0, 0xd7, 0xd9, 0xe1
	kept, rest := append(make([]byte, 0, len(source)), jpegStart...), source[len(jpegStart):]
	orientation = asStored
	for {
		at := bytes.IndexByte(rest, escape)
		if at < 0 || at == len(rest)-1 {
			return append(kept, rest...), orientation
		}
		kept, rest = append(kept, rest[:at]...), rest[at:]
		switch marker := rest[1]; {
		case marker == endOfImage:
			return append(kept, rest[:2]...), orientation
		case marker == escape: // padding
			rest = rest[1:]
		case marker == 0 || firstRestart <= marker && marker <= lastRestart || len(rest) < heading: // No length follows.
			kept, rest = append(kept, rest[:2]...), rest[2:]
		default:
			end := min(max(2+int(binary.BigEndian.Uint16(rest[2:])), heading), len(rest))
			if exif, ok := bytes.CutPrefix(rest[heading:end], []byte("Exif\x00\x00")); ok && marker == exifOrXMP {
				orientation = orientationIn(exif)
			}
			if drawsJPEG(marker, rest[heading:end]) {
				kept = append(kept, rest[:end]...)
			}
			rest = rest[end:]
		}
	}
}

// drawsJPEG reports whether a segment bears on how the picture looks. Of comments
// and applications' segments, only those that describe its colours do.
func drawsJPEG(marker byte, body []byte) bool {
	const jfif, profile, adobe = 0xe0, 0xe2, 0xee
	switch marker {
	case jfif:
		return bytes.HasPrefix(body, []byte("JFIF\x00"))
	case profile:
		return bytes.HasPrefix(body, []byte("ICC_PROFILE\x00"))
	case adobe:
		return bytes.HasPrefix(body, []byte("Adobe"))
	}
	return marker < jfif
}

// orientationIn looks through the first directory of a TIFF structure.
func orientationIn(tiff []byte) int {
	const header, count, entrySize, orientationTag = 8, 2, 12, 0x112
	order := binary.ByteOrder(binary.BigEndian)
	if bytes.HasPrefix(tiff, []byte("II")) {
		order = binary.LittleEndian
	}
	if len(tiff) < header || uint64(order.Uint32(tiff[4:]))+count > uint64(len(tiff)) {
		return asStored
	}
	directory := tiff[order.Uint32(tiff[4:]):]
	entries := directory[count:]
	for n := order.Uint16(directory); n > 0 && len(entries) >= entrySize; n, entries = n-1, entries[entrySize:] {
		if value := int(order.Uint16(entries[8:])); order.Uint16(entries) == orientationTag && 1 <= value && value <= 8 {
			return value
		}
	}
	return asStored
}

// plainPNG also drops optional chunks whose checksum is wrong. Other viewers
// do, so such files are common; Go's decoder refuses them.
func plainPNG(source []byte) []byte {
	const framing, optionalBit = 12, 0x20
	kept, rest := append(make([]byte, 0, len(source)), pngStart...), source[len(pngStart):]
	for len(rest) >= framing && uint64(binary.BigEndian.Uint32(rest))+framing <= uint64(len(rest)) {
		end := int(binary.BigEndian.Uint32(rest)) + framing
		note := slices.Contains([]string{"eXIf", "iTXt", "tEXt", "zTXt"}, string(rest[4:8]))
		if rest[4]&optionalBit == 0 || !note && crc32.ChecksumIEEE(rest[4:end-4]) == binary.BigEndian.Uint32(rest[end-4:]) {
			kept = append(kept, rest[:end]...)
		}
		if string(rest[4:8]) == "IEND" {
			return kept
		}
		rest = rest[end:]
	}
	return append(kept, rest...)
}
