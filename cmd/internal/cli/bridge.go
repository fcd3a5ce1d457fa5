package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/deepseek/deepseek/acp"
	"github.com/deepseek/deepseek/acp/rpc"
	"github.com/deepseek/deepseek/acp/sdk"
	"github.com/deepseek/deepseek/core/base/preferences"
	"github.com/deepseek/deepseek/core/base/version"
	"github.com/deepseek/deepseek/profiles"
	"github.com/deepseek/deepseek/profiles/rows"
	"github.com/deepseek/deepseek/tui"
)

// bridgeCommand is the one way that a bridge starts and stops.
func (l *launcher) bridgeCommand(about func() string, serve func(context.Context, rows.Assembly, *rpc.Conn) error) *cobra.Command {
	cmd := &cobra.Command{
		Use: l.program + " [flags]", DisableFlagsInUseLine: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			built, err := l.profile.Assemble(l.profile.Dir)
			if err != nil {
				return err
			}
			return serve(cmd.Context(), built, rpc.NewConn(os.Stdin, os.Stdout, l.stop))
		},
	}
	cmd.SetHelpFunc(func(cmd *cobra.Command, _ []string) {
		fmt.Fprintf(cmd.OutOrStdout(), `%s

It reads JSON-RPC on standard input and writes it on standard output, a message
a line. When its input ends, or on a signal, it saves its sessions and exits.

%s`, about(), cmd.UsageString())
	})
	return cmd
}

func (l *launcher) sdkCommand() *cobra.Command {
	return l.bridgeCommand(func() string {
		about := fmt.Sprintf("Serve the profile %q to DeepSeek Harness's Python and TypeScript clients.", l.profileName)
		if l.profileName == profiles.SDKMinimal {
			about = "This profile is danger-full-access: the model's commands and edits run as you,\nwith no sandbox and no approvals. Use it in a container.\n\n" + about
		}
		return about
	}, func(ctx context.Context, built rows.Assembly, conn *rpc.Conn) error {
		return sdk.Serve(ctx, built.Engine, conn, sdk.Options{
			Dir: l.profile.Dir, Version: version.String(), MaxTokensAsSuccess: built.Bridge.MaxTokensAsSuccess, Warn: l.warn,
		})
	})
}

func (l *launcher) acpCommand() *cobra.Command {
	var login bool
	cmd := l.bridgeCommand(func() string {
		return fmt.Sprintf("Serve the profile %q to a client of the Agent Client Protocol.", l.profileName)
	}, func(ctx context.Context, built rows.Assembly, conn *rpc.Conn) error {
		if login {
			return tui.Run(ctx, built.Engine, tui.Options{SignIn: true, Preferences: preferences.Default(), Program: l.program})
		}
		return acp.Serve(ctx, built.Engine, conn, acp.Options{
			Version: version.String(), Live: built.Bridge.LiveText, Buffers: built.Bridge.Buffers, Warn: l.warn, Warned: l.configWarnings,
		})
	})
	cmd.Flags().BoolVar(&login, acp.LoginFlag, false, "ask for an API key at the terminal, store it, and exit")
	return cmd
}
