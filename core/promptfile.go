package core

import (
	"maps"
	"slices"
	"strings"
)

// A PromptKind is a kind of file that people write for an agent.
type PromptKind string

// The kinds of prompt file.
const (
	InstructionFile PromptKind = "instructions"
	CommandFile     PromptKind = "command"
	SkillFile       PromptKind = "skill"
	AgentFile       PromptKind = "agent"
	ConfigFile      PromptKind = "configuration" // a project's
)

// A PromptFile is one that was found, whether or not it has loaded.
type PromptFile struct {
	Kind PromptKind
	Path string
	// Name is what it goes by, and Folder where it was found. Instructions have neither.
	Name, Folder string
	Remarks      []string // on what does not work as it says
	LeftOut      string   // why, if it is
	Faulty       bool     // it is left out for something that needs mending
}

// A PromptSource is the handle of a feature that reads prompt files.
type PromptSource interface {
	PromptFiles() []PromptFile
}

// PromptFiles lists all that the agent's features have found.
func (a *Agent) PromptFiles() (files PromptFiles) {
	for source := range All[PromptSource](a) {
		files = append(files, source.PromptFiles()...)
	}
	commands := a.commands(func(Command) bool { return true })
	for i, file := range files {
		renamed := func(c Command) bool {
			return c.File == file.Path && (c.Name == c.Fallback || slices.Contains(a.options.OwnCommands, c.Name))
		}
		if at := slices.IndexFunc(commands, renamed); at >= 0 {
			files[i].Remarks = append(slices.Clip(file.Remarks), "its name is taken, so type /"+commands[at].Fallback)
		}
	}
	return files
}

// PromptFiles are a list of them.
type PromptFiles []PromptFile

// Rows lays the files out as [Status.Rows] does, but keeps the rows that are empty.
func (files PromptFiles) Rows(say func(format string, args ...any) string, path func(string) string) [][2]string {
	var leftOut []string
	for _, file := range files {
		if file.LeftOut != "" {
			leftOut = append(leftOut, path(file.Path)+": "+file.LeftOut)
		}
	}
	return [][2]string{
		{say("Configuration"), files.loaded(ConfigFile, path)},
		{say("Instructions"), files.loaded(InstructionFile, path)},
		{say("Commands"), files.loaded(CommandFile, path)},
		{say("Skills"), files.loaded(SkillFile, path)},
		{say("Agents"), files.loaded(AgentFile, path)},
		{say("Left out"), strings.Join(leftOut, "\n")},
	}
}

// loaded gives a line to each file without a name, to each folder, and to each remark.
func (files PromptFiles) loaded(kind PromptKind, path func(string) string) string {
	var lines []string
	byFolder := map[string][]string{}
	byRemark := map[string][]string{}
	for _, file := range files {
		switch {
		case file.Kind != kind || file.LeftOut != "":
		case file.Name == "":
			lines = append(lines, strings.Join(append([]string{path(file.Path)}, file.Remarks...), ", "))
		default:
			byFolder[file.Folder] = append(byFolder[file.Folder], file.Name)
			for _, remark := range file.Remarks {
				byRemark[remark] = append(byRemark[remark], file.Name)
			}
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		lines = append(lines, path(folder)+": "+strings.Join(byFolder[folder], ", "))
	}
	for _, remark := range slices.Sorted(maps.Keys(byRemark)) {
		lines = append(lines, "! "+strings.Join(byRemark[remark], ", ")+": "+remark)
	}
	return strings.Join(lines, "\n")
}
