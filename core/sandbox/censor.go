package sandbox

import (
	"regexp"
	"strings"
	"sync"
)

// secretName matches the end of the name of a setting that holds a credential.
const secretName = `(?:(?:pass|pwd|token|secret)[\w.-]*|key|pat|login|credentials?|auth(?:ident|orization)?|` +
	`bundle_\w+__(?:com|org|net|io|dev))`

// secretPatterns find credentials in the formats of [buildSettings].
type secretPatterns struct {
	userinfo *regexp.Regexp // the name and password in a URL
	element  *regexp.Regexp // an XML element; Maven keeps a header's token in a value
	address  *regexp.Regexp // a host and path, whose words name no setting
	setting  *regexp.Regexp // the rest of a line, from a secret's name on
	harmless *regexp.Regexp // a value that is a switch, or only refers to a variable
	property *regexp.Regexp // the name of a property whose value needs no quotes
}

var secrets = sync.OnceValue(func() secretPatterns {
	return secretPatterns{
		userinfo: regexp.MustCompile(`://[^/\s]*@`),
		element:  regexp.MustCompile(`(?is)(<(?:[\w.-]*` + secretName + `|value)>)(<!\[CDATA\[.*?\]\]>|[^<]*)`),
		address:  regexp.MustCompile(`//[^\s:"']*|<add key=`),
		setting:  regexp.MustCompile(`(?i)` + secretName + `["']?\s*[=:"](.*)`),
		harmless: regexp.MustCompile(`(?i)^[\s"']*(?:true|false|\$\{[\w.]+\??\})?[\s"']*$`),
		property: regexp.MustCompile(`^(\s*[\w.-]+\s*=)\s*[^\s"'{\[]`),
	}
})

// censor returns a build tool's settings without their credentials. Settings
// that hold none come back as they are.
func censor(settings string) string {
	if settings == "" { // Most files do not exist, and need no patterns.
		return ""
	}
	find := secrets()
	settings = find.userinfo.ReplaceAllString(settings, "://")
	settings = find.element.ReplaceAllStringFunc(settings, func(element string) string {
		parts := find.element.FindStringSubmatch(element)
		if find.harmless.MatchString(parts[2]) {
			return element
		}
		return parts[1]
	})

	var kept strings.Builder
	var secret, previous string // the line that began a secret which may go on, and the last line
	for line := range strings.Lines(settings) {
		continues := strings.HasSuffix(previous, "\\\n") || indentation(line) > indentation(secret)
		previous = line
		if secret != "" && continues {
			continue
		}
		secret = ""
		setting := find.setting.FindStringSubmatch(find.address.ReplaceAllString(line, ""))
		if setting != nil {
			secret = line
		}
		if setting == nil || find.harmless.MatchString(setting[1]) {
			kept.WriteString(line)
		} else if name := find.property.FindStringSubmatch(line); name != nil {
			kept.WriteString(name[1] + "\n") // A Gradle build fails on a property that is missing.
		}
	}
	return kept.String()
}

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
