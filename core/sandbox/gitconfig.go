package sandbox

import (
	"regexp"
	"strings"

	"github.com/go-git/gcfg/v2"
)

// gitSettings are the values in one Git config file, by "section.key" in lower
// case. Subsections are not told apart.
type gitSettings map[string][]string

// readGitSettings returns what a file sets. A missing file sets nothing.
func (c *Config) readGitSettings(file string) gitSettings {
	content := smallFile(file)
	settings, err := parseGitSettings(content)
	if err != nil {
		// Git, unlike the library, allows a setting on its section's line, and any escape in a subsection's name.
		header := regexp.MustCompile(`(?m)^[ \t]*\[([\w.-]+)(?:[ \t]+"(?:[^"\\\n]|\\.)*")?\]`)
		settings, err = parseGitSettings(header.ReplaceAllString(content, "[$1]\n"))
	}
	if err != nil {
		c.notify(file + " is not valid Git config, so hooks that it names may not be protected; mend it and start again")
	}
	return settings
}

func parseGitSettings(content string) (gitSettings, error) {
	settings := gitSettings{}
	err := gcfg.ReadWithCallback(strings.NewReader(content), func(section, _, key, value string, bare bool) error {
		if bare {
			value = "true"
		}
		if name := strings.ToLower(section + "." + key); value != "" {
			settings[name] = append(settings[name], value)
		}
		return nil
	})
	return settings, err
}
