package shell

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"
)

// jobListAttribute is PROC_THREAD_ATTRIBUTE_JOB_LIST, from Windows 10. With it
// a process is in its jobs from birth, so that no child can slip out first.
const jobListAttribute = 0x2000D

// A launch is a program to start.
type launch struct {
	Path, Dir string
	Args      []string
	Jobs      []windows.Handle // the outermost first
	Streams   []windows.Handle // the standard three, then any channel
}

// start returns the new process. The launch's handles are those of the process owner.
func (l launch) start(owner windows.Handle, env []string, flags uint32) (windows.Handle, error) {
	var handles []windows.Handle
	for i, original := range slices.Concat(l.Streams, l.Jobs) {
		handle, err := borrow(owner, original, i < len(l.Streams))
		if err != nil {
			return 0, err
		}
		defer release(handle)
		handles = append(handles, handle)
	}
	streams, jobs := handles[:len(l.Streams)], handles[len(l.Streams):]
	if len(streams) > 3 {
		env = append(slices.Clip(env), fmt.Sprint(ChannelEnv, "=", streams[3]))
	}

	attributes, err := windows.NewProcThreadAttributeList(2)
	if err != nil {
		return 0, err
	}
	defer attributes.Delete()
	for attribute, list := range map[uintptr][]windows.Handle{windows.PROC_THREAD_ATTRIBUTE_HANDLE_LIST: streams, jobListAttribute: jobs} {
		if err := attributes.Update(attribute, unsafe.Pointer(&list[0]), uintptr(len(list))*unsafe.Sizeof(list[0])); err != nil {
			return 0, os.NewSyscallError("UpdateProcThreadAttribute", err)
		}
	}
	startup := windows.StartupInfoEx{ProcThreadAttributeList: attributes.List(), StartupInfo: windows.StartupInfo{
		Cb: uint32(unsafe.Sizeof(windows.StartupInfoEx{})), Flags: windows.STARTF_USESTDHANDLES,
		StdInput: streams[0], StdOutput: streams[1], StdErr: streams[2],
	}}
	return l.create(&startup, env, flags)
}

func (l launch) create(startup *windows.StartupInfoEx, env []string, flags uint32) (windows.Handle, error) {
	path, line, err := commandLine(l.Path, l.Args[1:])
	wide := func(s string) *uint16 {
		p, invalid := windows.UTF16PtrFromString(s)
		err = errors.Join(err, invalid)
		return p
	}
	widePath, wideLine, wideDir := wide(path), wide(line), wide(l.Dir)
	if err != nil {
		return 0, err
	}
	var created windows.ProcessInformation
	flags |= windows.EXTENDED_STARTUPINFO_PRESENT | windows.CREATE_UNICODE_ENVIRONMENT
	if err := windows.CreateProcess(widePath, wideLine, nil, nil, true, flags, &environmentBlock(env)[0], wideDir, &startup.StartupInfo, &created); err != nil {
		return 0, err
	}
	release(created.Thread)
	return created.Process, nil
}

// borrow returns this process's own copy of a handle of owner's.
func borrow(owner, original windows.Handle, inheritable bool) (handle windows.Handle, err error) {
	err = windows.DuplicateHandle(owner, original, windows.CurrentProcess(), &handle, 0, inheritable, windows.DUPLICATE_SAME_ACCESS)
	return handle, os.NewSyscallError("DuplicateHandle", err)
}

// commandLine returns the program that runs path, and its command line. A batch
// file, such as npx, takes the command interpreter, which has rules of its own.
func commandLine(path string, args []string) (program, line string, err error) {
	words := append([]string{path}, args...)
	if extension := strings.ToLower(filepath.Ext(path)); extension != ".cmd" && extension != ".bat" {
		return path, windows.ComposeCommandLine(words), nil
	}
	for i, word := range words {
		if strings.ContainsAny(word, "\"%\r\n") {
			return "", "", errors.New("a batch file cannot be given a quote, a percent sign or a line break; name the program that it runs instead")
		}
		// For the program at the other end, backslashes would escape the closing quote.
		words[i] = `"` + word + word[len(strings.TrimRight(word, `\`)):] + `"`
	}
	system, err := windows.GetSystemDirectory()
	return filepath.Join(system, "cmd.exe"), `cmd.exe /d /v:off /s /c "` + strings.Join(words, " ") + `"`, err
}

// complete returns env with one entry for each name, and with what Windows needs of every process.
func complete(env []string) []string { return (&exec.Cmd{Env: append([]string{}, env...)}).Environ() }

// environmentBlock is sorted by name, without regard to case, as CreateProcess asks.
func environmentBlock(env []string) []uint16 {
	name := func(entry string) string { return strings.ToUpper(strings.SplitN(entry, "=", 2)[0]) }
	env = complete(env)
	slices.SortStableFunc(env, func(a, b string) int { return strings.Compare(name(a), name(b)) })
	return utf16.Encode([]rune(strings.Join(env, "\x00") + "\x00\x00"))
}
