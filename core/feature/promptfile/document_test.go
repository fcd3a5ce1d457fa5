package promptfile_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/feature/promptfile"
)

func TestFrontMatterAsPeopleWriteIt(t *testing.T) {
	for _, front := range []string{
		"description: 'Use when: asked'\ntools: Read, Bash(git log *)",
		"description: Use when: asked\ntools: [Read, Bash(git log *)]",
		"Description: Use when: asked\ntools:\n\t- Read\n\t- Bash(git log *)",
		"description: >\n  Use when:\n  asked\ntools:Read Bash(git log *)",
		"description：Use when: asked\ntools：Read，Bash(git log *)",
		"description: Use when: asked\nuser: a\nuser: b\ntools: \"Read\", \"Bash(git log *)\"",
		"  description: Use when: asked\n  tools: Read, Bash(git log *)",
		`{"description": "Use when: asked", "tools": ["Read", "Bash(git log *)"]}`,
	} {
		d, err := promptfile.Parse("\n--- \n" + front + "\n---\n\nBody\n---\n")
		if err != nil {
			t.Fatalf("%q: %v", front, err)
		}
		description, tools := d.Description(), d.List("tools")
		if description != "Use when: asked" || !slices.Equal(tools, []string{"Read", "Bash(git log *)"}) ||
			d.Body != "Body\n---" || d.Err() != nil {
			t.Errorf("%q gives %q, %q, %q, %v", front, description, tools, d.Body, d.Err())
		}
	}
}

func TestHintsKeepTheirBrackets(t *testing.T) {
	for _, hint := range []string{"[file]", "[a] [b]", "<id> [--all]", "[optional: why]", "add [id] | list"} {
		d, err := promptfile.Parse("---\nargument-hint: " + hint + "\n---")
		if err != nil || d.Text("argument-hint") != hint {
			t.Errorf("%q gives %q, %v", hint, d.Text("argument-hint"), err)
		}
	}
}

func TestALimitIsNeverLostInSilence(t *testing.T) {
	for content, want := range map[string]string{
		"---\nname: a\ntools: Read\nBody":                "has no end",
		"# Title\n---\nname: a\ntools: Read\n---":        "must come first",
		"---\ntools: Read\ntools: Bash\n---":             "twice",
		"---\nname: a\n tools: Read\n---":                "is indented",
		"---\ntool: Read\n---":                           "write tools",
		"---\ntools: {write: false}\n---":                "must be a list",
		"---\nhooks:\n  PreToolUse: [guard]\n---":        "may be a guard",
		"---\n" + strings.Repeat("a: b\n", 5000) + "---": "larger than",
	} {
		d, err := promptfile.Parse(content)
		if err == nil {
			d.Restricts("tools")
			d.List("tools")
			err = d.Err()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gives %v, want %q", content, err, want)
		}
	}
}

func TestMarkdownRulesAreNotFrontMatter(t *testing.T) {
	const content = "---\nJust some words.\n---\nAnd more."
	if d, err := promptfile.Parse(content); err != nil || d.Body != content {
		t.Errorf("got %+v, %v", d, err)
	}
}

func TestMentions(t *testing.T) {
	got := promptfile.Mentions("@a me@example.com (@b) `@c` 见：@d。\n````\n```\n@e\n````\n- @f\\ g ``x ` @h``")
	if want := []string{"a", "b)", "d", "f g"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
