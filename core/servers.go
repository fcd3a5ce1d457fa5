package core

import "strings"

// A ServerState is what has come of one server that a file or a front-end names.
type ServerState struct {
	Name    string
	Source  string // the file, unless a front-end named it
	State   string // in a few words
	Remarks []string
	LeftOut string // why it is not in use, if it is not
	Problem error  // why it cannot be used now; it holds none of its secrets
}

// A ServerSource is the handle of a feature that connects to servers.
type ServerSource interface {
	ServerStates() []ServerState
}

func (a *Agent) serverStates() (states []ServerState) {
	for source := range All[ServerSource](a) {
		states = append(states, source.ServerStates()...)
	}
	return states
}

// DescribeServers gives a line to each server, and to each thing to say of it. path shortens a path.
func DescribeServers(states []ServerState, path func(string) string) string {
	var lines []string
	for _, s := range states {
		line := s.Name + ": " + s.State
		if s.Source != "" {
			line += " (" + path(s.Source) + ")"
		}
		lines = append(lines, line)
		switch {
		case s.LeftOut != "":
			lines = append(lines, "  "+s.LeftOut)
		case s.Problem != nil:
			lines = append(lines, "  "+s.Problem.Error())
		}
		for _, remark := range s.Remarks {
			lines = append(lines, "  ! "+remark)
		}
	}
	return strings.Join(lines, "\n")
}
