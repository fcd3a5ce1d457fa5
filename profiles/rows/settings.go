package rows

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/profiles/config"
	"github.com/deepseek/deepseek/profiles/home"
)

func settingsFile(b *builder, configure reader) error {
	path, err := b.homeFile(configure, home.SettingsName)
	if err != nil {
		return err
	}
	b.protect(path)
	if path == b.Home.Path(home.SettingsName) {
		b.protect(b.Home.Path(home.TakenName))
		b.protect(b.Home.Path(home.KeptName))
		b.readSettings = b.Home.Settings
	} else { // Harness leaves it alone.
		b.readSettings = func() (home.Settings, error) {
			only, err := config.ReadMapping(path)
			return home.Settings{Layers: []value{only}, Path: path}, err
		}
	}
	settings, err := b.readSettings()
	b.settings = settings.Layers
	for _, note := range settings.Notes {
		b.Warn(note)
	}
	return err
}

// setting returns what the settings say under some keys. It has no Node if they say nothing.
func (b *builder) setting(section, key string) value {
	for _, layer := range slices.Backward(b.settings) {
		if v := layer.Member(section).Member(key); v.Node != nil {
			return v
		}
	}
	return value{}
}

// saveSetting returns the file that it saved in. That is looked for anew, as Harness may have started since we did.
func (b *builder) saveSetting(setting any, keys ...string) (path string, err error) {
	var settings home.Settings
	if b.readSettings != nil {
		if settings, err = b.readSettings(); err != nil {
			return "", err
		}
	}
	return settings.Path, config.Save(settings.Path, "", setting, keys...)
}

// checkSections refuses a misspelt section, as it may have been meant to restrict
// the agent, and warns of a row's id. Any other may be Harness's.
func (b *builder) checkSections(settings value) error {
	if settings.Node == nil {
		return nil
	}
	var sections []string
	for _, kind := range kinds() {
		if kind.section != "" && !slices.Contains(sections, kind.section) {
			sections = append(sections, kind.section)
		}
	}
	for key := range settings.Members() {
		switch near := slices.IndexFunc(sections, func(section string) bool { return text.Resembles(key.Value, section) }); {
		case slices.Contains(sections, key.Value):
		case near >= 0:
			return key.Errorf("%q is not a section; write %q", key.Value, sections[near])
		case slices.ContainsFunc(b.Rows, func(r *Row) bool { return Meant(key.Value, r.ID) }):
			b.Warn(key.Errorf("%q is not a section, and has no effect; the sections are %s", key.Value,
				strings.Join(sections, ", ")).Error())
		}
	}
	return nil
}

// noteBrowserChoices says which choices made in Harness's browser app differ from ours, unless
// the user has made ours since. That app saves them in a patch of its own profile.
func (b *builder) noteBrowserChoices() {
	path := b.Home.Path(filepath.Join("profiles", "web", "cordis.patch.yml"))
	if b.readSettings == nil || slices.Contains(b.Files, path) {
		return
	}
	content, _ := text.ReadFile(path, config.MaxFileSize) // It is Harness's, and stops nothing here.
	patch, _ := config.Parse(path, content)
	if patch.Node == nil || patch.Kind != yaml.SequenceNode {
		return
	}
	var differing []string
	for _, entry := range patch.Items() {
		var id string
		_ = config.Decode(entry.Member("id"), &id)
		if row, chosen := b.Rows.Find(id), entry.Member("config"); row != nil && chosen.Node != nil {
			differing = append(differing, b.differences(row, chosen)...)
		}
	}
	if differing != nil {
		b.Warn("what was chosen in Harness's browser app is not followed here: " + strings.Join(differing, ", ") +
			" in " + path + ". Setting each in your own settings, either way, ends this note")
	}
}

// differences names the settings of a row that the browser has chosen otherwise.
func (b *builder) differences(row *Row, chosen value) (names []string) {
	kind, _ := KindOf(row.Name)
	if kind.section == "" || chosen.Kind != yaml.MappingNode {
		return nil
	}
	defaults := map[string]string{
		"apiKeyEnv": officialKeyEnv, "defaultPreset": "workspace-write", "reasoningEffort": "high", "timeoutMs": "60000",
	}
	for key, theirs := range chosen.Members() {
		ours := b.setting(kind.section, key.Value)
		if ours.Node != nil && modified(ours.File).After(modified(chosen.File)) {
			continue
		}
		if ours.Node == nil {
			ours = row.Config.Member(key.Value)
		}
		alike := ours.Node != nil && reflect.DeepEqual(plain(ours), plain(theirs))
		usual := ours.Node == nil && theirs.Kind == yaml.ScalarNode && theirs.Value == defaults[key.Value]
		filledIn := key.Value == "agents" || key.Value == "presets" // by Harness, whenever it saves the row
		if !alike && !usual && !filledIn {
			names = append(names, kind.section+"."+key.Value)
		}
	}
	return names
}

func plain(v value) (decoded any) {
	_ = v.Decode(&decoded) // What does not decode is like nothing.
	return decoded
}

func modified(path string) (at time.Time) {
	if info, err := os.Stat(path); err == nil {
		at = info.ModTime()
	}
	return at
}
