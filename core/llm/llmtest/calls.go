package llmtest

import "maps"

// Tool returns a call.
func Tool(name string, args Args) Call { return Call{Name: name, Arguments: encode(args)} }

// Bash returns a call of the bash tool, with any further arguments.
func Bash(command string, more ...Args) Call {
	args := Args{"command": command, "description": "Run it"}
	for _, extra := range more {
		maps.Copy(args, extra)
	}
	return Tool("bash", args)
}

// Background returns a call that starts a command as a job.
func Background(command string) Call { return Bash(command, Args{"run_in_background": true}) }

// AwaitJob returns a call that waits for a job to end, and reads its output.
func AwaitJob(id string) Call { return Tool("job_output", Args{"job_id": id, "wait": true}) }

// Read returns a call that reads a file.
func Read(path string) Call { return Tool("read", Args{"file_path": path}) }

// Write returns a call that writes a file.
func Write(path, content string) Call {
	return Tool("write", Args{"file_path": path, "content": content})
}

// Edit returns a call that replaces some text in a file.
func Edit(path, old, replacement string) Call {
	return Tool("edit", Args{"file_path": path, "old_string": old, "new_string": replacement})
}

// Grep returns a call that searches files. The path and the glob to include may be empty.
func Grep(pattern, path, include string) Call {
	return Tool("grep", Args{"pattern": pattern, "path": path, "include": include})
}

// Delegate returns a call of a tool that starts a subagent.
func Delegate(tool, prompt string, background bool) Call {
	return Tool(tool, Args{"description": "about " + prompt, "prompt": prompt, "run_in_background": background})
}

// WebSearch returns a call that searches the web.
func WebSearch(queries ...string) Call { return Tool("web_search", Args{"queries": queries}) }

// WebFetch returns a call that fetches a page.
func WebFetch(url string) Call { return Tool("web_fetch", Args{"url": url}) }
