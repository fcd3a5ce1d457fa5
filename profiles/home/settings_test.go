package home

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/deepseek/deepseek/profiles/config"
)

// inForce lists each setting as key=value, and each item of a list so.
func inForce(t *testing.T, h *Home) (settings, notes string) {
	t.Helper()
	s, err := h.Settings()
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	var walk func(key string, v config.Value)
	walk = func(key string, v config.Value) {
		switch {
		case v.Node == nil:
		case v.Kind == yaml.MappingNode:
			for name, member := range v.Members() {
				walk(name.Value, member)
			}
		case v.Kind == yaml.SequenceNode:
			for _, item := range v.Items() {
				walk(key, item)
			}
		default:
			found = append(found, key+"="+v.Value)
		}
	}
	for _, layer := range s.Layers {
		walk("", layer)
	}
	slices.Sort(found)
	return strings.Join(found, " "), strings.Join(s.Notes, "\n")
}

// The steps of a story, besides the text of a new settings.yaml.
const (
	harness = "Harness starts"
	we      = "we start"
	deleted = "settings.yaml is deleted"
	edited  = "the kept file is edited"
)

func live(t *testing.T, h *Home, steps ...string) {
	t.Helper()
	for i, step := range steps {
		var err error
		switch path := h.Path(SettingsName); step {
		case harness:
			err = os.Rename(path, h.Path(TakenName))
		case we:
			_, err = h.Settings()
		case deleted:
			err = os.Remove(path)
		case edited:
			err = os.WriteFile(h.Path(KeptName), []byte("terminal: {vim: edited}"), 0o600)
		default:
			if err = os.WriteFile(path, []byte(step), 0o600); err == nil {
				err = os.Chtimes(path, time.Time{}, time.Unix(int64(1e9+10*i), 0))
			}
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestNoStartOfHarnessLosesASetting(t *testing.T) {
	const (
		mine  = "# Mine.\npermission: {deny: [a], allow: [b], network: true}\nllm-deepseek: {baseURL: u, apiKeyEnv: k}\n"
		all   = "allow=b apiKeyEnv=k baseURL=u deny=a network=true"
		vim   = "terminal: {vim: true}"
		again = "permission: {deny: [c]}"
	)
	for name, tt := range map[string]struct {
		story []string
		want  string
		note  string
	}{
		"before we ever start":       {[]string{mine, harness}, all, "are now in"},
		"said once":                  {[]string{mine, we, harness, we}, all, ""},
		"a new file adds":            {[]string{mine, harness, vim}, all + " vim=true", "these hold from"},
		"and is taken too":           {[]string{mine, harness, we, vim, harness}, all + " vim=true", "from before: permission.deny"},
		"twice between our starts":   {[]string{mine, we, harness, vim, harness}, all + " vim=true", "from before"},
		"a rewrite withdraws grants": {[]string{mine, harness, we, again}, "apiKeyEnv=k baseURL=u deny=a deny=c", "permission.allow, permission.network no longer"},
		"for good":                   {[]string{mine, harness, again, we, harness}, "apiKeyEnv=k baseURL=u deny=a deny=c", "from before"},
		"as does an empty file":      {[]string{mine, harness, "{}"}, "apiKeyEnv=k baseURL=u deny=a", "no longer holds"},
		"full access is a grant":     {[]string{"permission: {defaultPreset: danger-full-access}", harness, again}, "deny=c", "defaultPreset"},
		"read-only is not":           {[]string{"permission: {defaultPreset: read-only}", harness, again}, "defaultPreset=read-only deny=c", "hold"},
		"no key to a new server":     {[]string{"llm-deepseek: {baseURL: u, apiKeyEnv: k, maxTokens: 1}", harness, "llm-deepseek: {baseURL: v}"}, "baseURL=v maxTokens=1", "hold"},
		"generated again":            {[]string{mine, harness, we, mine}, all, ""},
		"and again taken":            {[]string{mine, harness, we, mine, we, harness}, all, "are now in"},
		"then it is the whole":       {[]string{mine, harness, mine, we, vim}, "vim=true", ""},
		"the kept file is the truth": {[]string{mine, harness, we, edited}, "vim=edited", ""},
		"until the same is taken":    {[]string{mine, harness, we, edited, mine, harness}, all + " vim=edited", "from before"},
		"deleting is no taking":      {[]string{vim, harness, we, vim + "\n" + mine, we, deleted}, "", ""},
		"no Harness":                 {[]string{mine, we, vim}, "vim=true", ""},
	} {
		h := &Home{Dir: t.TempDir()}
		live(t, h, tt.story...)
		got, notes := inForce(t, h)
		if got != tt.want || !strings.Contains(notes, tt.note) || tt.note == "" && notes != "" {
			t.Errorf("%s:\ngot  %s\nwant %s\nnotes: %s", name, got, tt.want, notes)
		}
		if next, _ := inForce(t, h); next != got {
			t.Errorf("%s: the next start has %s", name, next)
		}
	}
}

func TestKeptSettingsAreTheUsersOwnText(t *testing.T) {
	const mine = "# Mine.\r\nterminal:\r\n    vim: true # yes\r\n"
	h := &Home{Dir: t.TempDir()}
	live(t, h, mine, harness)
	s, err := h.Settings()
	if err != nil {
		t.Fatal(err)
	}
	kept, _ := os.ReadFile(s.Path)
	taken, _ := os.ReadFile(h.Path(TakenName))
	got := []string{s.Layers[0].Member("terminal").Member("vim").Position(), strings.ReplaceAll(string(kept), "\r", ""), string(taken)}
	if diff := cmp.Diff([]string{h.Path(KeptName) + ":3", strings.ReplaceAll(mine, "\r", ""), mine}, got); diff != "" {
		t.Error(diff)
	}

	live(t, h, edited)
	copied := &Home{Dir: filepath.Join(t.TempDir(), "copy")}
	if err := os.CopyFS(copied.Dir, os.DirFS(h.Dir)); err != nil {
		t.Fatal(err)
	}
	if got, _ := inForce(t, copied); got != "vim=edited" {
		t.Errorf("a copy of the home has %s", got)
	}
}

func TestNothingIsLeftOfSettingsThatAreDeleted(t *testing.T) {
	h := &Home{Dir: t.TempDir()}
	live(t, h, we, "terminal: {vim: true}", we, deleted, we)
	if left, _ := os.ReadDir(h.Dir); len(left) > 0 {
		t.Errorf("the home holds %v", left)
	}
}

func TestBrokenSettingsThatHarnessTookAreNotIgnored(t *testing.T) {
	h := &Home{Dir: t.TempDir()}
	live(t, h, "permission: {deny: [", harness)
	if _, err := h.Settings(); err == nil || !strings.HasPrefix(err.Error(), h.Path(TakenName)+":1: not valid YAML") {
		t.Errorf("got %v", err)
	}
}
