package dialect

import (
	"fmt"
	"io"
	"strings"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/sandbox/shell"
)

// Bash uses nothing newer than version 3.2, which macOS ships.
func Bash() Dialect {
	return Dialect{Name: "bash", Programs: []string{"bash"}, Version: `echo "Bash $BASH_VERSION"`, Once: bashOnce, Resident: bashResident, Order: bashOrder}
}

// bashOnce hands over a long command in pieces, since Linux limits each
// argument to 128 KiB.
func bashOnce(command string) ([]string, io.Reader) {
	const maxArgument = 100 << 10
	if len(command) <= maxArgument {
		return []string{"bash", "-c", "--", command}, nil
	}
	var pieces, references []string
	for command != "" {
		piece := text.Head(command, maxArgument)
		pieces, command = append(pieces, piece), command[len(piece):]
		references = append(references, fmt.Sprintf("${%d}", len(pieces)))
	}
	return append([]string{"bash", "-c", `eval "set --; ` + strings.Join(references, "") + `"`, "bash"}, pieces...), nil
}

// bashResident starts an interactive shell, since an error such as an unset
// variable would end any other. The channel is its input and then its standard
// error, so prompts, and traces of the orders, stay out of the terminal.
func bashResident(program string) (args []string, preamble string) {
	const start = `HISTFILE= exec -a bash "$0" --noprofile --norc --noediting +H -i <&3 3<&-`
	return []string{"bash", "-c", start, program}, "exec 2>&0; set +o history; unset HISTFILE MAILCHECK TMOUT " + shell.ChannelEnv + "\n"
}

// bashOrder relies on nothing that a command can change:
//
//   - While the command runs, the channel is held only among the descriptors that
//     Bash saves for a redirection. No child inherits those, and exec cannot
//     replace them. What exec does to the standard three ends with the call.
//   - Under "set -e" the && excuses the eval, but not what "builtin" runs in it.
//   - The reply is Bash's complaint at a file that cannot exist, which takes no
//     builtin or variable. The second reply counts only if eval, or the terminal, is lost.
func bashOrder(id, command string) string {
	const order = `\builtin eval -- %s </dev/null 2>&1 1>&2 && ((1))
\builtin eval "((1)) </dev/null/%[2]s$?. || ((1))" 2>&1 2>&0 >/dev/null || ((1))
((1)) 2>&0 </dev/null/%[2]slost. || ((1))
`
	return fmt.Sprintf(order, bashQuote(command), id)
}

// bashQuote returns s as one word of printable ASCII, which no locale or option reads otherwise.
func bashQuote(s string) []byte {
	quoted := append(make([]byte, 0, len(s)+len(s)/8), "$'"...)
	for _, c := range []byte(s) {
		if c < ' ' || c > '~' || c == '\'' || c == '\\' || c == '!' {
			quoted = append(quoted, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		} else {
			quoted = append(quoted, c)
		}
	}
	return append(quoted, '\'')
}
