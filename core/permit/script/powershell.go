package script

import (
	"regexp"
	"strings"
	"sync"
)

// PowerShell reads a script in that dialect, for which there is no parser. It is always [Script.Opaque].
func PowerShell(source string) *Script {
	s := &Script{Opaque: true}
	if len(source) > maxBytes {
		s.unknown()
	} else {
		s.skim(source)
	}
	return s
}

var skimming = sync.OnceValue(func() (patterns struct{ computed, assignment, variable *regexp.Regexp }) {
	// The call operator, before anything but a name.
	patterns.computed = regexp.MustCompile(`(?:^|[^&])&\s*["']?[$(]|(?:^|[\s;|{(])\.\s+["']?[$(]`)
	patterns.assignment = regexp.MustCompile(`^\s*\$[\w:]+\s*[+-]?=`)
	patterns.variable = regexp.MustCompile(`\$[\w:]*|\B@\w*`)
	return patterns
})

// skim takes for a command whatever stands between two characters that could separate commands, quoted or not.
// So it finds too many rather than too few.
func (s *Script) skim(source string) {
	s.Sources = append(s.Sources, source)
	patterns := skimming()
	if patterns.computed.MatchString(source) {
		s.unknown()
	}
	source = strings.NewReplacer("`\r\n", " ", "`\n", " ", "`", "", `"`, "", "'", "", `\`, "/").Replace(source)
	for piece := range strings.FieldsFuncSeq(source, func(r rune) bool { return strings.ContainsRune(";|&(){}\r\n", r) }) {
		piece = patterns.assignment.ReplaceAllString(piece, "")
		c := Command{Words: strings.Fields(patterns.variable.ReplaceAllString(piece, Unknown))}
		if len(c.Words) > 1 && listed(". return", c.Words[0]) {
			c.Words = c.Words[1:]
		}
		if len(c.Words) == 0 || isUnknown(c.Program()) { // Without the call operator, a variable is only a value.
			continue
		}
		s.Commands = append(s.Commands, c)
		const starters = "invoke-expression iex start-process saps start invoke-command icm set-alias new-alias wsl"
		if Starter(c.Program()) || listed(starters, c.Program()) {
			s.unknown()
		}
		s.operands(Alias(c.Program()), c.Words[1:])
	}
}

// Alias returns one name for all those that PowerShell has for a common command, which is given in lower case.
func Alias(program string) string {
	for _, names := range []string{
		"rm remove-item del erase rd ri rmdir", "mv move-item move mi", "cp copy-item copy cpi",
		"cat get-content gc type", "ls get-childitem dir gci", "cd set-location sl chdir", "kill stop-process spps",
		"curl invoke-webrequest iwr wget", "irm invoke-restmethod", "iex invoke-expression",
	} {
		if listed(names, program) {
			first, _, _ := strings.Cut(names, " ")
			return first
		}
	}
	return program
}
