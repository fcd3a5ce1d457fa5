package pipeline

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/windows"
)

// feeds goes by who made the pipe, as Windows does not say who holds it. A shell
// makes one only for a pipeline.
func feeds(stdin *os.File) bool {
	var maker uint32
	if windows.GetNamedPipeServerProcessId(windows.Handle(stdin.Fd()), &maker) != nil {
		return false
	}
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, maker)
	if err != nil {
		return false
	}
	defer windows.CloseHandle(process) //nolint:errcheck // It was only read.
	path := make([]uint16, windows.MAX_LONG_PATH)
	length := uint32(len(path))
	if windows.QueryFullProcessImageName(process, 0, &path[0], &length) != nil {
		return false
	}
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(windows.UTF16ToString(path[:length]))), ".exe")
	return slices.Contains([]string{"cmd", "powershell", "pwsh", "bash", "sh", "zsh", "nu"}, name)
}
