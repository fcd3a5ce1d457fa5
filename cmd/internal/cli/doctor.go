package cli

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/base/version"
	"github.com/deepseek/deepseek/core/feature/mcp"
	"github.com/deepseek/deepseek/core/sandbox"
	"github.com/deepseek/deepseek/core/sandbox/shell"
	"github.com/deepseek/deepseek/exec"
)

// The statuses of a finding. Only a failure makes the exit status 1.
const (
	statusOK      = "ok"
	statusWarn    = "warn"
	statusFail    = "fail"
	statusSkipped = "skip"
)

// A finding is the result of one of doctor's checks.
type finding struct {
	Check  string        `json:"check"`
	Status string        `json:"status"`
	Detail string        `json:"detail"`
	Fix    string        `json:"fix,omitzero"`
	Rung   sandbox.Rung  `json:"rung,omitzero"`
	Gaps   []sandbox.Gap `json:"gaps,omitempty"`
}

func passed(check, detail string) finding {
	return finding{Check: check, Status: statusOK, Detail: detail}
}

func failed(check string, err error, fix string) finding {
	return finding{Check: check, Status: statusFail, Detail: err.Error(), Fix: fix}
}

func (l *launcher) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "doctor", Short: "Check the set-up", Args: cobra.NoArgs,
		Long: `Try the key, endpoint, sandbox, tools, configuration and MCP servers, as a session
in this directory would use them, and say how to fix what is wrong. It spends no
tokens, prints no secret, and exits 1 if a check fails.`,
	}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		d := &doctor{launcher: l}
		findings := d.examine(cmd.Context())
		hide := secretHider(d.keys())
		for i, f := range findings {
			findings[i].Detail, findings[i].Fix = hide(f.Detail), hide(f.Fix)
		}
		healthy := !slices.ContainsFunc(findings, func(f finding) bool { return f.Status == statusFail })
		var err error
		if *asJSON {
			err = printFindingsAsJSON(os.Stdout, healthy, findings)
		} else {
			err = printFindings(os.Stdout, findings)
		}
		if err == nil && !healthy {
			return exec.ErrReported
		}
		return err
	}
	return cmd
}

func printFindingsAsJSON(w io.Writer, healthy bool, findings []finding) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.AllowInvalidUTF8(true)), struct {
		Version string    `json:"version"`
		OK      bool      `json:"ok"`
		Checks  []finding `json:"checks"`
	}{version.String(), healthy, findings})
}

func printFindings(w io.Writer, findings []finding) error {
	var report strings.Builder
	for _, f := range findings {
		lines := []string{f.Detail}
		var fixes []string
		for _, gap := range f.Gaps {
			if lines = append(lines, "- "+gap.What); !slices.Contains(fixes, gap.Fix) {
				fixes = append(fixes, gap.Fix)
			}
		}
		for _, fix := range append(fixes, f.Fix) {
			if fix != "" {
				lines = append(lines, "Fix: "+fix)
			}
		}
		lead := fmt.Sprintf("%-4s  %-8s  ", f.Status, f.Check)
		fmt.Fprintln(&report, lead+strings.ReplaceAll(text.Printable(strings.Join(lines, "\n")), "\n", "\n"+strings.Repeat(" ", len(lead))))
	}
	_, err := io.WriteString(w, report.String())
	return err
}

// secretHider returns a function that takes out of a message whatever a parser
// or a server may have quoted in it: the keys, the values of variables that are
// kept from commands, the credentials in URLs, and anything shaped like a key.
func secretHider(keys []string) func(string) string {
	public := shell.Environment(os.Environ(), nil)
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		kept := slices.ContainsFunc(public, func(other string) bool { return strings.HasPrefix(other, name+"=") })
		if !kept && !strings.HasPrefix(name, "DSH_") {
			keys = append(keys, strings.TrimSpace(value))
		}
	}
	userInfo, query := regexp.MustCompile(`://[^\s"]*@`), regexp.MustCompile(`(://[^\s"?]*\?)[^\s"]+`)
	keyLike := regexp.MustCompile(`\bsk-[\w-]{8,}`)
	return func(message string) string {
		message = text.Hide(message, mcp.Hidden, keys...)
		message = query.ReplaceAllString(userInfo.ReplaceAllString(message, "://"), "${1}"+mcp.Hidden)
		return keyLike.ReplaceAllString(message, mcp.Hidden)
	}
}
