package composer

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/tui/clipboard"
	"github.com/deepseek/deepseek/tui/locale"
)

// clipped is the path of a file that holds the clipboard's image.
type clipped string

// droppedImages returns the files that content names, if it names images and nothing else.
func droppedImages(content string) (paths []string) {
	const maxBytes = 16 << 10
	if len(content) > maxBytes {
		return nil
	}
	if path, ok := imagePath(strings.TrimSpace(content)); ok {
		return []string{path}
	}
	for _, word := range words(content) {
		path, ok := imagePath(word)
		if !ok {
			return nil
		}
		paths = append(paths, path)
	}
	return paths
}

// imagePath takes only a full path, as a drop gives: a bare name is more likely meant as text.
func imagePath(path string) (string, bool) {
	if named, ok := fspath.FromURL(path); ok {
		path = named
	}
	home, _ := os.UserHomeDir() // Without one, ~ is left as it is.
	path = fspath.ExpandHome(path, home)
	if !filepath.IsAbs(path) || !slices.Contains([]string{".png", ".jpg", ".jpeg", ".webp", ".gif"}, strings.ToLower(filepath.Ext(path))) {
		return "", false
	}
	info, err := os.Stat(path)
	return path, err == nil && info.Mode().IsRegular()
}

// words splits s at spaces that are neither quoted nor escaped.
func words(s string) (all []string) {
	var word []rune
	var quote rune
	escaped := false
	for _, r := range s + " " {
		switch {
		case escaped:
			word, escaped = append(word, r), false
		case r == '\\' && quote != '\'' && runtime.GOOS != "windows":
			escaped = true
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote != 0 || r != ' ' && r != '\n':
			word = append(word, r)
		case len(word) > 0:
			all, word = append(all, string(word)), nil
		}
	}
	if len(word) > 0 {
		all = append(all, string(word))
	}
	return all
}

func readClipboard() tea.Msg {
	image := clipboard.Image()
	if image == nil {
		return Notice(locale.Say("No image on the clipboard (reading it takes wl-paste, xclip or osascript); drop a file here instead"))
	}
	path, err := writeTemp("clipboard-*.png", image)
	if err != nil {
		return Notice(locale.Say("The clipboard's image could not be saved: %v", err))
	}
	return clipped(path)
}
