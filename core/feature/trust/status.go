package trust

import (
	"fmt"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core"
)

// PromptFiles makes the keeper a [core.PromptSource]. It names no command, as one may hold a credential.
func (k *keeper) PromptFiles() (files []core.PromptFile) {
	s := k.now.Load()
	for _, f := range s.Files {
		listed := core.PromptFile{Kind: core.ConfigFile, Path: f.Path}
		listed.Remarks = slices.Concat(counted(len(f.Rules), "deny or ask rule"), named("starts in", f.Mode))
		if f.NeedsTrust() {
			summary := strings.Join(f.Grant.summary(), ", ")
			if standing := k.standing(s, f); standing == Trusted {
				listed.Remarks = append(listed.Remarks, summary+" (trusted)")
			} else {
				why := fmt.Sprintf("%s: %s; see deepseek trust", summary, standing)
				files = append(files, core.PromptFile{
					Kind: core.ConfigFile, Path: f.Path, LeftOut: why, Faulty: standing != Declined,
				})
			}
		}
		if listed.Remarks != nil || !f.NeedsTrust() && f.LeftOut == nil {
			files = append(files, listed)
		}
		for _, omission := range f.LeftOut {
			files = append(files, core.PromptFile{
				Kind: core.ConfigFile, Path: f.Path, LeftOut: omission.String(), Faulty: omission.Grave,
			})
		}
	}
	return files
}

func (g Grant) summary() []string {
	var hooks int
	if g.Hooks != nil {
		hooks = g.Hooks.File.Count()
	}
	var servers []string
	for _, server := range g.Servers {
		servers = append(servers, server.Name)
	}
	return slices.Concat(counted(hooks, "hook"), counted(len(g.Rules), "allow rule"), counted(len(g.Hosts), "host"),
		named("servers", strings.Join(servers, ", ")))
}

func counted(n int, noun string) []string {
	switch n {
	case 0:
		return nil
	case 1:
		return []string{"1 " + noun}
	}
	return []string{fmt.Sprintf("%d %ss", n, noun)}
}

func named(label, name string) []string {
	if name == "" {
		return nil
	}
	return []string{label + " " + name}
}
