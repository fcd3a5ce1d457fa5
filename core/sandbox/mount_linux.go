package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/deepseek/deepseek/core/fspath"
)

// maskDir is mounted over hidden directories. It lives in the private /dev.
const maskDir = "/dev/.hidden"

const harmlessDevices = "/dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty"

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
		if err := restrictMount("/", unix.MOUNT_ATTR_RDONLY); err != nil {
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
		if err := r.mount(rs, copies); err != nil {
			return fmt.Errorf("mounting %s: %w", r.Path, err)
		}
	}
	return nil
}

// remount mounts again what has lost its mount, or has appeared since. Saving a
// file outside, as editors and "git config" do, replaces it and so unmounts it.
func remount(rs rules) error {
	for _, r := range rs {
		var stat unix.Statx_t
		if r.Access == writable || unix.Statx(unix.AT_FDCWD, r.Path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_TYPE, &stat) != nil {
			continue
		}
		if stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT == 0 && stat.Mode&unix.S_IFMT != unix.S_IFLNK {
			if err := r.mount(rs, nil); err != nil {
				return fmt.Errorf("protecting %s: %w", r.Path, err)
			}
		}
	}
	return nil
}

// pinned adds a writable rule for each pin. Being a mount point, it then cannot be renamed.
func (rs rules) pinned() rules {
	all := slices.Clone(rs)
	for _, dir := range rs.pins() {
		if pin := (rule{dir, writable}); !slices.Contains(all, pin) {
			all = append(all, pin)
		}
	}
	slices.SortStableFunc(all, func(a, b rule) int { return cmp.Compare(len(a.Path), len(b.Path)) })
	return all
}

// amongWork reports whether a hidden file must not pass for an empty one, which
// could be committed. It is masked by a device that may not be opened.
func (rs rules) amongWork(path string) bool {
	return rs.governing(filepath.Dir(path)).Access == writable || strings.HasPrefix(filepath.Base(path), ".env")
}

func (r rule) mount(rs rules, copies map[string]int) error {
	if tree, ok := copies[r.Path]; ok && r.Access == writable {
		if fspath.Within(r.Path, "/dev") {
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
	source, attributes := r.Path, uint64(unix.MOUNT_ATTR_RDONLY)
	if r.Access == hidden && info.IsDir() {
		source = maskDir
	} else if r.Access == hidden {
		if source = os.DevNull; rs.amongWork(r.Path) {
			attributes |= unix.MOUNT_ATTR_NODEV
		}
	}
	if err := unix.Mount(source, r.Path, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
		return err
	}
	return restrictMount(r.Path, attributes)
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

func restrictMount(path string, attributes uint64) error {
	err := unix.MountSetattr(unix.AT_FDCWD, path, unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attributes})
	return os.NewSyscallError("mount_setattr", err)
}

// mountDev replaces /dev with one that lacks disks and the user's terminals,
// which a read-only mount would still let a command write to.
func mountDev() error {
	devices := map[string]int{}
	for path := range strings.FieldsSeq(harmlessDevices) {
		if err := copyTree(devices, path); err != nil {
			return err
		}
	}
	if err := unix.Mount("tmpfs", "/dev", "tmpfs", unix.MS_NOSUID, "mode=755"); err != nil {
		return err
	}
	errs := []error{
		os.Mkdir("/dev/shm", 0o777), os.Mkdir("/dev/pts", 0o755),
		os.Mkdir(maskDir, 0o555),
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
