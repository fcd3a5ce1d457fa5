package script

import (
	"slices"
	"strings"
)

// A wrapper is a program that runs the command in its arguments.
type wrapper struct {
	// options are those that are understood. One that ends in = takes a value.
	options string
	// operands counts the arguments between the options and the command.
	operands int
	// neutral is set if the command is then the same one, with the same rights.
	neutral bool
}

func wrapperNamed(program string) (w wrapper, ok bool) {
	switch program {
	case "builtin", "nohup":
		return wrapper{neutral: true}, true
	case "command", "time":
		return wrapper{options: "-p -v -V", neutral: true}, true
	case "env":
		return wrapper{options: "- -i -u= -C= --ignore-environment --unset= --chdir=", neutral: true}, true
	case "nice":
		return wrapper{options: "-n= --adjustment= -0 -1 -2 -3 -4 -5 -6 -7 -8 -9", neutral: true}, true
	case "stdbuf":
		return wrapper{options: "-i= -o= -e= --input= --output= --error=", neutral: true}, true
	case "timeout", "gtimeout":
		const options = "-k= -s= -v --kill-after= --signal= --verbose --foreground --preserve-status"
		return wrapper{options: options, operands: 1, neutral: true}, true
	case "xargs":
		const options = "-0 -r -t -x -d= -I= -L= -n= -P= -s= --null --no-run-if-empty --delimiter= --max-args= --max-procs="
		return wrapper{options: options, neutral: true}, true
	case "busybox", "caffeinate", "exec", "setsid", "unbuffer":
		return wrapper{options: "-f -i -w"}, true
	case "doas", "sudo":
		return wrapper{options: "-E -H -S -b -i -k -n -s -g= -p= -u= --preserve-env --non-interactive --user="}, true
	case "chroot", "flock", "taskset":
		return wrapper{options: "-c -n -s -x -w=", operands: 1}, true
	case "ionice":
		return wrapper{options: "-t -c= -n="}, true
	case "watch":
		return wrapper{options: "-d -e -g -t -x -n= --interval="}, true
	}
	return wrapper{}, false
}

// shells are the programs that take a script in a dialect close to Bash's.
const shells = "bash sh dash ash ksh zsh fish su"

// Starter reports whether a program's purpose is to start whatever its arguments say.
func Starter(program string) bool {
	_, wraps := wrapperNamed(program)
	return wraps || listed(shells+" eval source . trap alias pwsh powershell cmd", program)
}

// unwrap adds the commands that one starts, and reports whether starting them is all that it does.
func (s *Script) unwrap(c Command, input string, depth int) bool {
	program, args := c.Program(), c.Words[1:]
	if w, ok := wrapperNamed(program); ok {
		s.wrapped(c, w, input, depth)
		return true
	}
	switch {
	case listed(shells, program):
		return s.shell(c, input, depth)
	case program == "find":
		s.find(args, depth)
	case program == "eval":
		s.Opaque = true
		s.read(strings.Join(args, " "), depth)
	case program == "trap" || program == "alias":
		s.Opaque = true
		for _, arg := range args {
			if program == "alias" {
				_, arg, _ = strings.Cut(arg, "=")
			}
			s.read(arg, depth)
		}
	case program == "source" || program == ".":
		s.Opaque = true
		if len(args) > 0 && generated(args[0]) {
			s.read(input, depth)
		}
	case listed("pwsh powershell cmd", program):
		s.skim(strings.Join(args, " "))
		s.unknown()
	}
	return false
}

// generated reports whether the name of a script may stand for another command's output.
func generated(name string) bool {
	return name == Unknown || name == "-" || strings.HasPrefix(name, "/dev/")
}

