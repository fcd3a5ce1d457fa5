package match

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const refused, ambiguous = "(refused)", "(ambiguous)"

// applied returns content after a loose edit, or why there is none.
func applied(content, old, replacement string) string {
	switch places := New(content).Loosely(old, replacement); len(places) {
	case 0:
		return refused
	case 1:
		return content[:places[0].Start] + places[0].New + content[places[0].End:]
	}
	return ambiguous
}

func TestLoosely(t *testing.T) {
	const golang = "func f() {\n\tif a {\n\t\tb()\n\t}\n\treturn\n}\n"
	const python = "class A:\n    def f(self):\n        x = 1\n        y = 2\n"
	for name, tt := range map[string]struct{ content, old, new, want string }{
		"spaces for tabs": {
			golang, "    if a {\n        b()", "    if a {\n        for {\n            b()\n        }",
			"func f() {\n\tif a {\n\t\tfor {\n\t\t\tb()\n\t\t}\n\t}\n\treturn\n}\n",
		},
		"tabs for spaces": {
			python, "\t\tx = 1\n\t\ty = 2", "\t\tif x:\n\t\t\ty = 2",
			"class A:\n    def f(self):\n        if x:\n            y = 2\n",
		},
		"two spaces for four": {
			python, "    x = 1\n    y = 2", "    if x:\n      y = 2",
			"class A:\n    def f(self):\n        if x:\n            y = 2\n",
		},
		"too shallow": {
			python, "x = 1\ny = 2\n", "if x:\n    y = 2\n",
			"class A:\n    def f(self):\n        if x:\n            y = 2\n",
		},
		"too deep, and leaving the block": {
			python, "            y = 2", "            y = 2\n\n        def g(self): pass",
			python + "\n    def g(self): pass\n",
		},
		"first line without its indentation": {
			golang, "if a {\n        b()\n    }", "if a {\n        c()\n    } else {\n        b()\n    }",
			"func f() {\n\tif a {\n\t\tc()\n\t} else {\n\t\tb()\n\t}\n\treturn\n}\n",
		},
		"a stray space in old alone": {
			python, "         x = 1\n         y = 2", "        x = 3\n        y = 2",
			strings.Replace(python, "1", "3", 1),
		},
		"only the depth changes": {"a:\n    b\n    c\n", "b\nc", "    b\n    c", "a:\n        b\n        c\n"},
		"a block comment": {
			"\t/*\n\t * a\n\t */\n", "    /*\n     * a", "    /*\n     * a\n     * b",
			"\t/*\n\t * a\n\t * b\n\t */\n",
		},
		"trailing spaces stay":     {"a  \nb \nc\n", "a\nb\nc", "a\nb\nd", "a  \nb \nd\n"},
		"blank lines stay":         {"a\n\n  \nb\nc\n", "a\nb\nc", "a\nb\nd", "a\n\n  \nb\nd\n"},
		"a blank line too many":    {"a\nb\n", "a\n\nb\n", "a\n\nc\n", "a\nc\n"},
		"alignment stays":          {"a    = 1\nlong = 2\n", "a = 1\nlong = 2", "a = 5\nlong = 2", "a    = 5\nlong = 2\n"},
		"space round operators":    {"f(a+b)\n", "f(a + b)", "f(a + c)", "f(a+c)\n"},
		"words never join":         {"return(a)\n", "return (a)", "return b", "return b\n"},
		"a whole line goes":        {golang, "    return\n", "", "func f() {\n\tif a {\n\t\tb()\n\t}\n}\n"},
		"no final newline":         {"a\n\tb", "  b\n", "  c\n", "a\n\tc"},
		"curly quotes stay":        {"It’s “old” – see…\n", `It's "old" - see...`, `It's "new" - see...`, "It’s “new” – see…\n"},
		"quotes stay in pairs":     {"say “hi”\n", `say "hi"`, `x = "hi"`, "x = “hi”\n"},
		"a new pair is straight":   {"say “hi”\n", `say "hi"`, `say "a" + "hi"`, "say \"a\" + \"hi\"\n"},
		"part of a line":           {"One. It’s old. Two.\n", "It's old", "It's new", "One. It’s new. Two.\n"},
		"odd spaces":               {"a\u00a0b\u200b = 1\n", "a b = 1", "a b = 2", "a\u00a0b\u200b = 2\n"},
		"decomposed letters":       {"cafe\u0301 = 1\n", "café = 1", "café = 2", "cafe\u0301 = 2\n"},
		"full-width marks":         {"// 总价（元），含税\n", "总价(元),含税", "总价(元),未税", "// 总价（元），未税\n"},
		"numbers in old":           {golang, "2: \tif a {\n3: \t\tb()", "\tif z {\n\t\tb()", strings.Replace(golang, "if a", "if z", 1)},
		"numbers in both":          {"a\n\nb\n", "1: a\n2:\n3: b", "1: a\nx\n2:\n3: b", "a\nx\n\nb\n"},
		"numbers from cat -n":      {"a\n  b\n", "     1\ta\n     2\t  b", "a\n  c", "a\n  c\n"},
		"numbers from grep -n":     {python, "3:        x = 1", "        x = 7", strings.Replace(python, "1", "7", 1)},
		"numbers and spaces":       {golang, "3:         b()", "        c()", strings.Replace(golang, "b()", "c()", 1)},
		"numbers over a table":     {"1: a\n2: b\n", "1: 1: a\n2: 2: b", "1: a\n2: c", "1: a\n2: c\n"},
		"numbers choose a twin":    {"a\nb\na\n", "3: a", "c", "a\nb\nc\n"},
		"numbers skip a blank":     {"a\n\nb\n", "1: a\n3: b", "a\nc", "a\n\nc\n"},
		"a call inside a line":     {"x = f(a,b) + 1\n", "f(a, b)", "f(a, c)", "x = f(a,c) + 1\n"},
		"a new raw string":         {golang, "    return\n}", "    s := `\n    a\n`\n}", strings.Replace(golang, "return", "s := `\n    a\n`", 1)},
		"a new text at the margin": {python, "    x = 1\n    y = 2", "    x = '''\na\n'''\n    y = 2", strings.Replace(python, "1", "'''\na\n'''", 1)},
		"a new docstring":          {python, "x = 1\ny = 2", "'''\nDoc\n'''\nx = 1\ny = 2", strings.Replace(python, "x", "'''\n        Doc\n        '''\n        x", 1)},
		"doubled escapes":          {"a(\"x\")\nb\n", `a(\"x\")\nb`, `a(\"y\")\nb`, "a(\"y\")\nb\n"},

		"two depths":                {"\ta\n\tb\n\n\t\ta\n\t\tb\n", "   a\n   b", "   c", ambiguous},
		"a word has changed":        {golang, "    if a {\n        c()", "x", refused},
		"part of a word":            {"x = 10\n", "x=1", "x=2", refused},
		"words run together":        {"not able\n", "notable", "x", refused},
		"a line has grown":          {"\ta\n\tb // fixed\n", "  a\n  b", "  a\n  c", refused},
		"a line has come between":   {"\ta\n\tz\n\tb\n", "  a\n  b", "  c", refused},
		"commented out":             {"\t// a()\n", "    a()", "    b()", refused},
		"a line has left its block": {"if a:\n    b\nc\n", "if a:\n    b\n    c", "if a:\n    z\n    c", refused},
		"it has left two blocks":    {"if a:\n    if b:\n        c\nd\n", "        c\n    d", "        z\n    d", refused},
		"all indentation lost":      {python, "def f(self):\nx = 1", "def f(self):\nx = 2", refused},
		"spaces in a string":        {"\tsep = \",\"\n", `    sep = ", "`, `    sep = "; "`, refused},
		"left of the margin":        {"a\nb\n", "    a\n    b", "a\n    b\nc", refused},
		"moved, or a slip in old":   {python, "    x = 1\n    y = 2", "        x = 3\n        y = 2", refused},
		"numbers out of order":      {"a\nb\n", "2: a\n1: b", "c", refused},
		"an indented key":           {"x\n    \"Gone\",\n", "    2: \"Gone\",\n", "", refused},
		"part of a numbered line":   {"x = 100\n", "1: x = 10", "x = 20", refused},
		"part of a value":           {"wait = 30.5\n", "wait=30", "wait=60", refused},
		"a space parts two paths":   {"rm -r $D /tmp\n", "rm -r $D/tmp", "rm -r $D/cache", refused},
		"a space parts selectors":   {".a .b {\n", ".a.b {", ".a.c {", refused},
		"a number is the key":       {"2: a\n", "1: a", "1: b", refused},
		"only space":                {"a\n\nb\n", "7: \n", "x", refused},
		"another alphabet":          {"рау = 1\n", "pay = 1", "pay = 2", refused},
	} {
		if got := applied(tt.content, tt.old, tt.new); got != tt.want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, tt.want)
		}
	}
}

