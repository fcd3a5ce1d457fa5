package jsexpr_test

import (
	"fmt"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
)

// A string literal means what it does in JSON, an error comes with no value, and brackets change none.
func FuzzLiteralsAndBrackets(f *testing.F) {
	f.Add("a\"\\\n\b\x01😀${1}")
	f.Add("process.env.NONE ?? !1 ? `${1 + 'a'}` : Number(process.env.N) === 42")
	f.Add("process.env.A ? `${JSON.parse('[1]')}` : Number(1) + 'a\\n'")
	f.Add("JSON.parse(process.env.A) + 'a'")
	f.Fuzz(func(t *testing.T, source string) {
		if len(source) > 500 || !utf8.ValidString(source) {
			t.Skip("it is too long to quote, or not text")
		}
		literal, _ := json.Marshal(source)
		if got, err := eval(string(literal)); err != nil || got != source {
			t.Errorf("%s = %q, %v", literal, got, err)
		}
		bare, bareErr := eval(source)
		if bareErr != nil && bare != nil {
			t.Errorf("%q gave both %v and %v", source, bare, bareErr)
		}
		bracketed, err := eval("(" + source + ")")
		if bareErr == nil && err == nil && fmt.Sprintf("%#v", bare) != fmt.Sprintf("%#v", bracketed) {
			t.Errorf("%s = %#v, but %#v in brackets", source, bare, bracketed)
		}
	})
}
