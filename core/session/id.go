package session

import (
	"cmp"
	"errors"
	"fmt"
)

// CheckID returns an error unless a session can be stored under an id.
func CheckID(id string) error {
	const longest = 255 // bytes in a file's name
	switch {
	case id == "":
		return errors.New("a session's id cannot be empty")
	case len(id) > longest || len(escape(id)) > longest:
		return fmt.Errorf("the id is too long to name a folder; use up to %d ASCII letters, digits, dots, - or _", longest)
	}
	return nil
}

// Header reads no more of a session than its header. A nil Store has no sessions.
func (s *Store) Header(id string) (Header, error) {
	if s == nil || CheckID(id) != nil {
		return Header{}, ErrNotFound
	}
	path, err := s.find(id)
	if err != nil {
		return Header{}, err
	}
	return headerOf(path), nil // Opening it says what is wrong with one that has none.
}

// NewestFirst is the order in which sessions are listed.
func NewestFirst(a, b Header) int {
	return cmp.Or(cmp.Compare(b.CreatedAt, a.CreatedAt), cmp.Compare(a.ID, b.ID))
}
