package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/deepseek/deepseek/core/base/fspath"
)

// maskDir is mounted over hidden directories. It lives in the private /dev.
const maskDir = "/dev/.hidden"

// lockedDir is like maskDir, but cannot be entered.
const lockedDir = "/dev/.denied"

const harmlessDevices = "/dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty"

// mount gives the mount namespace the view that the rules describe.
func mount(rs rules, caches *layers) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("private mounts: %w", err)
	}
	// Whatever stays writable or open is copied before the rest is made read-only, or covered.
	copies := map[string]int{}
	for _, r := range rs {
		if r.Access == writable && r.Path != "/" || rs.inPrivate(r) && !isLink(r.Path) {
			if err := copyTree(copies, r.Path); err != nil {
				return err
			}
		}
	}
	overlays, err := caches.mount()
	if err != nil {
		return fmt.Errorf("copy-on-write caches: %w", err)
	}
	if rs.governing("/").Access != writable {
		if err := restrictMount("/", unix.MOUNT_ATTR_RDONLY); err != nil {
			return err
		}
	}
	for _, dir := range rs.mountedPins() {
		if err := unix.Mount(dir, dir, "", unix.MS_BIND|unix.MS_REC, ""); err != nil && !unreachable(err) {
			return fmt.Errorf("pinning %s: %w", dir, err)
		}
	}
	for path, overlay := range overlays { // Before the rules, which hide what is secret in them.
		if err := caches.attach(overlay, path); err != nil {
			return fmt.Errorf("%s%w", overlayFailure(path), err)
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
	copies := map[string]int{}
	for _, r := range rs {
		var stat unix.Statx_t
		if r.Access == writable || unix.Statx(unix.AT_FDCWD, r.Path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_TYPE, &stat) != nil {
			continue
		}
		if stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT == 0 && stat.Mode&unix.S_IFMT != unix.S_IFLNK {
			if err := r.mount(rs, copies); err != nil {
				return fmt.Errorf("protecting %s: %w", r.Path, err)
			}
		}
	}
	return nil
}

// mountedPins returns the pins that need a mount. A directory cannot be renamed
// while anything is mounted on it, even out of sight. So these are mounted
// first and their root on top, where a file can move into or out of them
// without crossing from one mount to another.
func (rs rules) mountedPins() []string {
	pins := slices.DeleteFunc(rs.pins(), func(dir string) bool { return rs.governing(dir).Path == dir || !isDir(dir) })
	slices.Sort(pins)
	return pins
}

// amongWork reports whether a hidden file must not pass for an empty one, which
// could be committed. It is masked by a device that may not be opened.
func (rs rules) amongWork(path string) bool {
	return rs.governing(filepath.Dir(path)).Access == writable || strings.HasPrefix(filepath.Base(path), ".env")
}

func (r rule) mount(rs rules, copies map[string]int) error {
	if tree, ok := copies[r.Path]; ok {
		delete(copies, r.Path)
		if fspath.Within(r.Path, "/dev") {
			_ = os.MkdirAll(r.Path, 0o700) // The private /dev starts without it.
		}
		if err := attach(tree, r.Path); err != nil || r.Access == writable {
			return err
		}
		return restrictMount(r.Path, unix.MOUNT_ATTR_RDONLY)
	}
	info, err := os.Lstat(r.Path)
	if r.Access == writable || unreachable(err) {
		return nil
	}
	if err != nil {
		return err
	}
	source, attributes := r.Path, uint64(unix.MOUNT_ATTR_RDONLY)
	switch {
	case info.Mode().Type() == fs.ModeSymlink: // What it leads to has a rule of its own.
		return nil
	case !r.Access.conceals():
	case r.Access == private && info.IsDir():
		return r.mountPrivate(rs, copies)
	case r.Access == denied && info.IsDir():
		source = lockedDir
	case info.IsDir():
		source = maskDir
	case r.Access == denied || rs.amongWork(r.Path):
		source = os.DevNull
		attributes |= unix.MOUNT_ATTR_NODEV
	case r.Access == censored:
		return r.mountCensored()
	default:
		source = os.DevNull
	}
	if err := unix.Mount(source, r.Path, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
		return err
	}
	return restrictMount(r.Path, attributes)
}

// mountPrivate covers a directory with one that has only the links and mount
// points of what is opened in it. It notes copies of those, for their own rules to attach.
func (r rule) mountPrivate(rs rules, copies map[string]int) error {
	standIns := map[string]func() error{}
	for _, opening := range rs.opened() {
		path := opening.Path
		if !fspath.Within(path, r.Path) {
			continue
		}
		if target, err := os.Readlink(path); err == nil {
			standIns[path] = func() error { return os.Symlink(target, path) }
			continue
		}
		if _, copied := copies[path]; !copied {
			if err := copyTree(copies, path); err != nil {
				return err
			}
		}
		if isDir(path) {
			standIns[path] = func() error { return os.Mkdir(path, 0o755) }
		} else if _, exists := copies[path]; exists {
			standIns[path] = func() error { return os.WriteFile(path, nil, 0o600) }
		}
	}
	if err := unix.Mount("tmpfs", r.Path, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=755"); err != nil {
		return err
	}
	for path, create := range standIns {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), create()); err != nil {
			return err
		}
	}
	return restrictMount(r.Path, unix.MOUNT_ATTR_RDONLY)
}

// mountCensored covers a file with a copy that lacks its credentials.
func (r rule) mountCensored() error {
	file, err := os.CreateTemp("/dev", ".censored")
	if err != nil {
		return err
	}
	defer file.Close()
	defer os.Remove(file.Name()) //nolint:errcheck // The private /dev goes with the supervisor.
	if _, err := file.WriteString(censor(smallFile(r.Path))); err != nil {
		return err
	}
	// By its descriptor, since a running command could put a link in place of its name.
	if err := unix.Mount(fmt.Sprint("/proc/self/fd/", file.Fd()), r.Path, "", unix.MS_BIND, ""); err != nil {
		return err
	}
	return restrictMount(r.Path, unix.MOUNT_ATTR_RDONLY)
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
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
		os.Mkdir(maskDir, 0o555), os.Mkdir(lockedDir, 0),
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
