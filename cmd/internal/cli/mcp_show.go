package cli

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/feature/mcp"
	"github.com/deepseek/deepseek/profiles/mcpconfig"
)

// A shownServer is an entry of mcp.json without what may be secret.
type shownServer struct {
	Name string `json:"name"`
	mcpconfig.Entry
	Remarks []string `json:"remarks,omitzero"`
	Error   string   `json:"error,omitzero"`
}

func showServer(listed mcpconfig.Listed) shownServer {
	if listed.Err != nil {
		return shownServer{Name: listed.Name, Error: listed.Err.Error()}
	}
	e := listed.Entry
	e.Enabled = new(!e.Disabled())
	e.Args = publicArgs(e.Args)
	e.OAuth.ClientSecret = publicValue(e.OAuth.ClientSecret)
	if !strings.HasPrefix(e.URL, "${") {
		e.URL = mcp.PublicURL(e.URL)
	}
	if e.Pasted {
		e.Env = publicValues(e.Env)
		e.Headers = publicValues(e.Headers)
	}
	return shownServer{Name: listed.Name, Entry: e, Remarks: listed.Remarks}
}

// publicValue hides a value, unless it only refers to a variable.
func publicValue(value string) string {
	if regexp.MustCompile(`^(\w+ )?\$\{[\w:]+-?\}$|^$`).MatchString(value) {
		return value
	}
	return mcp.Hidden
}

func publicValues(values map[string]string) map[string]string {
	shown := map[string]string{}
	for name, value := range values {
		shown[name] = publicValue(value)
	}
	return shown
}

// publicArgs hides the values of options that are named like secrets, and the secrets of URLs.
func publicArgs(args []string) []string {
	option := regexp.MustCompile(`(?i)^([\w-]*(?:key|token|secret|password|authorization)[\w-]*)([=:]|$)`)
	shown := slices.Clone(args)
	for i := 0; i < len(args); i++ {
		switch match := option.FindStringSubmatch(args[i]); {
		case match != nil && match[2] != "":
			shown[i] = match[0] + mcp.Hidden
		case match != nil && strings.HasPrefix(args[i], "-") && i+1 < len(args):
			i++
			shown[i] = mcp.Hidden
		case strings.Contains(args[i], "://"):
			lead, _, _ := strings.Cut(args[i], "://")
			prefix := lead[:1+strings.LastIndex(lead, "=")]
			shown[i] = prefix + mcp.PublicURL(args[i][len(prefix):])
		}
	}
	return shown
}

// summary returns the server's name, its state, and what it runs or what is wrong.
func (s shownServer) summary() []string {
	if s.Error != "" {
		return []string{s.Name, "broken", s.Error}
	}
	state, words := "enabled", append([]string{s.Command + s.URL}, s.Args...)
	if s.Disabled() {
		state = "disabled"
	}
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n\"") {
			words[i] = strconv.Quote(word)
		}
	}
	return []string{s.Name, state, strings.Join(words, " ")}
}

func (s shownServer) details() [][]string {
	summary := s.summary()
	rows := [][]string{{"name", s.Name}, {"state", summary[1]}}
	add := func(label, value string, present bool) {
		if present {
			rows = append(rows, []string{label, value})
		}
	}
	add("error", s.Error, s.Error != "")
	add("command", summary[2], s.Command != "")
	add("url", s.URL, s.URL != "")
	add("cwd", s.Cwd, s.Cwd != "")
	sigil := "$" // before the name of a variable
	if s.Pasted {
		sigil = ""
	}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		add("env", name+"="+sigil+s.Env[name], true)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		add("header", name+": "+sigil+s.Headers[name], true)
	}
	add("call timeout", fmt.Sprint(s.TimeoutMs, " ms"), s.TimeoutMs != 0)
	add("startup timeout", fmt.Sprint(s.StartupTimeoutMs, " ms"), s.StartupTimeoutMs != 0)
	add("required", "yes", s.FailOnStartupError)
	if s.EnabledTools != nil {
		add("only tools", strings.Join(*s.EnabledTools, ", "), true)
	}
	add("not tools", strings.Join(s.DisabledTools, ", "), s.DisabledTools != nil)
	for _, remark := range s.Remarks {
		add("note", remark, true)
	}
	return rows
}

func mcpListCommand(program string) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List your own servers", Args: cobra.NoArgs}
	return mcpReport(cmd, func(f *mcpconfig.File, _ []string) (any, [][]string, error) {
		var servers []shownServer
		var rows [][]string
		for _, listed := range f.Servers {
			s := showServer(listed)
			servers, rows = append(servers, s), append(rows, s.summary())
		}
		if len(rows) == 0 {
			const none = "There are no MCP servers of your own; add one with: %s mcp add\n" +
				"A project's are shown by: %[1]s trust"
			rows = [][]string{{fmt.Sprintf(none, program)}}
		}
		return servers, rows, nil
	})
}

func mcpGetCommand() *cobra.Command {
	cmd := taking(oneMCPServer, &cobra.Command{Use: "get <name>", Short: "Show one server", Args: oneServer})
	return mcpReport(cmd, func(f *mcpconfig.File, args []string) (any, [][]string, error) {
		listed, err := f.Find(args[0])
		s := showServer(listed)
		return s, s.details(), err
	})
}

// mcpReport makes cmd print a report on mcp.json: its data as JSON, or its rows as a table.
func mcpReport(cmd *cobra.Command, report func(*mcpconfig.File, []string) (any, [][]string, error)) *cobra.Command {
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		f, err := openMCPFile()
		if err != nil {
			return err
		}
		data, rows, err := report(f, args)
		if err != nil {
			return err
		}
		if *asJSON {
			encoded, err := json.Marshal(data, json.Deterministic(true))
			if err == nil {
				_, err = fmt.Printf("%s\n", encoded)
			}
			return err
		}
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		for _, row := range rows {
			fmt.Fprintln(table, text.Printable(strings.Join(row, "\t")))
		}
		return table.Flush()
	}
	return cmd
}
