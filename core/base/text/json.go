package text

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Locate rewords an error from decoding source as JSON for the person who
// wrote it, with a line number. Any other error, and nil, pass unchanged.
func Locate(source string, err error) error {
	line := func(offset int64) int { return 1 + strings.Count(source[:min(int(offset), len(source))], "\n") }
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("line %d is not valid JSON (%w); correct it", line(syntax.ByteOffset), syntax.Err)
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		problem := "has the wrong type"
		if errors.Is(err, json.ErrUnknownName) {
			problem = "is not a known key"
		}
		return fmt.Errorf("line %d: %q %s; correct it", line(semantic.ByteOffset), semantic.JSONPointer, problem)
	}
	return err
}
