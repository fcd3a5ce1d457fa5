package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAProfileNameAsTheFirstWord(t *testing.T) {
	home := t.TempDir()
	t.Setenv("DSH_HOME", home)
	for _, name := range []string{"review", "doctor"} {
		dir := filepath.Join(home, "profiles", name)
		if err := os.MkdirAll(dir, 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, "package.json"), []byte("{}"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	// Each outcome is the profile, a colon and the words that are left; a warning adds "!".
	for given, want := range map[string]struct{ atTerminal, inScript string }{
		"dsh|sdk":                         {"sdk:", "sdk:"},
		"deepseek|--patch|p|acp":          {"acp:", "acp:"},
		"dsh|headless|--json|fix it":      {"headless:fix it", "headless:fix it"},
		"dsh|headless|修复测试":               {"headless:修复测试", "headless:修复测试"},
		"dsh|headless|-":                  {"headless:-", "headless:-"},
		"dsh|headless|chrome|crashes":     {"headless:chrome|crashes!", "headless:chrome|crashes"},
		"dsh|review|the diff":             {"review:the diff", "review:the diff"},
		"dsh|sdk|is|broken":               {":sdk|is|broken", "sdk:is|broken"},
		"dsh|web|page|is|blank":           {":web|page|is|blank", "web:page|is|blank"},
		"dsh|web|--port|3000":             {"web:3000", "web:3000"},
		"deepseek|headless|chrome|hangs":  {":headless|chrome|hangs", "headless:chrome|hangs"},
		"deepseek|review|the diff":        {":review|the diff", "review:the diff"},
		"dsh|headless chrome hangs":       {":headless chrome hangs", ":headless chrome hangs"},
		"dsh|--|headless":                 {":", ":"},
		"dsh|-c|headless|too":             {":headless|too", ":headless|too"},
		"dsh|doctor":                      {":doctor", ":doctor"},
		"dsh|--profile|tui|headless|mode": {"tui:headless|mode", "tui:headless|mode"},
	} {
		for couldChat, want := range map[bool]string{true: want.atTerminal, false: want.inScript} {
			args := strings.Split(given, "|")
			l := &launcher{program: args[0]}
			own := l.flags()
			line := sortArgs(args[1:], own, l.execCommand().PersistentFlags(), l.chatCommand().Flags())
			if err := own.Parse(line.own); err != nil {
				t.Fatal(err)
			}
			warning := l.takeProfile(&line, couldChat)
			var words []string
			for _, at := range line.words {
				words = append(words, line.rest[at])
			}
			got := l.profileName + ":" + strings.Join(words, "|")
			if warning != "" {
				got += "!"
			}
			if got != want {
				t.Errorf("%q, where the chat could open (%t), gave %q; want %q", given, couldChat, got, want)
			}
		}
	}
}
