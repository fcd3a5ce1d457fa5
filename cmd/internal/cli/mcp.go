package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deepseek/deepseek/profiles/home"
	"github.com/deepseek/deepseek/profiles/mcpconfig"
)

// mcpCommand manages mcp.json. It starts no server.
func (l *launcher) mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Manage MCP servers",
		Long:  "Manage the MCP servers in mcp.json.\nA change takes effect at the next start, and a login at once.",
		Args:  cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		taking(someFiles, mcpAddCommand(l.program)), mcpListCommand(l.program), mcpGetCommand(),
		l.mcpLoginCommand(), l.mcpLogoutCommand(),
		mcpChange("remove", "Forget a server", "Removed", (*mcpconfig.File).Remove),
		mcpChange("enable", "Turn a server on", "Enabled", enabling(true)),
		mcpChange("disable", "Turn a server off, and keep its entry", "Disabled", enabling(false)),
	)
	return cmd
}

func enabling(on bool) func(*mcpconfig.File, string) error {
	return func(f *mcpconfig.File, name string) error { return f.Enable(name, on) }
}

func openMCPFile() (*mcpconfig.File, error) {
	own, err := home.Find()
	if err != nil {
		return nil, err
	}
	f, err := mcpconfig.Open(own)
	return f, errors.Join(own.CheckDotenv(), err)
}

func oneServer(cmd *cobra.Command, args []string) error {
	return needs("the name of one server", cobra.ExactArgs(1))(cmd, args)
}

// mcpChange returns a command that changes the server named by its first argument.
func mcpChange(verb, short, done string, change func(f *mcpconfig.File, name string) error) *cobra.Command {
	return taking(oneMCPServer, &cobra.Command{
		Use: verb + " <name>", Short: short, Args: oneServer, DisableFlagsInUseLine: true,
		RunE: func(_ *cobra.Command, args []string) error {
			f, err := openMCPFile()
			if err == nil {
				err = change(f, args[0])
			}
			if err == nil {
				_, err = fmt.Printf("%s %q in %s.\n", done, args[0], f.Path)
			}
			return err
		},
	})
}

func mcpAddCommand(program string) *cobra.Command {
	var e mcpconfig.Entry
	var env, headers []string
	cmd := mcpChange("add", "Add a server", "Added", func(f *mcpconfig.File, name string) error { return f.Add(name, e) })
	cmd.Use = "add [flags] <name> (--url <url> | -- <command> [args...])"
	cmd.Example = fmt.Sprintf(`  %[1]s mcp add tracker --env TRACKER_TOKEN -- tracker-mcp --stdio
  %[1]s mcp add docs --url https://example.com/mcp --header Authorization=DOCS_AUTH`, program)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 || cmd.ArgsLenAtDash() == 0 {
			return errors.New("give the server a name")
		}
		return completeEntry(&e, args[1:], env, headers)
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return usageError(cmd.CommandPath(), fmt.Errorf("%w; if it is the server's own, put -- before its command", err))
	})
	flags := cmd.Flags()
	flags.StringVar(&e.URL, "url", "", "the `address` of a server that speaks streamable HTTP or SSE")
	flags.StringArrayVar(&headers, "header", nil, "send a header with a variable's value, as `Name=VARIABLE` (repeatable)")
	flags.StringVar(&e.OAuth.ClientID, "client-id", "", "the `id` of an OAuth client that you have registered with it")
	flags.StringVar(&e.OAuth.RedirectURL, "redirect-url", "", "the `address` that is registered for that client")
	flags.StringArrayVar(&env, "env", nil, "pass a variable to the command, as `NAME[=VARIABLE]` (repeatable)")
	flags.StringVar(&e.Cwd, "cwd", "", "the `directory` to run the command in, instead of the session's")
	flags.UintVar(&e.TimeoutMs, "timeout-ms", 0, "the limit on each call, in `milliseconds` (default 60000)")
	flags.UintVar(&e.StartupTimeoutMs, "startup-timeout-ms", 0,
		"how many `milliseconds` of its start the first request waits for (default 3000)")
	flags.BoolVar(&e.FailOnStartupError, "fail-on-startup-error", false, "fail rather than go on without it")
	return cmd
}

// completeEntry adds what flags cannot set directly. Paths become absolute, so
// that they mean the same in every project.
func completeEntry(e *mcpconfig.Entry, command, env, headers []string) (err error) {
	switch {
	case (e.URL == "") == (len(command) == 0):
		return errors.New("give either --url or, after --, a command")
	case e.URL != "" && (len(env) > 0 || e.Cwd != ""):
		return errors.New("--env and --cwd are for a command; with --url, use --header")
	case e.URL != "":
		e.Transport = mcpconfig.HTTP
		e.Headers, err = variables(headers, "--header takes Name=VARIABLE")
		return err
	case len(headers) > 0:
		return errors.New("--header is for --url; with a command, use --env")
	case e.OAuth.ClientID != "" || e.OAuth.RedirectURL != "":
		return errors.New("--client-id and --redirect-url are for --url")
	}
	e.Transport, e.Command, e.Args = mcpconfig.Stdio, command[0], command[1:]
	if e.Cwd != "" {
		e.Cwd, err = filepath.Abs(e.Cwd)
	}
	if err == nil && e.Command != "" && filepath.Base(e.Command) != e.Command && !filepath.IsAbs(e.Command) {
		e.Command, err = filepath.Abs(filepath.Join(e.Cwd, e.Command))
	}
	if err == nil {
		e.Env, err = variables(env, "--env takes NAME or NAME=VARIABLE")
	}
	return err
}

// variables parses pairs. Its error quotes none, as a mistaken one may hold a secret.
func variables(pairs []string, form string) (map[string]string, error) {
	parsed := map[string]string{}
	for _, pair := range pairs {
		name, variable, _ := strings.Cut(pair, "=")
		if name == "" || strings.ContainsAny(name, ": \t\r\n") {
			return nil, errors.New(form + ", with the name of an environment variable that holds the value")
		}
		parsed[name] = cmp.Or(variable, name)
	}
	return parsed, nil
}
