package files

import (
	"bytes"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/text"
)

// isImage reports whether a file that starts so is an image that models take.
func isImage(start []byte) bool {
	types := []string{"image/png", "image/jpeg", "image/gif", "image/webp"}
	return isBinary(start) && slices.Contains(types, http.DetectContentType(start))
}

// notText returns [errBinary], with what a file that starts so is and how to see into it, if that is known.
func notText(start []byte, path string) error {
	if format := formatOf(start, path); format != "" {
		return fmt.Errorf("%w (%s)", errBinary, format)
	}
	return errBinary
}

func formatOf(start []byte, path string) string {
	has := func(offset int, signatures ...string) bool {
		return slices.ContainsFunc(signatures, func(signature string) bool {
			return len(start) > offset && bytes.HasPrefix(start[offset:], []byte(signature))
		})
	}
	documents := []string{".docx", ".xlsx", ".pptx", ".odt", ".ods", ".odp", ".epub"}
	switch mediaType := http.DetectContentType(start); {
	case isPDF(start, path):
		return "a PDF; pdftotext gives its text"
	case mediaType == "application/zip" && slices.Contains(documents, strings.ToLower(filepath.Ext(path))):
		return "a document of zipped XML; convert it with a command, or see its parts with unzip -p"
	case mediaType == "application/zip":
		return "a ZIP archive; list it with unzip -l"
	case mediaType == "application/x-gzip":
		return "gzip data; see it with gzip -dc, or tar -tf"
	case has(0, "\xfd7zXZ", "\x28\xb5\x2f\xfd", "BZh", "7z\xbc\xaf"), has(257, "ustar"):
		return "an archive or compressed data; unpack it with a command"
	case has(0, "SQLite format 3"):
		return "an SQLite database; query it with sqlite3"
	case has(0, "\x7fELF", "MZ", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"):
		return "compiled code"
	case has(0, "\xd0\xcf\x11\xe0"):
		return "an old Office document; convert it with a command"
	case has(0, "II*\x00", "MM\x00*"), has(4, "ftypheic", "ftypavif"), mediaType == "image/bmp":
		return "an image; convert it to PNG to see it"
	case text.UnmarkedUTF16(start):
		return "perhaps UTF-16 without a byte order mark; convert it with iconv"
	case mediaType == "application/octet-stream" || strings.HasPrefix(mediaType, "text/"):
		return ""
	default:
		return mediaType
	}
}
