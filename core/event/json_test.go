package event

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Without a decoder, a replay would lack an event that was seen live.
func TestEveryLoggedTypeIsDecoded(t *testing.T) {
	declaration := regexp.MustCompile(`\) Type\(\) string +\{ return "(.+)" \}`)
	files, _ := filepath.Glob("*.go") // With none, nothing is counted.
	logged := 0
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range declaration.FindAllStringSubmatch(string(source), -1) {
			name := match[1]
			if strings.HasPrefix(name, "live/") || name == (AssistantChunk{}).Type() {
				continue
			}
			logged++
			if decoders()[name] == nil {
				t.Errorf("%s has no decoder", name)
			}
		}
	}
	if logged != len(decoders()) {
		t.Errorf("%d types are logged, and %d decoded", logged, len(decoders()))
	}
}

func TestAnOddRecordDoesNotSpoilALog(t *testing.T) {
	for raw, want := range map[string]Data{
		`{"decision": "deny", "exitCode": 2}`: HookResult{Decision: "deny", ExitCode: 2},
		`{"durationMs": 1.5}`:                 Opaque{"hook/result"},
	} {
		if got, err := Decode("hook/result", []byte(raw)); err != nil || got != want {
			t.Errorf("%s gives %#v, %v", raw, got, err)
		}
	}
}
