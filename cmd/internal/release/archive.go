package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"time"
)

type file struct {
	path    string
	mode    fs.FileMode
	content []byte
}

// An archive holds its files in one folder, which is named as it is.
type archive struct {
	name  string
	date  time.Time
	files []file
}

// pack uses the format that a system opens with no further program.
func (a archive) pack(system string) (name string, content []byte, err error) {
	write, extension := a.writeTar, ".tar.gz"
	if system == "windows" {
		write, extension = a.writeZip, ".zip"
	}
	var packed bytes.Buffer
	err = write(&packed)
	return a.name + extension, packed.Bytes(), err
}

func (a archive) writeTar(w io.Writer) error {
	zipped := gzip.NewWriter(w)
	entries := tar.NewWriter(zipped)
	for _, f := range a.files {
		err := entries.WriteHeader(&tar.Header{Name: a.name + "/" + f.path, Mode: int64(f.mode), Size: int64(len(f.content)), ModTime: a.date})
		if err == nil {
			_, err = entries.Write(f.content)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(entries.Close(), zipped.Close())
}

func (a archive) writeZip(w io.Writer) error {
	entries := zip.NewWriter(w)
	for _, f := range a.files {
		header := &zip.FileHeader{Name: a.name + "/" + f.path, Method: zip.Deflate, Modified: a.date}
		header.SetMode(f.mode)
		entry, err := entries.CreateHeader(header)
		if err == nil {
			_, err = entry.Write(f.content)
		}
		if err != nil {
			return err
		}
	}
	return entries.Close()
}
