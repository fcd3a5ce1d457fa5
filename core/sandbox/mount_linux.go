package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// What is mounted over hidden things. They live in the private /dev.
const (
	maskDir  = "/dev/.hidden"
	maskFile = "/dev/.hidden-file"
	maskText = "# The deepseek sandbox hides this file, because it may hold credentials.\n"
)

// mount gives the mount namespace the view that the rules describe.
func mount(rs rules) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("private mounts: %w", err)
	}
	// Whatever stays writable is copied before the rest is made read-only.
	rs = rs.pinned()
	copies := map[string]int{}
	for _, r := range rs {
		if r.Access == writable && r.Path != "/" {
			if err := copyTree(copies, r.Path); err != nil {
				return err
			}
		}
	}
	if rs.governing("/").Access != writable {
		if err := makeReadOnly("/"); err != nil {
			return err
		}
	}
	if err := mountDev(); err != nil {
		return fmt.Errorf("private /dev: %w", err)
	}
	if err := unix.Mount("proc", "/proc", "proc", unix.MS_RDONLY|unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return fmt.Errorf("private /proc: %w", err)
	}
	for _, r := range rs {
		if err := r.mount(copies); err != nil {
			return fmt.Errorf("mounting %s: %w", r.Path, err)
		}
	}
	return nil
}

// pinned adds a writable rule for each writable directory above something
// protected. Being a mount point, it then cannot be renamed and replaced.
func (rs rules) pinned() rules {
	all := slices.Clone(rs)
	for _, r := range rs {
		if r.Access == readable && filepath.Base(r.Path) == "hooks" {
			_ = os.Mkdir(r.Path, 0o777) // A mount can protect only what exists.
		}
		if _, err := os.Lstat(r.Path); err != nil {
			continue
		}
		for dir := filepath.Dir(r.Path); dir != "/"; dir = filepath.Dir(dir) {
			if pin := (rule{dir, writable}); rs.governing(dir).Access == writable && !slices.Contains(all, pin) {
				all = append(all, pin)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b rule) int { return cmp.Compare(len(a.Path), len(b.Path)) })
	return all
}

func (r rule) mount(copies map[string]int) error {
	if tree, ok := copies[r.Path]; ok && r.Access == writable {
		if Within(r.Path, "/dev") {
			_ = os.MkdirAll(r.Path, 0o700) // The private /dev starts without it.
		}
		return attach(tree, r.Path)
	}
	info, err := os.Stat(r.Path)
	if r.Access == writable || unreachable(err) {
		return nil
	}
	if err != nil {
		return err
	}
	source := r.Path
	if r.Access == hidden {
		if source = maskFile; info.IsDir() {
			source = maskDir
		}
	}
	if err := unix.Mount(source, r.Path, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
		return err
	}
	return makeReadOnly(r.Path)
}

// unreachable reports whether a path needs no rule, since no command can get to it.
func unreachable(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.ENOTDIR)
}

// copyTree notes a detached copy of the mounts at path, if there is such a path.
func copyTree(copies map[string]int, path string) error {
	tree, err := unix.OpenTree(unix.AT_FDCWD, path, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err == nil {
		copies[path] = tree
	} else if !unreachable(err) {
		return fmt.Errorf("copying the mount of %s: %w", path, err)
	}
	return nil
}

func attach(tree int, path string) error {
	defer unix.Close(tree)
	return unix.MoveMount(tree, "", unix.AT_FDCWD, path, unix.MOVE_MOUNT_F_EMPTY_PATH)
}

func makeReadOnly(path string) error {
	err := unix.MountSetattr(unix.AT_FDCWD, path, unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
	return os.NewSyscallError("mount_setattr", err)
}

// mountDev replaces /dev with one that lacks disks and the user's terminals,
// which a read-only mount would still let a command write to.
func mountDev() error {
	devices := map[string]int{}
	for _, name := range []string{"null", "zero", "full", "random", "urandom", "tty"} {
		if err := copyTree(devices, "/dev/"+name); err != nil {
			return err
		}
	}
	if err := unix.Mount("tmpfs", "/dev", "tmpfs", unix.MS_NOSUID, "mode=755"); err != nil {
		return err
	}
	errs := []error{
		os.Mkdir("/dev/shm", 0o777), os.Mkdir("/dev/pts", 0o755),
		os.Mkdir(maskDir, 0o555), os.WriteFile(maskFile, []byte(maskText), 0o444),
		unix.Mount("devpts", "/dev/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666,mode=620"),
	}
	for path, device := range devices {
		errs = append(errs, os.WriteFile(path, nil, 0o600), attach(device, path))
	}
	for name, target := range map[string]string{"ptmx": "pts/ptmx", "fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2"} {
		errs = append(errs, os.Symlink(target, "/dev/"+name))
	}
	return errors.Join(errs...)
}
