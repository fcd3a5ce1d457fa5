package home

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/profiles/config"
)

// Whenever Harness 0.2 starts and finds the settings, it renames them, over whatever it last renamed.
// So what it has taken is kept in a file of ours, and stays in force beneath any new settings.
const (
	SettingsName = "settings.yaml"
	TakenName    = SettingsName + ".imported"
	KeptName     = "settings.kept.yaml"

	sightingName    = ".settings-seen.json"
	sightingVersion = 1
)

// Settings are the user's, from each file that holds any.
type Settings struct {
	Layers []config.Value // each overrides those before it
	Path   string         // of the file to save a change in
	Notes  []string       // for the user
}

// A sighting is what the last start found. With it, the next can tell what Harness has taken since.
type sighting struct {
	Version int    `json:"version"`
	Home    string `json:"home"`
	// Settings is the text of that file, which Harness may take and then write over between two starts of ours.
	Settings  string `json:"settings"`
	TakenHash string `json:"importedHash"`
	TakenTime int64  `json:"importedTime"` // epoch seconds
}

// Settings reads the home's, having first kept any that Harness has taken. A home that cannot
// be written gives the same settings.
func (h *Home) Settings() (Settings, error) {
	// Harness moves the first file to the second, and we the second to the third. In this order none is missed.
	live, err := readSettings(h.Path(SettingsName))
	if err != nil {
		return Settings{}, err
	}
	now := sighting{Version: sightingVersion, Home: h.Dir, Settings: live.text}
	takenText, takenAt, err := h.sightTaken(&now)
	if err != nil {
		return Settings{}, err
	}
	last := h.lastSighting()
	kept, err := readSettings(h.Path(KeptName))
	if err != nil {
		return Settings{}, err
	}

	s, before := Settings{Path: live.File}, kept.text
	if now.showsTaking(last, takenText, live.exists) {
		if kept, err = s.keep(kept, last.Settings, h.Path(TakenName), takenText); err != nil {
			return Settings{}, err
		}
	} else {
		takenAt = time.Time{}
	}
	if live.exists {
		if kept = s.beneath(kept, live); kept.text != "" {
			s.note("besides %s, these hold from %s: %s; move them, or remove them there", SettingsName, kept.File, kept.keys())
		}
	} else if kept.text != "" {
		s.Path = kept.File
	}
	s.Layers = []config.Value{kept.Value, live.Value}

	if kept.text != before && storeKept(kept, takenAt) != nil {
		return s, nil //nolint:nilerr // The next start finds all as this one did.
	}
	if now != last {
		h.storeSighting(now)
	}
	return s, nil
}

func (s *Settings) note(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}

// keep adds to the kept settings those that we last saw, and then those that Harness has taken.
func (s *Settings) keep(kept settingsFile, seen, takenPath, takenText string) (settingsFile, error) {
	taken, err := parseSettings(takenPath, takenText)
	if err != nil {
		return kept, err
	}
	if earlier, err := parseSettings(kept.File, seen); err == nil && seen != "" {
		kept = earlier.with(s.beneath(kept, earlier))
	}
	rest := s.beneath(kept, taken)
	kept = taken.with(rest)
	switch {
	case rest.text != "":
		s.note("Harness has renamed %s; its settings still hold, and are now in %s, with these from before: %s",
			SettingsName, kept.File, rest.keys())
	case kept.text != "":
		s.note("Harness has renamed %s; its settings still hold, and are now in %s", SettingsName, kept.File)
	}
	return kept, nil
}

// sightTaken returns the text and time of the file that Harness last took, if there is one.
func (h *Home) sightTaken(now *sighting) (content string, modified time.Time, err error) {
	path := h.Path(TakenName)
	content, err = text.ReadFile(path, config.MaxFileSize)
	if config.Absent(err) {
		return "", modified, nil
	}
	if err != nil {
		return "", modified, fmt.Errorf("cannot read %s, which holds your settings: %w", path, err)
	}
	if info, err := os.Lstat(path); err == nil {
		modified = info.ModTime()
	}
	now.TakenHash, now.TakenTime = fmt.Sprintf("%x", sha256.Sum256([]byte(content))), modified.Unix()
	return content, modified, nil
}

// showsTaking reports whether Harness has taken a file since the last sighting.
func (now sighting) showsTaking(last sighting, taken string, live bool) bool {
	if now.TakenHash == "" {
		return false
	}
	sameTextAgain := now.TakenTime != last.TakenTime && now.Home == last.Home // A copy of a home has new times.
	return now.TakenHash != last.TakenHash || sameTextAgain || !live && taken != "" && taken == last.Settings
}

func (h *Home) lastSighting() sighting {
	last := sighting{Version: sightingVersion, Home: h.Dir}
	if content, err := os.ReadFile(h.Path(sightingName)); err == nil {
		_ = json.Unmarshal(content, &last) // Without it, what Harness took is only kept once more.
	}
	return last
}

func (h *Home) storeSighting(now sighting) {
	if now.Settings == "" && now.TakenHash == "" {
		_ = os.Remove(h.Path(sightingName))
		return
	}
	if content, err := json.Marshal(now); err == nil {
		_ = atomicfile.Save(h.Path(sightingName), content) // A home need not be writable.
	}
}

// storeKept gives the file the time, if any, at which the user last changed what it holds.
func storeKept(kept settingsFile, changed time.Time) error {
	if strings.TrimSpace(kept.text) == "" {
		return os.Remove(kept.File)
	}
	if err := atomicfile.Save(kept.File, []byte(kept.text)); err != nil {
		return err
	}
	_ = os.Chtimes(kept.File, time.Time{}, changed) // It only decides whether a note is shown.
	return nil
}
