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

func plainJPEG(source []byte) (picture []byte, orientation int) {
	const heading, exifOrXMP, iptc, scan = 4, 0xe1, 0xed, 0xda
	kept, rest := append(make([]byte, 0, len(source)), jpegStart...), source[len(jpegStart):]
	orientation = asStored
	for len(rest) >= heading && rest[0] == 0xff && rest[1] != 0xff && rest[1] != scan {
		end := min(max(2+int(binary.BigEndian.Uint16(rest[2:])), heading), len(rest))
		if exif, ok := bytes.CutPrefix(rest[heading:end], []byte("Exif\x00\x00")); ok && rest[1] == exifOrXMP {
			orientation = orientationIn(exif)
		}
		if rest[1] != exifOrXMP && rest[1] != iptc {
			kept = append(kept, rest[:end]...)
		}
		rest = rest[end:]
	}
	return append(kept, rest...), orientation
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
		rest = rest[end:]
	}
	return append(kept, rest...)
}
