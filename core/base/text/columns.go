package text

import (
	"strings"
	"text/tabwriter"
)

// Columns lines up labels and their values as plain text. No label may hold a tab.
func Columns(pairs [][2]string) string {
	var padded, lines strings.Builder
	table := tabwriter.NewWriter(&padded, 0, 0, 2, ' ', 0)
	for _, pair := range pairs {
		_, _ = table.Write([]byte(pair[0] + "\t" + pair[1] + "\n")) // A builder does not fail.
	}
	_ = table.Flush()
	for line := range strings.Lines(padded.String()) {
		lines.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return lines.String()
}
