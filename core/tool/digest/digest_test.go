package digest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/deepseek/deepseek/core/session/spill"
)

func limits(t *testing.T) Limits {
	return Limits{Whole: WholeBytes, File: FileBytes, Store: spill.New(t.TempDir(), "session", false)}
}

// named repeats a format, which takes one word, each time another.
func named(format string, from, to int) string {
	var out strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&out, format, strings.Map(func(digit rune) rune { return digit - '0' + 'q' }, strconv.Itoa(i)))
	}
	return out.String()
}

func TestFailuresSurvive(t *testing.T) {
	cases := []struct{ name, noise, failure string }{
		{"go", "=== RUN   TestError%[1]s\n--- PASS: TestError%[1]s (0.00s)\n", "    cart_test.go:12: sum is 41\n--- FAIL: TestCart (0.00s)\n"},
		{"go subtests", "=== RUN   TestAll/%s\n    all_test.go:9: opened\n", "    cart_test.go:12: got 41, want 42\n"},
		{"go build", "go: downloading example.com/%s v1.0.0\n", "./a.go:3:2: declared and not used: x\n"},
		{"pytest", "t.py::test_error_%s PASSED\n", ">   assert a == b\nE   assert 1 == 2\nE     {'b': 2} != {'b': 3}\n"},
		{"traceback", "loaded %s\n", "  File \"a.py\", line 3, in f\n    d['k']\nKeyError: 'k'\n"},
		{"rustc", "warning: unused variable: %s\n --> a.rs:1:1\n\n", "error[E0308]: mismatched types\n --> b.rs:2:3\n  |\n2 | \"x\"\n"},
		{"maven", "[INFO] Tests run: 1, Failures: 0, Errors: 0 -- in %s\n", "[ERROR] A.java:[3,5] cannot find symbol\n[ERROR]   symbol: Cart\n"},
		{"jest", "  ✓ reports an error for %s\n", "  ● sums\n\n    Expected: 42\n    Received: 41\n"},
		{"counts of none", "suite %s: 7 passed, 0 failed, no errors\n", "suite cart: 6 passed, 1 failed\n"},
		{"like failures", "error: module %s is not on the list\n", "error: the disk has no space left\n"},
		{"a lesser one among them", "FAILED test_%s - timeout\n", "the database cannot be opened, as its lock is held\n"},
		{"like warnings", "warning: %s is unused\n", "warning: this build will expire tomorrow\n"},
		{"the system's words", "copied %[1]s to old%[1]s\n", "./run.sh: line 3: jq: command not found\n"},
		{"git", "Auto-merging %[1]s/old%[1]s\n", "CONFLICT (content): Merge conflict in a.go\n"},
		{"Chinese", "编译 %[1]s 为 old%[1]s\n", "错误：无法连接数据库\n"},
		{"Russian", "сборка %[1]s в old%[1]s\n", "ОШИБКА: нет места\n"},
		{"no known word", "paso %s terminado\n", "el disco está lleno\n"},
		{"one line", `{"id":"%s","error":null},`, `{"error":"quota exceeded"},`},
	}
	for _, c := range cases {
		whole := named(c.noise, 0, 4000) + c.failure + named(c.noise, 4000, 8000)
		got := limits(t).Shorten(whole)
		for line := range strings.Lines(c.failure) {
			if !strings.Contains(got, line) || len(got) > 8000 {
				t.Errorf("%s: %q is not in these %d bytes:\n%s", c.name, line, len(got), got)
			}
		}
	}
}

func TestALongPassingLineIsNoFailure(t *testing.T) {
	noise := named("ok 1 - case %s\n", 0, 4000)
	long := "    ok 2 - " + strings.Repeat("1.", 400) + " gives error: invalid\n"
	if got := limits(t).Shorten(noise + long + noise); strings.Contains(got, "invalid") {
		t.Errorf("it was shown:\n%s", got)
	}
}

