// Package skill finds skills, lists them for the model, and loads one when the
// model or the user asks for it.
package skill

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/deepseek/deepseek/core/base/text"
)

// The YAML library takes quadratic time over a long mapping.
const maxFileSize, maxFrontMatter = 1 << 20, 16 << 10

type skill struct {
	Name        string         `yaml:"name"`
	Description string         `yaml:"description"`
	WhenToUse   string         `yaml:"whenToUse"`
	UserOnly    bool           `yaml:"disable-model-invocation"`
	Invocable   bool           `yaml:"user-invocable"`
	Others      map[string]any `yaml:",inline"`

	body string
	source
}

// A source is a skill's file, and the way to read it.
type source struct {
	path string
	read func(path string, limit int) (string, error)
}

var validName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`) })

func (s source) load() (skill, error) {
	content, err := s.read(s.path, maxFileSize)
	if err != nil {
		return skill{}, err
	}
	if err := text.Intact(content); err != nil {
		return skill{}, err
	}
	parts := frontMatter().FindStringSubmatch(content)
	if parts == nil {
		return skill{}, errors.New("it must begin with its name and description between two --- lines")
	}
	if len(parts[1]) > maxFrontMatter {
		return skill{}, fmt.Errorf("what stands between its --- lines is larger than the limit of %s; move it below them", text.Size(maxFrontMatter))
	}
	loaded := skill{Invocable: true, body: strings.TrimSpace(content[len(parts[0]):]), source: s}
	switch err := yaml.Unmarshal([]byte("\n"+parts[1]), &loaded); { // The newline keeps the line numbers true.
	case err != nil:
		return skill{}, fmt.Errorf("%s; quote any value that holds a colon", text.Brief(err.Error(), 200))
	case !validName().MatchString(loaded.Name):
		return skill{}, fmt.Errorf("its name is %q; use lower-case words joined by hyphens", loaded.Name)
	case strings.TrimSpace(loaded.Description) == "":
		return skill{}, errors.New("it needs a description")
	}
	for key := range loaded.Others {
		for _, restriction := range []string{"disable-model-invocation", "user-invocable"} {
			if text.Resembles(key, restriction) {
				return skill{}, fmt.Errorf("%q would restrict nothing; write %s", key, restriction)
			}
		}
	}
	return loaded, nil
}

var frontMatter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)`) })

// discover returns the skills in some folders, by name. An earlier folder wins.
func discover(folders []source, warn func(string)) []skill {
	var found []skill
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder.path) // Most do not exist.
		for _, entry := range entries {
			file := source{fileOf(folder.path, entry.Name()), folder.read}
			if file.path == "" {
				continue
			}
			switch s, err := file.load(); {
			case err == nil:
				s.body = "" // It is read afresh when it is used.
				found = append(found, s)
			case !errors.Is(err, fs.ErrNotExist):
				warn(fmt.Sprintf("the skill %s is left out: %v", file.path, err))
			}
		}
	}
	slices.SortStableFunc(found, func(a, b skill) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(found, func(a, b skill) bool { return a.Name == b.Name })
}

// fileOf returns the file of the skill that an entry in a folder stands for, or
// "". Case does not count, as it does not on macOS and Windows.
func fileOf(folder, name string) string {
	path := filepath.Join(folder, name)
	if strings.HasPrefix(name, "._") || strings.EqualFold(name, "README.md") { // The first is macOS's data about a file.
		return ""
	}
	if strings.EqualFold(filepath.Ext(name), ".md") {
		return path
	}
	entries, _ := os.ReadDir(path) // Any other file is no skill.
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), "SKILL.md") }); i >= 0 {
		return filepath.Join(path, entries[i].Name())
	}
	return ""
}

// content reads the skill afresh, as the model is given it.
func (s skill) content() (string, error) {
	now, err := s.load()
	if err != nil {
		return "", fmt.Errorf("cannot load the skill %s: %w", s.path, err)
	}
	return fmt.Sprintf("<skill_content name=%q>\n<skill_resources>\nIts relative paths start at %s\n</skill_resources>\n<skill_instructions>\n%s\n</skill_instructions>\n</skill_content>",
		s.Name, filepath.Dir(s.path), now.body), nil
}
