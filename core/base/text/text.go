// Package text turns bytes from outside into strings that are safe to cut,
// send and show.
package text

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"
)

// Cause strips the operation and path from a file error, for a message that
// names the file itself.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}

// Valid replaces each run of broken characters with U+FFFD.
func Valid(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

// Head returns at most the first n bytes of s, ending between characters.
func Head(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for back := 1; back < utf8.UTFMax && n > 0 && !utf8.RuneStart(s[n]); back++ {
		n--
	}
	return s[:n]
}

// Characters returns the first n of them in s, and whether there were more.
func Characters(s string, n int) (start string, cut bool) {
	for at := range s {
		if n--; n < 0 {
			return s[:at], true
		}
	}
	return s, false
}

// Tail returns at most the last n bytes of s, starting between characters.
func Tail(s string, n int) string {
	if len(s) <= n {
		return s
	}
	s = s[len(s)-n:]
	for skipped := 1; skipped < utf8.UTFMax && s != "" && !utf8.RuneStart(s[0]); skipped++ {
		s = s[1:]
	}
	return s
}

// Hide puts a mark in place of each secret in s.
func Hide(s, mark string, secrets ...string) string {
	const shortest = 8 // Less is a placeholder, and would match by chance.
	for _, secret := range secrets {
		if len(secret) >= shortest {
			s = strings.ReplaceAll(s, secret, mark)
		}
	}
	return s
}

// Brief returns s as one line of about n bytes at most.
func Brief(s string, n int) string {
	start := strings.TrimSpace(s)
	head := Head(start, n)
	line := strings.Join(strings.Fields(head), " ")
	if len(head) < len(start) {
		line += "…"
	}
	return line
}

// Size formats a number of bytes for people.
func Size(bytes int) string {
	switch {
	case bytes >= 1<<20:
		return fmt.Sprintf("%.4g MiB", float64(bytes*10>>20)/10)
	case bytes >= 1<<10:
		return fmt.Sprintf("%d KiB", bytes>>10)
	}
	return Count(bytes, "byte", "bytes")
}

// Count formats n with the noun that agrees with it.
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Fenced returns s as a Markdown code block, in a fence that s cannot close.
func Fenced(s string) string {
	longest := 2
	for run := range strings.FieldsFuncSeq(s, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "\n" + strings.TrimSuffix(s, "\n") + "\n" + fence
}
