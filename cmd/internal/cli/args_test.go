package cli

import (
	"slices"
	"strings"
	"testing"
)

func TestWordsThatBeginWithADash(t *testing.T) {
	l := &launcher{}
	for given, want := range map[string]string{
		"exec|- a|--json|b|-m|x|-|--|-c": "exec|--json|-m|x|--|- a|b|-|-c",
		"exec|fix|--- a/f\n+++ b/f":      "exec|fix|--|--- a/f\n+++ b/f",
		"exec|resume|id|-重命名":            "exec|resume|id|--|-重命名",
		"exec|-5":                        "exec|--|-5",
		"exec|-Werror fails":             "exec|--|-Werror fails",
		"exec|-i cannot log in":          "exec|--|-i cannot log in",
		"exec|--json is wrong":           "exec|--|--json is wrong",
		"-V is wrong|doctor":             "--|-V is wrong|doctor",

		"exec|-omy file|--cd=my dir|-m|- x|-": "",
		"exec|--frobnicate|-z|--no=such":      "",
	} {
		line := sortArgs(strings.Split(given, "|"), l.flags(), l.execCommand().PersistentFlags(), l.chatCommand().Flags())
		line.shieldTask()
		if want == "" {
			want = given
		}
		if !slices.Equal(line.rest, strings.Split(want, "|")) {
			t.Errorf("%q became %q, want %q", given, line.rest, want)
		}
	}
}
