package project

import (
	"path/filepath"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/feature/trust"
	"github.com/deepseek/deepseek/profiles/mcpconfig"
)

// Own is what a file of the user's own comes to. It belongs to no project, and needs no trust.
type Own struct {
	trust.File
	Entries     []mcpconfig.Listed // of the Grant's servers
	Content     string
	HooksSource string // JSON that holds its hooks, if it has any
}

// ReadOwn reads one of the user's files, which is in the format that a project's file with some name is.
func (r Reader) ReadOwn(path, like string) Own {
	f := &file{Own: Own{File: trust.File{Path: path}}, Reader: r, serversOff: map[string]string{}}
	content, err := text.ReadRegular(path, maxFileSize)
	for _, format := range formats() {
		if matches, _ := filepath.Match(filepath.Base(format.name), like); matches {
			f.parse(format, content, err)
		}
	}
	f.Content = content
	return f.Own
}

// ReadOwnServers is [Reader.ReadOwn] for a list of servers that has been cut out of its file.
func (r Reader) ReadOwnServers(path, content string) Own {
	f := &file{Own: Own{File: trust.File{Path: path}}, Reader: r}
	f.parse(format{read: (*file).readServers}, content, nil)
	return f.Own
}