func TestBinaryOutputIsShortened(t *testing.T) {
	noise := make([]byte, 30_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for whole, want := range map[string]bool{
		string(noise): true, named("\xd7\xdc/%s\x00", 0, 3000): false, named("a\x01%s\n", 0, 3000): false,
	} {
		if got := limits(t).Shorten(whole); Shortened(got) != want {
			t.Errorf("%.20q became %d bytes", whole, len(got))
		}
	}
}

func TestPassingLinesAreNoFailures(t *testing.T) {
	for _, line := range []string{
		"--- PASS: TestErrorHandling (0.00s)", "test fails::on_error ... ok", "12 passed, 0 failed", "Failures: 0, Errors: 0",
		"compiling src/error.c with -Werror", "added http-errors@2", "Running TestParseError",
		"ok 3 - throws TypeError: bad", `{"error": null}`,
	} {
		if got := judge([]byte(line)); got > ordinary {
			t.Errorf("%q has rank %d", line, got)
		}
	}
}

// Whatever the text and its writes, the file holds all of it, and each line shown is where the digest says.
func TestDigestAgreesWithItsFile(t *testing.T) {
	kinds := []string{"plain %d 界\n", "error: case %d\n", "\n%d\n", "warning: %d\n", strings.Repeat("界", 900) + " failed %d\n"}
	random := rand.New(rand.NewPCG(3, 3))
	for range 60 {
		l := limits(t)
		var raw [2]string
		texts := [2]*Text{l.Text(), l.Text()}
		for i := range raw {
			for range 1 + random.IntN(12) {
				raw[i] += numbered(kinds[random.IntN(len(kinds))], 1+random.IntN(30)) + numbered(kinds[0], random.IntN(900))
			}
			dribble(texts[i], raw[i], 1<<random.IntN(17), random)
		}
		got, whole := texts[0].CloseBefore("[stderr]", texts[1]), raw[0]+"[stderr]\n"+raw[1]
		if len(whole) <= l.Whole {
			if got != whole {
				t.Fatalf("%d bytes did not arrive whole", len(whole))
			}
			continue
		}
		body, path, _ := strings.Cut(strings.TrimSuffix(got, "]"), truncated)
		kept, _ := os.ReadFile(path)
		if string(kept) != whole || len(got) > 8500 || strings.ContainsRune(got, utf8.RuneError) || !strings.Contains(got, "[stderr]\n") {
			t.Fatalf("the file has %d of %d bytes, and the digest %d:\n%s", len(kept), len(whole), len(got), got)
		}
		checkLines(t, body, whole)
	}
}

func checkLines(t *testing.T, body, whole string) {
	t.Helper()
	marker := regexp.MustCompile(`^\[\.\.\. lines \d+-(\d+) omitted`)
	lines, at := strings.Split(whole, "\n"), 0
	for line := range strings.Lines(body) {
		if match := marker.FindStringSubmatch(line); match != nil {
			at, _ = strconv.Atoi(match[1])
		} else if !strings.Contains(line, "other lines look") {
			if strings.Contains(line, lineCut) && strings.HasPrefix(line, strconv.Itoa(at)+": ") {
				at-- // another part of the line above
			}
			bare := strings.ReplaceAll(strings.TrimPrefix(strings.TrimSuffix(line, "\n"), strconv.Itoa(at+1)+": "), lineCut, "")
			if bare != lines[at] && (!strings.Contains(line, lineCut) || !strings.Contains(lines[at], bare)) {
				t.Fatalf("line %d is %.80q, not %.80q:\n%s", at+1, lines[at], line, body)
			}
			at++
		}
	}
	if at != len(lines)-1 {
		t.Fatalf("the digest ends at line %d of %d", at, len(lines)-1)
	}
}

func TestDigestPastTheLimitOfItsFile(t *testing.T) {
	l := limits(t)
	l.File = 100_000
	text := l.Text()
	const lines = mostJudged / 16
	noise := numbered("error: retry %d\n", lines)
	dribble(text, "first\n"+noise+"panic: out of cheese\n"+noise+"last\n", 64<<10, rand.New(rand.NewPCG(4, 4)))
	got := text.Close()
	for _, want := range []string{"first\n", fmt.Sprint(lines+2, ": panic: out of cheese\n"), "last\n"} {
		if !strings.Contains(got, want) || !strings.HasSuffix(got, spill.Unavailable+"]") {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}

func BenchmarkTerminal(b *testing.B) {
	for name, raw := range map[string]string{
		"repeats":  strings.Repeat("0123456789abcdef\n", 4000),
		"plain":    numbered("compiled the unit numbered %d\n", 2000),
		"colours":  numbered("\x1b[32m ok \x1b[0m suite case %d\n", 2000),
		"frames":   numbered("\rFetching [####    ] %d/2000", 2000),
		"failures": numbered("error: the request %d was refused\n", 2000),
		"one line": numbered(`{"id":%d,"error":null},`, 2000),
	} {
		b.Run(name, func(b *testing.B) {
			terminal, p := NewTerminal(Limits{Whole: WholeBytes}.Text()), []byte(raw)
			b.SetBytes(int64(len(p)))
			for b.Loop() {
				_, _ = terminal.Write(p)
			}
		})
	}
}
