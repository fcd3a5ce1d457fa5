package project

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/feature/trust"
	"github.com/deepseek/deepseek/profiles/mcpconfig"
)

// readServers reads a file of MCP servers.
func (f *file) readServers(content string) error {
	servers, err := mcpconfig.Parse(content)
	for _, entry := range servers {
		f.addServer(entry)
	}
	return err
}

func (f *file) addServer(entry mcpconfig.Listed) {
	what := "the server " + entry.Name
	variables, _ := entry.Variables()
	key := slices.IndexFunc(variables, f.IsKey)
	switch {
	case entry.Disabled():
		f.omit(what, "it is turned off")
		return
	case f.serversOff[entry.Name] != "":
		f.omit(what, fspath.Relative(f.dir, f.serversOff[entry.Name])+" turns it off")
		return
	case entry.Err != nil:
		f.refuse(what, entry.Err.Error())
		return
	case key >= 0:
		f.refuse(what, variables[key]+" is your API key, which no project is given; use deepseek mcp add instead")
		return
	}

	server := entry.Resolve(f.dir, f.Home.LookupEnv)
	server.Source = f.Path
	f.Entries = append(f.Entries, entry)
	f.Grant.Servers = append(f.Grant.Servers, server)
	f.Grant.Lines = append(f.Grant.Lines, DescribeServer(entry)...)
	if server.Command == "" {
		return
	}
	texts := slices.Concat([]string{server.Command}, server.Args)
	for _, name := range slices.Sorted(maps.Keys(server.Env)) {
		texts = append(texts, server.Env[name])
	}
	f.Grant.Programs = append(f.Grant.Programs, trust.Program{Dir: server.Dir, Texts: texts})
}

// DescribeServer says exactly what an entry starts or connects to, and what that is given. It reads no variable.
func DescribeServer(entry mcpconfig.Listed) []string {
	action := "connects to " + entry.URL
	if entry.Command != "" {
		action = "runs " + quoted(slices.Concat([]string{entry.Command}, entry.Args))
	}
	lines := []string{"server " + entry.Name + ": " + action}
	add := func(label string, words ...string) {
		if words = slices.DeleteFunc(words, func(word string) bool { return word == "" }); len(words) > 0 {
			lines = append(lines, "  "+label+" "+quoted(words))
		}
	}
	add("in", entry.Cwd)
	add("with the environment", pairs(entry.Env, "=")...)
	add("with the headers", pairs(entry.Headers, ": ")...)
	if entry.EnabledTools != nil {
		add("offering only the tools", fmt.Sprint(*entry.EnabledTools))
	}
	add("without the tools", entry.DisabledTools...)
	oauth := entry.OAuth
	add("signing in with", append([]string{oauth.ClientID, oauth.ClientSecret, oauth.RedirectURL}, oauth.Scopes...)...)
	variables, _ := entry.Variables()
	add("and is given your variables", variables...)
	return lines
}

func pairs(mapping map[string]string, between string) (joined []string) {
	for _, name := range slices.Sorted(maps.Keys(mapping)) {
		joined = append(joined, name+between+mapping[name])
	}
	return joined
}

// quoted joins words, and quotes those that could be misread.
func quoted(words []string) string {
	shown := slices.Clone(words)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, ` "`) {
			shown[i] = fmt.Sprintf("%q", word)
		}
	}
	return strings.Join(shown, " ")
}
