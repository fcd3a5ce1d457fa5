package usercommand

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/deepseek/deepseek/core/base/text"
)

var (
	// placeholder also matches $$, and sums of money such as $1.50, so that they are passed over.
	placeholder = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\$\$|\\?\$(?:ARGUMENTS\[\d+\]|\d+(?:[.,]\d+)?|[A-Za-z_]\w*|\{\w+\})`)
	})
	word = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`([A-Z][A-Z0-9_]*=)?(?:"([^"]*)"|'([^']*)'|“([^”]*)”|([^\s\p{Zs}]+))`)
	})
	// singleQuoted matches a placeholder that is all of a quotation, in which a shell would not expand it.
	singleQuoted = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'(\$ARGUMENTS(?:\[\d+\])?|\$\d)'`) })
)

// arguments are what was typed after a command, as its placeholders see it.
type arguments struct {
	words []string
	named map[string]string
	// first is the number of the first word. Claude Code counts from $0, and once
	// counted from $1 as Codex does. So a file counts from 1 unless it has a $0.
	first int
}

// newArguments splits what was typed. The names are those that the file gives its arguments, in order.
func newArguments(typed, body string, names []string) arguments {
	args := arguments{named: map[string]string{}, first: 1}
	if slices.Contains(placeholder().FindAllString(body, -1), "$0") {
		args.first = 0
	}
	for _, match := range word().FindAllStringSubmatch(typed, -1) {
		value := strings.Join(match[2:], "")
		args.words = append(args.words, match[1]+value)
		if name, isNamed := strings.CutSuffix(match[1], "="); isNamed {
			args.named[name] = value
		}
	}
	for i, name := range names {
		args.named[name] = ""
		if i < len(args.words) {
			args.named[name] = args.words[i]
		}
	}
	args.named["ARGUMENTS"] = typed
	return args
}

// meaning returns the index of the word that a placeholder stands for, or else -1 and its name.
func (a arguments) meaning(placeholder string) (index int, name string) {
	name = strings.Trim(placeholder, `\${}`)
	if digits, isIndexed := strings.CutPrefix(name, "ARGUMENTS["); isIndexed {
		index, _ = strconv.Atoi(strings.TrimSuffix(digits, "]")) // Too large a number names no word.
		return index, ""
	}
	if number, err := strconv.Atoi(name); err == nil {
		return number - a.first, ""
	}
	return -1, name
}

// fill replaces the placeholders in prose. One that nothing was given for stays as it is.
func (a arguments) fill(prose string) string {
	return placeholder().ReplaceAllStringFunc(prose, func(written string) string {
		index, name := a.meaning(written)
		value, isNamed := a.named[name]
		unescaped, isEscaped := strings.CutPrefix(written, `\`)
		switch {
		case isEscaped && (isNamed || '0' <= unescaped[1] && unescaped[1] <= '9' || index >= 0):
			return unescaped
		case isNamed:
			return value
		case 0 <= index && index < len(a.words):
			return a.words[index]
		}
		return written
	})
}

// bind returns a script that has its arguments as variables. No argument is
// put into the script's own text, so the shell never takes one for code.
func (a arguments) bind(shell, script string) (string, error) {
	variables := map[string]string{}
	usesWords := strings.Contains(script, "$@") || strings.Contains(script, "$*")
	bound := singleQuoted().ReplaceAllString(script, `"$1"`)
	bound = placeholder().ReplaceAllStringFunc(bound, func(written string) string {
		index, _ := a.meaning(written)
		shellAgrees := a.first == 1 && !strings.Contains(written, "[") // So awk's $1 is left alone.
		if index < 0 || shellAgrees || written[0] == '\\' {
			return written
		}
		return "${" + strconv.Itoa(index+1) + "}"
	})
	for _, match := range variable().FindAllStringSubmatch(bound, -1) {
		if value, isNamed := a.named[match[1]]; isNamed {
			variables[match[1]] = value
		}
		usesWords = usesWords || match[1][0] <= '9'
	}

	var prelude strings.Builder
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		prelude.WriteString("export " + name + "=" + text.ShellWord(variables[name]) + "\n")
	}
	if usesWords && len(a.words) > 0 {
		prelude.WriteString("set --")
		for _, word := range a.words {
			prelude.WriteString(" " + text.ShellWord(word))
		}
		prelude.WriteString("\n")
	}
	if prelude.Len() > 0 && shell != "bash" {
		return "", errors.New("only bash can be given a command's arguments")
	}
	return prelude.String() + bound, nil
}

// variable matches a shell's use of one, as in $NAME or ${1:-HEAD}.
var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{?(\w+)`) })
