package view

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/tool"
)

// Draft presents a call that the model is still writing, from the arguments that are whole so far.
func (describe Describer) Draft(name, arguments string) tool.View {
	decoder := jsontext.NewDecoder(strings.NewReader(arguments))
	whole := "{"
	_, err := decoder.ReadToken()
	for err == nil {
		if _, err = decoder.ReadToken(); err == nil {
			err = decoder.SkipValue()
		}
		if err == nil {
			whole = arguments[:decoder.InputOffset()]
		}
	}
	return describe(name, whole+"}")
}