func TestDeepen(t *testing.T) {
	const content = "def f():\n    if x:\n        save(x)\n    return\n"
	with := func(lines string) string { return strings.Replace(content, "        save(x)\n", lines, 1) }
	for _, tt := range []struct{ old, new, want string }{
		{"    save(x)", "    check(x)\n    save(x)", with("        check(x)\n        save(x)\n")},
		{"    save(x)", "    if y:\n        save(x)", with("        if y:\n            save(x)\n")},
		{"    save(x)\n", "", with("")},
		{"save(x)\n", "", with("")},
		{"save(x)", "check(x)\nsave(x)", with("        check(x)\n        save(x)\n")},
		{"save(x)", "save(x)\nlog(x)", with("        save(x)\n        log(x)\n")},
		{"    save(x)", "        check(x)\n    save(x)\nelse:", refused},

		// These are right as they are written.
		{"    save(x)", "    keep(x)", with("        keep(x)\n")},
		{"    save(x)", "    save(x)\n        more()", with("        save(x)\n        more()\n")},
		{"save(x)", "save(x)\n\ndef g():", with("        save(x)\n\ndef g():\n")},
		{"save(x)\n    ", "", with("    ")},
	} {
		start := strings.Index(content, tt.old)
		got := refused
		if place, ok := New(content).Deepen(Place{Start: start, End: start + len(tt.old), New: tt.new}); ok {
			got = content[:place.Start] + place.New + content[place.End:]
		}
		if got != tt.want {
			t.Errorf("%q to %q:\n got %q\nwant %q", tt.old, tt.new, got, tt.want)
		}
	}
}

