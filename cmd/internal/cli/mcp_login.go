package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/cli/browser"
	"github.com/spf13/cobra"

	"github.com/deepseek/deepseek/core/base/crash"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/feature/mcp"
	"github.com/deepseek/deepseek/core/feature/mcp/oauth"
)

// loginTime is how long a login waits for the user.
const loginTime = 10 * time.Minute

func (l *launcher) mcpLoginCommand() *cobra.Command {
	cmd := taking(oneMCPServer, &cobra.Command{
		Use: "login [flags] <name | url>", Short: "Log in to a server with OAuth", Args: oneServer,
		Long: `Log in to a server in your browser, and keep its tokens for that URL alone.
Over SSH, open the address that is printed, and paste the one that your browser ends at.`,
	})
	printOnly := cmd.Flags().Bool("no-browser", false, "only print the address to open")
	scopes := cmd.Flags().StringArray("scope", nil, "ask for this `scope` too (repeatable)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, cancel := context.WithTimeoutCause(cmd.Context(), loginTime, errors.New("nothing came back from the browser"))
		defer cancel()
		server, logins, err := l.findServer(ctx, args[0])
		if err != nil {
			return err
		}
		pasted := make(chan string)
		user := oauth.User{Pasted: pasted, Tell: func(said string) { fmt.Fprintln(os.Stderr, text.Printable(said)) }}
		for _, scope := range *scopes {
			user.Scopes = append(user.Scopes, strings.Fields(scope)...)
		}
		user.Visit = func(address string) {
			user.Tell("To log in to " + mcp.PublicURL(server.URL) + ", open this address:\n\n" + address + "\n\n" +
				"If your browser is on another machine, it will end at a page that does not load. Paste that address here.")
			go readLines(ctx, pasted)
			if !*printOnly && os.Getenv("SSH_CONNECTION") == "" {
				go openInBrowser(address)
			}
		}
		if err := server.Login(ctx, logins, user); err != nil {
			return fmt.Errorf("cannot log in to %q: %w", server.Name, err)
		}
		_, err = fmt.Printf("Logged in to %q.\n", server.Name)
		return err
	}
	return cmd
}

// readLines passes on what the user enters. It may outlive its command, as a read cannot be stopped.
func readLines(ctx context.Context, lines chan<- string) {
	defer crash.Guard()
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		select {
		case lines <- input.Text():
		case <-ctx.Done():
			return
		}
	}
}

// openInBrowser may outlive its command, as some openers wait for the browser to end.
func openInBrowser(address string) {
	defer crash.Guard()
	browser.Stdout, browser.Stderr = io.Discard, io.Discard
	_ = browser.OpenURL(address) // The address has been printed too.
}

func (l *launcher) mcpLogoutCommand() *cobra.Command {
	return taking(oneMCPServer, &cobra.Command{
		Use: "logout <name | url>", Short: "Forget a server's tokens", Args: oneServer, DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			server, logins, err := l.findServer(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			found, err := logins.Logout(cmd.Context(), server.URL)
			switch {
			case err != nil:
				return fmt.Errorf("cannot log out of %q: %w", server.Name, err)
			case found:
				_, err = fmt.Printf("Logged out of %q.\n", server.Name)
			case server.URL == "" && server.Command == "": // Its tokens may be there still.
				return fmt.Errorf("the url of %q is not known, as its entry is not in use; give the url instead", server.Name)
			default:
				_, err = fmt.Printf("There was no login to %q.\n", server.Name)
			}
			return err
		},
	})
}

// findServer returns the server that a session here would know by a name, or the one at a URL.
func (l *launcher) findServer(ctx context.Context, name string) (mcp.Server, *oauth.Store, error) {
	if err := l.load(nil); err != nil {
		return mcp.Server{}, nil, err
	}
	built, err := l.profile.Assemble(l.profile.Dir)
	if err != nil {
		return mcp.Server{}, nil, err
	}
	config, err := mcp.Survey(ctx, built.Engine, l.profile.Dir)
	if err == nil && config.Logins == nil {
		err = fmt.Errorf("the profile %q has no MCP servers", l.profileName)
	}
	if err != nil {
		return mcp.Server{}, nil, err
	}
	matches := slices.DeleteFunc(config.Servers, func(s mcp.Server) bool { return s.Name != name && s.URL != name })
	inUse := slices.IndexFunc(matches, func(s mcp.Server) bool { return s.LeftOut == "" })
	_, notURL := mcp.ParseURL(name)
	switch {
	case inUse < 0 && notURL == nil:
		return mcp.Server{Name: mcp.PublicURL(name), URL: name}, config.Logins, nil
	case len(matches) == 0:
		return mcp.Server{}, nil, fmt.Errorf("there is no server %q here; %s mcp list shows yours", name, l.program)
	}
	return matches[max(inUse, 0)], config.Logins, nil
}
