package text

import "bytes"

// UnmarkedUTF16 reports whether data that starts so looks like UTF-16 without a byte
// order mark: it has many NULs, and unlike a binary format never two in a row.
func UnmarkedUTF16(start []byte) bool {
	const sample = 512
	start = start[:min(len(start), sample)]
	return bytes.Count(start, []byte{0}) > max(len(start)/8, 2) && !bytes.Contains(start, []byte{0, 0})
}
