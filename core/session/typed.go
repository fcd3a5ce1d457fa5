package session

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/core/event"
)

// Only the part of a prompt that the user typed may invoke a command. The log has
// no place for which part that is, so a file beside it has a line for each such prompt.
const (
	typedName    = "deepseek-typed.jsonl"
	typedVersion = 1
)

type typedLine struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	Typed   string `json:"typed"`
}

func (l *Log) typedPath() string { return filepath.Join(filepath.Dir(l.Path), typedName) }

// KeepTyped stores what was typed of a prompt that the log has on disk.
func (l *Log) KeepTyped(prompt *event.Message) error {
	if l.Path == "" {
		return nil
	}
	file, err := os.OpenFile(l.typedPath(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	line := must(json.Marshal(typedLine{typedVersion, prompt.ID, prompt.Typed}, event.Lenient()))
	_, err = file.Write(append([]byte("\n"), line...)) // The newline ends any line that a crash tore.
	return errors.Join(err, file.Sync(), file.Close())
}

// RestoreTyped gives prompts from an earlier run what [Log.KeepTyped] stored of them.
func (l *Log) RestoreTyped(prompts []*event.Message) {
	if l.Path == "" || len(prompts) == 0 {
		return
	}
	stored, _ := os.ReadFile(l.typedPath()) // Most sessions have none.
	typed := map[string]string{}
	for raw := range bytes.Lines(stored) {
		var line typedLine
		if json.Unmarshal(raw, &line, event.Lenient()) == nil && line.Version == typedVersion {
			typed[line.ID] = line.Typed
		}
	}
	for _, prompt := range prompts {
		prompt.Typed = typed[prompt.ID]
	}
}
