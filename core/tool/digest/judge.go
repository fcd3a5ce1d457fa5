package digest

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"
	"strings"
	"sync"
)

// A rank is how much a line looks like a failure.
type rank int

const (
	passing rank = iota - 1 // a test that starts or passes, whatever its name says
	ordinary
	odd // unlike the many lines before it
	warning
	mention // of a failure, in passing
	failure
)

// pytestMark starts each line of one explanation.
const pytestMark = "E   "

// How test runners start a line.
var (
	passMarks = []string{
		"--- PASS", "--- SKIP", "=== RUN", "=== PAUSE", "=== CONT", "=== NAME", "PASS", "ok ", "ok\t", "# Subtest",
		"[ RUN ", "[       OK ]", "✓", "✔", "√",
	}
	failMarks = []string{pytestMark, "not ok ", "✕ ", "✖ ", "✗ ", "✘ ", "× ", "● ", "❌ "}
)

// phrases mention a failure wherever they stand, in any case. They are the
// system's, and the words of other languages, which may have no spaces.
var phrases = []string{
	"not found", "no such file", "timed out", "out of memory", "connection refused", "no rule to make",
	"错误", "錯誤", "失败", "失敗", "异常", "異常", "エラー", "오류", "실패",
	"шибк", "fehler", "erreur", "échec", "errore", "erro:",
}

// stems are four bytes of each word that [judge] knows.
var stems = []string{
	"erro", "err!", "fail", "fata", "pani", "exce", "aceb", "asse", "segm", "abor", "deni", "cann", "unde",
	"crit", "flic", "kill", "warn", "depr", ".go:",
}

func rankOfWord(word []byte) rank {
	var lower [len("segmentation")]byte
	if len(word) > len(lower) {
		return ordinary
	}
	for i, c := range word {
		lower[i] = c | caseBit
	}
	switch string(lower[:len(word)]) {
	case "panicked", "traceback", "segmentation":
		return failure
	case "error", "errors", "fail", "failed", "failure", "failures", "failing", "fatal", "panic", "exception",
		"assertion", "aborted", "denied", "cannot", "undefined", "critical", "conflict", "killed":
		return mention
	case "warn", "warning", "deprecated":
		return warning
	}
	return ordinary
}

// judge ranks a line by its whole words, so that the name of a test or a file counts for nothing.
func judge(line []byte) rank {
	line = bytes.TrimSpace(line)
	switch {
	case passes(line):
		return passing
	case startsWithAny(line, failMarks):
		return failure
	}
	highest := judgeGo(line)
	for start, end := range words(line) {
		r := judgeWord(line[:start], line[start:end], line[end:])
		if r == failure || r == warning && highest == ordinary { // A warning may well speak of errors.
			return r
		}
		highest = max(highest, r)
	}
	if highest == ordinary && hasPhrase(line) {
		return mention
	}
	return highest
}

func hasPhrase(line []byte) bool {
	lower := strings.ToLower(string(line))
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(lower, phrase) })
}

func passes(line []byte) bool {
	return startsWithAny(line, passMarks) || hasSuffix(line, "... ok") || bytes.Contains(line, []byte(" PASSED"))
}

func judgeWord(before, word, after []byte) rank {
	label := hasPrefix(after, ":") && !hasPrefix(after, "::") || hasPrefix(after, "[")
	r := rankOfWord(word)
	switch {
	case r == ordinary && (hasSuffix(word, "Error") || hasSuffix(word, "Exception")):
		thrown := label || hasPrefix(after, " [") || len(after) == 0 && hasSuffix(before, ": ")
		if thrown {
			return failure
		}
	case r == ordinary && hasSuffix(word, "Warning") && label:
		return warning
	case string(word) == "ERR" && hasPrefix(after, "!"):
		return failure
	case r != ordinary && countsNone(before, after):
		return ordinary
	case r == mention && (label || word[1] < 'a' || len(before) == 0 || string(before) == "npm "):
		return failure
	}
	return r
}

// countsNone spots "0 failed", "no errors", "Failures: 0" and `"error": null`.
func countsNone(before, after []byte) bool {
	before = bytes.TrimRight(before, " ")
	previous := before[bytes.LastIndexAny(before, " \t(")+1:]
	value := bytes.TrimLeft(after, `":= `)
	if end := bytes.IndexAny(value, " ,;})"); end >= 0 {
		value = value[:end]
	}
	switch string(value) {
	case "0", "null", "nil", "<nil>", "false", "[]":
		return true
	}
	return string(previous) == "0" || bytes.EqualFold(previous, []byte("no"))
}

// judgeGo ranks what Go's tools print, as they have no word for an error: "a.go:3:2: message"
// from the compiler, and "a_test.go:3: message" from a test, often far from its verdict.
func judgeGo(line []byte) rank {
	place, message, _ := bytes.Cut(line, []byte(" "))
	_, position, _ := bytes.Cut(place, []byte(".go:"))
	switch colons := bytes.Count(position, []byte(":")); {
	case colons == 0:
		return ordinary
	case colons > 1 || bytes.Contains(message, []byte("want")) || bytes.Contains(message, []byte("expected")):
		return failure
	}
	return mention
}

// words yields the bounds of each word. A path or a dotted name is one word.
func words(line []byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for i := 0; i < len(line); i++ {
			start := i
			for i < len(line) && (inWord(line[i]) || joins(line[i]) && i+1 < len(line) && inWord(line[i+1])) {
				i++
			}
			if i > start && !yield(start, i) {
				return
			}
		}
	}
}

const caseBit = 'a' - 'A'

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func inWord(c byte) bool  { return 'a' <= c|caseBit && c|caseBit <= 'z' || isDigit(c) || c == '_' }
func joins(c byte) bool   { return c == '.' || c == '/' || c == '-' || c == '\\' }

func hasPrefix(p []byte, s string) bool { return len(p) >= len(s) && string(p[:len(s)]) == s }
func hasSuffix(p []byte, s string) bool { return len(p) >= len(s) && string(p[len(p)-len(s):]) == s }

func startsWithAny(line []byte, marks []string) bool {
	return slices.ContainsFunc(marks, func(mark string) bool { return hasPrefix(line, mark) })
}

const clueBytes = 4

type clueTable [1 << 16]bool

func clueIndex(p []byte) uint16 {
	const caseBits, scatter = 0x20202020, 0x9e3779b1
	return uint16((binary.LittleEndian.Uint32(p) | caseBits) * scatter >> 16)
}

// Every line that [judge] puts above [ordinary] holds a clue: the first four bytes of a mark, stem or phrase.
var clueIndexes = sync.OnceValue(func() *clueTable {
	var table clueTable
	for _, clue := range slices.Concat(failMarks, stems, phrases) {
		table[clueIndex([]byte(clue+" "))] = true
		table[clueIndex([]byte(strings.ToUpper(clue)+" "))] = true
	}
	return &table
})

// findClue returns the first offset at which p may have a clue, or -1. It costs
// a nanosecond a byte, and spares most lines from being judged.
func findClue(p []byte) int {
	table := clueIndexes()
	for i := 0; i+clueBytes <= len(p); i++ {
		if table[clueIndex(p[i:i+clueBytes])] {
			return i
		}
	}
	return -1
}
