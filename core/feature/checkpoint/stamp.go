package checkpoint

import (
	"io/fs"
	"strconv"
	"strings"
	"time"
)

// A stamp tells a file from others without reading it. It is numbers in base
// 32 with dots between, of which the first is that of the inode:
//
//	inode.size.written.changed  a file that is kept, as of its last change
//	inode.born[.names]          anything that is not kept
//	inode                       a directory that is kept
//
// It may be empty.
type stamp string

const (
	// settling is longer than a tick of the coarsest file system's clock. A file
	// that changed more recently could change again and keep its times.
	settling = 3 * time.Second
	// unsettled ends the stamp of such a file, which cannot stand for its content.
	unsettled = ".new"
)

func newStamp(info fs.FileInfo, facts ...int64) stamp {
	number, _, _ := inode(info)
	text := strconv.AppendUint(make([]byte, 0, 64), number, 32)
	for _, fact := range facts {
		text = strconv.AppendInt(append(text, '.'), fact, 32)
	}
	return stamp(text)
}

// stampOf changes whenever the file does.
func stampOf(info fs.FileInfo) stamp {
	_, changed, _ := inode(info)
	return newStamp(info, info.Size(), info.ModTime().UnixNano(), changed)
}

// stampAt is [stampOf] for a snapshot that is taken at the given time.
func stampAt(info fs.FileInfo, now time.Time) stamp {
	_, changed, _ := inode(info)
	if max(changed, info.ModTime().UnixNano()) > now.Add(-settling).UnixNano() {
		return stampOf(info) + unsettled
	}
	return stampOf(info)
}

// identityOf stays the same when a file is renamed. The number alone would not
// do, as a new file often gets that of one just deleted. If one of several
// hard links is deleted, their count shows that the others are not that one renamed.
func identityOf(path string, info fs.FileInfo) stamp {
	if _, _, names := inode(info); names > 1 && !info.IsDir() {
		return newStamp(info, born(path, info).UnixNano(), names)
	}
	return newStamp(info, born(path, info).UnixNano())
}

func (s stamp) settled() bool { return s != "" && !strings.HasSuffix(string(s), unsettled) }

// number returns the part that is the inode's number, or nothing if that is not known.
func (s stamp) number() stamp {
	number, _, _ := strings.Cut(string(s), ".")
	return stamp(strings.TrimLeft(number, "0"))
}

// changed returns when a file that is kept last changed.
func (s stamp) changed() (time.Time, bool) {
	facts := strings.Split(string(s), ".")
	if len(facts) < 4 {
		return time.Time{}, false
	}
	nanoseconds, err := strconv.ParseInt(facts[3], 32, 64)
	return time.Unix(0, nanoseconds), err == nil
}
