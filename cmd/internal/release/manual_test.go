package main

import (
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

// Every relative link and anchor resolves, in a clone and in an archive alike.
func TestManualLinksResolve(t *testing.T) {
	manual, err := readManual(os.DirFS("../../.."))
	if err != nil {
		t.Fatal(err)
	}
	fenced := regexp.MustCompile("(?ms)^```.*?^```")
	heading := regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	link := regexp.MustCompile(`\]\(([^):]*)\)`) // One with a scheme has a colon.

	targets, pages := map[string]bool{}, map[string]string{}
	for _, f := range manual {
		targets[f.path], targets[path.Dir(f.path)] = true, true
		if path.Ext(f.path) != ".md" {
			continue
		}
		pages[f.path] = fenced.ReplaceAllString(string(f.content), "")
		for _, h := range heading.FindAllStringSubmatch(pages[f.path], -1) {
			targets[f.path+"#"+strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-")] = true
		}
	}
	for name, page := range pages {
		for _, l := range link.FindAllStringSubmatch(page, -1) {
			target := path.Join(path.Dir(name), l[1])
			if strings.HasPrefix(l[1], "#") {
				target = name + l[1]
			}
			if !targets[target] {
				t.Errorf("%s links to %s, which is not in the manual", name, l[1])
			}
		}
		if path.Dir(name) == "docs" && !strings.Contains(pages["README.md"], "]("+name+") |") {
			t.Errorf("the README's table lacks %s", name)
		}
	}
}
