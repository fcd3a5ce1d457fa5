package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"path"
	"time"
)

type file struct {
	path    string
	mode    fs.FileMode
	content []byte
}

func textFile(path, content string) file { return file{path, 0o644, []byte(content)} }

// inFolder returns the files, moved into a folder.
func inFolder(folder string, files ...file) (moved []file) {
	for _, f := range files {
		f.path = path.Join(folder, f.path)
		moved = append(moved, f)
	}
	return moved
}

// An archive is one file of a release.
type archive struct {
	name  string // whose extension chooses the format
	files []file
}

// pack returns the archive's content, in which every file has the given date.
func (a archive) pack(date time.Time) ([]byte, error) {
	write := a.writeTar
	if extension := path.Ext(a.name); extension == ".zip" || extension == ".whl" {
		write = a.writeZip
	}
	var packed bytes.Buffer
	err := write(&packed, date)
	return packed.Bytes(), err
}

func (a archive) writeTar(w io.Writer, date time.Time) error {
	zipped := gzip.NewWriter(w)
	entries := tar.NewWriter(zipped)
	for _, f := range a.files {
		err := entries.WriteHeader(&tar.Header{Name: f.path, Mode: int64(f.mode), Size: int64(len(f.content)), ModTime: date})
		if err == nil {
			_, err = entries.Write(f.content)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(entries.Close(), zipped.Close())
}

// writeZip puts each file's sizes before its data, for the installers that read a wheel as it arrives.
func (a archive) writeZip(w io.Writer, date time.Time) error {
	const deflateVersion = 20 // of the format
	entries := zip.NewWriter(w)
	for _, f := range a.files {
		deflated := deflate(f.content)
		header := &zip.FileHeader{
			Name: f.path, Method: zip.Deflate, ReaderVersion: deflateVersion, CreatorVersion: deflateVersion,
			CRC32:              crc32.ChecksumIEEE(f.content),
			CompressedSize64:   uint64(len(deflated)),
			UncompressedSize64: uint64(len(f.content)),
		}
		header.SetMode(f.mode)
		header.SetModTime(date) //nolint:staticcheck // CreateRaw does not read Modified.
		entry, err := entries.CreateRaw(header)
		if err == nil {
			_, err = entry.Write(deflated)
		}
		if err != nil {
			return err
		}
	}
	return entries.Close()
}

func deflate(content []byte) []byte {
	var deflated bytes.Buffer
	w, _ := flate.NewWriter(&deflated, flate.DefaultCompression) // The level is valid, and a buffer never fails.
	_, _ = w.Write(content)
	_ = w.Close()
	return deflated.Bytes()
}
