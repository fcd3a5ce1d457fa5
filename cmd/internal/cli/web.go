package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/deepseek/deepseek/acp/web"
	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/profiles/rows"
)

const webHelp = `Serve your sessions to a browser.

It prints a link, and opens it unless you are logged in by SSH. Whoever has the
link can run commands as you, until the program ends. Sessions go on working
with no tab open.`

// serverFlags say where the browser app is served.
type serverFlags struct {
	address web.Address
	noOpen  bool
}

func (l *launcher) webCommand() *cobra.Command {
	var session sessionFlags
	var server serverFlags
	cmd := &cobra.Command{
		Use: l.program + " [flags]", DisableFlagsInUseLine: true, Long: webHelp, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if session.worktree != nil {
				return errors.New("the browser app makes no worktree; make one in the chat, and choose its folder")
			}
			built, err := session.open(l.profile, false)
			if err != nil {
				return err
			}
			return l.serve(cmd.Context(), built.Engine, web.Options{Session: session.options}, server)
		},
	}
	flags, address := cmd.Flags(), &server.address
	flags.Uint16Var(&address.Port, "port", rows.BrowserPort, "the `port` to listen on; 0 picks a free one")
	flags.StringVar(&address.Host, "host", "127.0.0.1", "the one IP `address` to listen on")
	flags.StringArrayVar(&address.Trusted, "trusted-host", nil, "another `host` or host:port to answer to (repeatable)")
	flags.StringVar(&address.PublicURL, "public-url", "", "the `URL` to print, behind a proxy")
	flags.StringVar(&address.CertFile, "tls-cert", "", "serve HTTPS, with the certificate in this `file`")
	flags.StringVar(&address.KeyFile, "tls-key", "", "the `file` of that certificate's key")
	flags.BoolVar(&server.noOpen, "no-open", false, "only print the link")
	session.register(flags)
	flags.Lookup("worktree").Hidden = true
	return cmd
}

// serve runs the browser app until ctx ends.
func (l *launcher) serve(ctx context.Context, engine *core.Engine, opts web.Options, server serverFlags) error {
	// The link may be going to a file that commands could read, as it does under nohup.
	if info, err := os.Stdout.Stat(); err == nil && info.Mode().IsRegular() {
		if path, err := filepath.EvalSymlinks("/dev/stdout"); err == nil {
			engine.Sandbox.Hidden = append(engine.Sandbox.Hidden, path)
		}
	}
	app := web.New(ctx, engine, opts)
	if err := app.Listen(server.address); err != nil {
		return err
	}
	fmt.Printf("%s web: %s\n", l.program, app.Link())
	if !server.noOpen {
		if err := startBrowser(app); err != nil {
			l.warn(fmt.Sprintf("no browser was started (%v); open the link yourself", err))
		}
	}
	<-ctx.Done()
	return app.Close()
}

// startBrowser opens the app where the user sits, if that is this machine.
func startBrowser(app *web.App) error {
	isSet := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return os.Getenv(name) != "" })
	}
	// With no desktop, the browser would be one that takes over the terminal.
	noDesktop := runtime.GOOS == "linux" && !isSet("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
	if noDesktop || isSet("SSH_CONNECTION", "SSH_TTY") {
		return nil
	}
	page, err := app.Ticket()
	if err != nil {
		return err
	}
	go openInBrowser((&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(page), "/")}).String())
	return nil
}

// A chatPage is the browser app as the chat's /web.
type chatPage struct{ *web.App }

func (p chatPage) Open() (link string, err error) {
	if p.Link() != "" {
		return p.Link(), nil
	}
	if err := p.Listen(web.Address{}); err != nil {
		return "", err
	}
	return p.Link(), startBrowser(p.App)
}
