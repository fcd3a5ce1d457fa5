package patch

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestParse(t *testing.T) {
	const clean = `*** Begin Patch
*** Add File: new file.txt
+one
+
+*** three
*** Update File: a.py
*** Move to: b.py
@@ class A:
@@     def f():
 x
 
-y
+z
@@
-end
*** End of File
*** Delete File: gone
*** End Patch
`
	want := []File{
		{Action: Add, Path: "new file.txt", Content: "one\n\n*** three\n"},
		{Action: Update, Path: "a.py", MoveTo: "b.py", Hunks: []Hunk{
			{Anchors: []string{"class A:", "def f():"}, Old: "x\n\ny\n", New: "x\n\nz\n"},
			{Old: "end\n", AtEnd: true},
		}},
		{Action: Delete, Path: "gone"},
	}
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, input := range map[string]string{
		"clean":                  clean,
		"CRLF":                   replace("\n", "\r\n"),
		"in a here-document":     "apply_patch <<'EOF'\n" + clean + "EOF\n",
		"in a fence":             "```diff\n" + clean + "```",
		"no opening":             replace("*** Begin Patch\n", ""),
		"blank lines' prefixes":  replace("\n+\n", "\n\n", "\n \n", "\n\n"),
		"context without spaces": replace("\n x\n", "\nx\n"),
		"blank lines as layout":  replace("\n***", "\n\n***", "\n@@\n", "\n\n@@\n"),
		"a diff's ranges":        replace("@@ class", "@@ -1,3 +1,4 @@ class", "\n@@\n", "\n@@ -9 +9,0 @@\n"),
		"a diff's headers":       replace("@@ class", "--- a/a.py\n+++ b/a.py\n@@ class"),
		"an indented header":     replace("*** Add", "  *** Add"),
		"two envelopes":          replace("*** Delete", "*** End Patch\n*** Begin Patch\n*** Delete"),
		"other capitals":         replace("Update File", "update file", "End Patch", "End Patch ***"),
	} {
		got, err := Parse(input)
		if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(Hunk{})); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestParseNamesWhatIsWrong(t *testing.T) {
	for input, want := range map[string]string{
		"":                                                     "names no file",
		"--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b":                `line 1 of the patch, "--- a/f", is in no file's section`,
		"*** Update File: f\n-a\n+b\n":                         "cut short",
		"*** Add File: f\nplain\n*** End Patch":                `line 2 of the patch, "plain", must start with +`,
		"*** Rename File: f\n*** End Patch":                    "not a known header",
		"** Delete File: f\n*** Delete File: g":                "not a known header",
		"*** Update File: f\n@@ -2,0 +3 @@\n+a\n*** End Patch": "only line numbers",
		"*** Add File:\n+a\n*** End Patch":                     "lacks its path",
		"*** Add File: f\n*** Move to: g\n":                    `must follow "*** Update File"`,
		"*** Move to: g\n":                                     `must follow "*** Update File"`,
		"*** Delete File: f\n+a\n*** End Patch":                "takes no lines",
		"*** Add File: f\n*** End Patch\n+later":               "is in no file's section",
	} {
		if _, err := Parse(input); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", input, err, want)
		}
	}
}

// placed returns the line at which each hunk starts, or how the first one missed.
func placed(content, body string) string {
	files, err := Parse("*** Update File: f\n" + body + "\n*** End Patch")
	if err != nil {
		return err.Error()
	}
	places, misses := Place(content, files[0].Hunks)
	if misses != nil {
		return fmt.Sprintf("hunk %d: %d places%s", misses[0].Index+1, len(misses[0].Places), misses[0].Anchor)
	}
	var lines []int
	for _, place := range places {
		lines = append(lines, 1+strings.Count(content[:place.Start], "\n"))
	}
	return fmt.Sprint(lines)
}

func TestPlace(t *testing.T) {
	const content = `class A:
    def run(self):
        return 1
    def stop(self):
        return 1
class B:
    def run(self):
        return 1
`
	const change = "-        return 1\n+        return 2"
	for body, want := range map[string]string{
		change:                         "hunk 1: 3 places",
		"@@ def stop\n" + change:       "[5]",
		"@@ def run(self):\n" + change: "hunk 1: 2 places",
		"@@ class B:\n@@ def run(self):\n" + change:                 "[8]",
		"@@ class C:\n" + change:                                    "hunk 1: 0 placesclass C:",
		"@@ def stop(self):\n     def stop(self):":                  "[4]",
		change + "\n*** End of File":                                "[8]",
		" class B:\n+    x = 1\n@@\n" + change:                      "[6 8]",
		change + "\n@@\n" + change:                                  "hunk 1: 2 places",
		strings.Repeat("@@\n"+change+"\n", 3):                       "[3 5 8]",
		"-class B:\n+class C:\n@@\n-class A:":                       "[6 1]",
		"@@ class B:\n+    x = 1":                                   "[7]",
		"+last = 1":                                                 "[9]",
		" def stop(self):\n-    return 1\n+    pass":                "[4]",
		"@@ class A:\n" + change:                                    "hunk 1: 2 places",
		strings.Repeat("@@ class A:\n"+change+"\n", 2):              "[3 5]",
		"@@ class A:\n-    def stop(self):\n@@ class A:\n" + change: "[4 5]",
		"@@ def stop\n-    def run(self):\n+x":                      "[7]",
		"@@ class A:\n-class B:\n+x":                                "[6]",
		" class B:\n@@\n+    x = 1":                                 "[6]",
		"-class":                                                    "hunk 1: 0 places",
		"-run(self):":                                               "hunk 1: 0 places",
	} {
		if got := placed(content, body); got != want {
			t.Errorf("%q: got %s, want %s", body, got, want)
		}
	}
}

func TestAHunkStaysInTheBlockThatItNames(t *testing.T) {
	const content = "func a() {\n\tif x {\n\t\treturn nil\n\t}\n}\n\nfunc b() {\n\treturn nil\n}\n\nfunc c() {\n\tpanic(x)\n}\n"
	for body, want := range map[string]string{
		"@@ func a() {\n-\treturn nil\n+\treturn err":     "[3]",
		"@@ func b() {\n-\t\treturn nil\n+\t\treturn err": "[8]",
		"@@ func b() {\n-\tpanic(x)":                      "hunk 1: 0 places",
	} {
		if got := placed(content, body); got != want {
			t.Errorf("%q: got %s, want %s", body, got, want)
		}
	}
}

func TestContextWithoutItsSpace(t *testing.T) {
	files, _ := Parse("*** Update File: f\n    y = 2\n+    z = 3\n*** End Patch")
	if places, _ := Place("def b():\n    y = 2\n", files[0].Hunks); len(places) != 1 || places[0].New != "    y = 2\n    z = 3\n" {
		t.Errorf("got %+v", places)
	}
}

func FuzzPatch(f *testing.F) {
	f.Add("a\n  b\nc\n", "*** Update File: f\n@@ a\n b\n-c\n+d\n*** End of File\n@@\n+e\n*** End Patch")
	f.Fuzz(func(t *testing.T, content, input string) {
		content += "\n"
		files, _ := Parse(input)
		for _, file := range files {
			places, misses := Place(content, file.Hunks)
			for _, place := range places {
				if misses == nil && (place.Start > place.End || place.End > len(content)) {
					t.Fatalf("%+v is outside the file", place)
				}
			}
		}
	})
}
