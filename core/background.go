package core

import (
	"cmp"
	"strings"
)

// A Task is work that goes on between an agent's turns.
type Task struct {
	Name    string
	Command string // on one line, if the task is a job; empty for a subagent
	ID      string // a subagent's
	Stop    func()
}

// Detail returns the task's name, with its command or its id.
func (t Task) Detail() string { return t.Name + ": " + cmp.Or(t.Command, t.ID) }

// Tasks are written as a list of their names.
type Tasks []Task

func (tasks Tasks) String() string {
	names := make([]string, len(tasks))
	for i, task := range tasks {
		names[i] = task.Name
	}
	return strings.Join(names, ", ")
}

// List returns the tasks in detail, one to a line.
func (tasks Tasks) List() string {
	lines := make([]string, len(tasks))
	for i, task := range tasks {
		lines[i] = "- " + task.Detail()
	}
	return strings.Join(lines, "\n")
}

// Background returns the jobs and subagents that are at work, at any depth.
func (a *Agent) Background() (tasks Tasks) {
	for _, parts := range a.parts {
		if parts.Background != nil {
			tasks = append(tasks, parts.Background()...)
		}
	}
	return tasks
}
