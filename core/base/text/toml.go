package text

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// DecodeTOML fills a value, and gives the line of any mistake.
func DecodeTOML(content string, into any) error {
	const mostBrackets = 10_000 // The parser recurses for each.
	if strings.Count(content, "[")+strings.Count(content, "{") > mostBrackets {
		return fmt.Errorf("it has more than the limit of %d brackets", mostBrackets)
	}
	err := toml.Unmarshal([]byte(content), into)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		return fmt.Errorf("line %d is not valid TOML (%s); correct it", line, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return err
}
