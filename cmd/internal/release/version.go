package main

import (
	"regexp"
	"strings"
)

// A version is a release's, as pip and npm each write it.
type version struct{ python, npm string }

// versionOf translates a tag such as v1.2.3 or v1.2.3-rc.1. Anything else, such as the
// name of a commit, becomes a label on 0.0.0, so that every release is newer.
func versionOf(stamp string) version {
	const number = `(?:0|[1-9]\d*)`
	tag := regexp.MustCompile(`^v?(` + number + `(?:\.` + number + `){2})(?:-(alpha|beta|rc)\.?(` + number + `))?$`)
	parts := tag.FindStringSubmatch(stamp)
	if parts == nil {
		words := label(stamp)
		return version{"0.0.0+" + words, "0.0.0-" + words}
	}
	release, phase, count := parts[1], parts[2], parts[3]
	if phase == "" {
		return version{release, release}
	}
	short := map[string]string{"alpha": "a", "beta": "b", "rc": "rc"}[phase]
	return version{release + short + count, release + "-" + phase + "." + count}
}

// label joins the words of a text with dots, in the one form that both pip and npm leave as it is.
func label(text string) string {
	words := regexp.MustCompile(`[a-z0-9]+`).FindAllString(strings.ToLower(text), -1)
	paddedNumber := regexp.MustCompile(`^0+(\d+)$`)
	for i, word := range words {
		words[i] = paddedNumber.ReplaceAllString(word, "$1")
	}
	return strings.Join(words, ".")
}