func (s *Script) wrapped(c Command, w wrapper, input string, depth int) {
	program := c.Program()
	options, rest, understood := parseOptions(w.options, c.Words[1:])
	if !understood {
		s.unknown()
		return
	}
	if len(rest) <= w.operands || program == "command" && (options["-v"] != "" || options["-V"] != "") {
		return
	}
	rest = slices.Clone(rest[w.operands:])
	own := c.Words[:len(c.Words)-len(rest)]
	// With a directory in its name, it may be any program. The options of env change more than variables.
	neutral := w.neutral && c.Words[0] == program && (program != "env" || len(options) == 0)
	s.Opaque = s.Opaque || slices.ContainsFunc(own, isUnknown)
	c.lead(neutral, own...)

	switch program {
	case "env", "sudo":
		for len(rest) > 0 && strings.Contains(rest[0], "=") {
			c.assign(rest[0])
			rest = rest[1:]
		}
	case "xargs":
		if mark := options["-I"]; mark != "" {
			rest = replaced(rest, mark)
		} else {
			rest = append(rest, Unknown)
		}
	case "watch":
		s.Opaque = true
		s.read(strings.Join(rest, " "), depth)
		return
	case "flock":
		if rest[0] == "-c" {
			rest = append([]string{"sh"}, rest...)
		}
	}
	c.Words = rest
	s.add(c, input, depth)
}

func isUnknown(word string) bool { return strings.Contains(word, Unknown) }

// replaced returns words with [Unknown] wherever a program will put something in place of a mark.
func replaced(words []string, mark string) []string {
	filled := make([]string, len(words))
	for i, word := range words {
		filled[i] = strings.ReplaceAll(word, mark, Unknown)
	}
	return filled
}

// parseOptions reads the options that args begin with, and fails at one that is not known.
// Each that was given has its value, or else its own name.
func parseOptions(known string, args []string) (given map[string]string, rest []string, ok bool) {
	given = map[string]string{}
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		option := args[0]
		args = args[1:]
		if option == "--" {
			break
		}
		name, attached, _ := strings.Cut(option, "=")
		if !strings.HasPrefix(option, "--") {
			name, attached = option[:min(2, len(option))], option[min(2, len(option)):]
			for listed(known, name) && attached != "" { // Short ones can share a dash.
				given[name] = name
				name, attached = "-"+attached[:1], attached[1:]
			}
		}
		switch takesValue := listed(known, name+"="); {
		case takesValue && attached != "":
			given[name] = attached
		case takesValue && len(args) > 0:
			given[name] = args[0]
			args = args[1:]
		case listed(known, name) && !strings.HasSuffix(name, "="):
			given[name] = name
		default:
			return nil, nil, false
		}
	}
	return given, args, true
}

// shell adds the commands of the script that a shell is given as text, and reports whether there is one.
func (s *Script) shell(c Command, input string, depth int) bool {
	options, rest, understood := parseOptions("-c -e -l -n -s -u -v -x -o= --login --noprofile --norc", c.Words[1:])
	switch {
	case !understood && slices.Equal(c.Words[1:], []string{"--version"}):
		return false
	case !understood || c.Program() == "su" && options["-c"] == "":
		s.unknown()
		return false
	case options["-c"] != "" && len(rest) > 0:
		input = rest[0]
	case options["-s"] == "" && len(rest) > 0 && !generated(rest[0]):
		return false // A file is a program like any other.
	}
	s.Opaque = s.Opaque || !listed("bash sh", c.Words[0]) || c.Neutral < len(c.Lead) || options["-c"] == ""
	s.read(input, depth)
	return true
}

// find adds the commands that find runs for each file.
func (s *Script) find(args []string, depth int) {
	for len(args) > 0 {
		action := args[0]
		args = args[1:]
		if !listed("-exec -execdir -ok -okdir", action) {
			s.Opaque = s.Opaque || isUnknown(action) // It could be -exec.
			continue
		}
		end := slices.IndexFunc(args, func(arg string) bool { return arg == ";" || arg == "+" })
		if end < 0 {
			end = len(args)
		}
		s.Opaque = s.Opaque || action != "-exec"
		s.add(Command{Words: replaced(args[:end], "{}")}, Unknown, depth)
		args = args[end:]
	}
}