func TestSlipsAreNamed(t *testing.T) {
	for old, want := range map[string][]Slip{
		"    it’s a":    {Indentation},
		"\tit's a":      {LookAlikes},
		"\tit’s  a":     {Spacing},
		"9:     it's a": {Indentation, LookAlikes, LineNumbers},
	} {
		if places := New("\tit’s a\n").Loosely(old, "\tb"); len(places) != 1 || !slices.Equal(places[0].Slips, want) {
			t.Errorf("%q: got %+v, want %v", old, places, want)
		}
	}
}

func TestManySearchesFindWhatOneDoes(t *testing.T) {
	const content = "a\n\n\tb\nab\na\n\n\tb\n\tc"
	shared := New(content)
	for range 50 {
		for _, old := range []string{"a\n", "a\n\n\tb\n", "\n", "b\nab\n", "  b\n  c\n", "b\n", "z\n"} {
			both := func(text *Text) []Place { return append(text.ExactLines(old, "x\n"), text.LooseLines(old, "x\n")...) }
			if diff := cmp.Diff(both(New(content)), both(shared)); diff != "" {
				t.Fatalf("%q: %s", old, diff)
			}
		}
	}
}

func TestNearest(t *testing.T) {
	const content = "total := 0\nfor _, item := range items {\n\ttotal += item.Price\n}\nreturn total\n"
	start, end, ok := New(content).Nearest("for _, it := range items {\n\ttotal += it.Price")
	if got := content[start:end]; !ok || got != "for _, item := range items {\n\ttotal += item.Price\n" {
		t.Errorf("got %q", got)
	}
	if _, _, ok := New(content).Nearest("import fmt from elsewhere"); ok {
		t.Error("text with nothing in common was near")
	}
}

func FuzzLoosely(f *testing.F) {
	f.Add("\tif a {\n\t\tb(“x”)…\n\t}\n", "2:   if a {\n3:     b(\"x\")...", "if a {\n\n  c\n")
	f.Fuzz(func(t *testing.T, content, old, replacement string) {
		text := New(content)
		for _, place := range append(text.Loosely(old, replacement), text.LooseLines(old, replacement)...) {
			if place.Start < 0 || place.Start > place.End || place.End > len(content) {
				t.Fatalf("%+v is outside the text", place)
			}
			respelt := slices.Contains(place.Slips, LineNumbers) || slices.Contains(place.Slips, Escapes)
			if !respelt && fold(place.New).text != fold(replacement).text {
				t.Fatalf("%q was fitted as %q", replacement, place.New)
			}
		}
		text.Nearest(old)
		text.Mentions(old)
	})
}

func BenchmarkLoosely(b *testing.B) {
	content := strings.Repeat("\tif err := step(ctx, items[i]); err != nil {\n\t\treturn err\n\t}\n", 330_000) + "\tdone()\n"
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		if len(New(content).Loosely("    }\n    done()", "    }\n    finish()")) != 1 {
			b.Fatal("not found")
		}
	}
}
