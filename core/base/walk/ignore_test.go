package walk

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func judge(gitignore, name string) Verdict {
	rules := Rules{Repository: true}
	rules.Files[gitIgnore] = gitignore
	return new(Ignores).Enter("/p", rules).Judge(name, true)
}

func TestUnusualRules(t *testing.T) {
	for _, tt := range []struct {
		rule, name string
		want       Verdict
	}{
		{"Icon\r\r\n", "Icon", Unmentioned},
		{"Icon\r\r\n", "Icon\r", Ignored},
		{"build/ \r\n", "build", Ignored},
		{`a\ `, "a ", Ignored},
		{`a\  `, "a ", Ignored},
		{"{a,b}{c,d}", "bc", Ignored},
		{strings.Repeat("{a,a}", 60) + "b", strings.Repeat("a", 61), Unmentioned},
	} {
		if got := judge(tt.rule, tt.name); got != tt.want {
			t.Errorf("%q on %q gives %d, want %d", tt.rule, tt.name, got, tt.want)
		}
	}
}

// Whatever comes before it, the last rule that spells out a name decides.
func FuzzIgnores(f *testing.F) {
	f.Add("*.o\n!a/**\n[a-\n\\#x \n/b/", "a [*]")
	f.Fuzz(func(t *testing.T, earlier, name string) {
		if name == "" || strings.ContainsAny(name, "/\r\n\t") || !utf8.ValidString(name) {
			t.Skip("no rule can spell it")
		}
		var spelt strings.Builder
		for _, r := range name {
			if strings.ContainsRune(`\*?[]{}!# `, r) {
				spelt.WriteByte('\\')
			}
			spelt.WriteRune(r)
		}
		for prefix, want := range map[string]Verdict{"": Ignored, "/": Ignored, "**/": Ignored, "!": Excepted} {
			if rule := prefix + spelt.String(); judge(earlier+"\n"+rule+" \r\n", name) != want || judge(rule, name+"x") != Unmentioned {
				t.Errorf("%q does not decide on just %q", rule, name)
			}
		}
	})
}
