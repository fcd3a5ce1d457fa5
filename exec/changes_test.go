package exec

import (
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/event"
)

func TestChangesAddUp(t *testing.T) {
	for kinds, want := range map[string]string{
		"add update": "add", "add delete": "", "add delete add": "add", "update update": "update",
		"update delete": "delete", "delete add": "update", "delete add delete": "delete",
	} {
		set := changeSet{}
		for kind := range strings.FieldsSeq(kinds) {
			finished := event.ToolFinished{Meta: event.Meta{Changes: []event.Change{{Path: "f", Kind: kind}}}}
			set.add(event.Event{Data: event.Child{Event: event.Event{Data: finished}}})
		}
		if set["f"] != want {
			t.Errorf("%s came to %q, want %q", kinds, set["f"], want)
		}
	}
}
