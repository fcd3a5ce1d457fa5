package hook

import "slices"

// Commands lists all that the file would run or send, and when, for a person to review.
func (f *File) Commands() (lines []string) {
	for _, at := range points() {
		for _, h := range f.hooks[at.name] {
			lines = append(lines, h.when()+": "+h.what())
		}
	}
	if lines != nil && f.env != nil {
		lines = append(lines, "each with the variables "+quoteAll(f.env))
	}
	return lines
}

// Count returns how many hooks the file has that can run.
func (f *File) Count() (n int) {
	for _, hooks := range f.hooks {
		n += len(hooks)
	}
	return n
}

// Programs returns, for each hook that starts a program, its command and arguments.
// The variables that they all get follow the first.
func (f *File) Programs() (programs [][]string) {
	for _, at := range points() {
		for _, h := range f.hooks[at.name] {
			if h.Type == "command" {
				programs = append(programs, slices.Concat([]string{h.Command}, h.Args))
			}
		}
	}
	if programs != nil {
		programs[0] = append(programs[0], f.env...)
	}
	return programs
}
