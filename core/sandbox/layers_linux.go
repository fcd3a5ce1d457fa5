package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	// An overlay's layers are fixed when it is mounted. So this many are made ahead, for later supervisors to lease.
	spareLayers = 4
	// The kernel takes a list of no more than 255 bytes.
	maxOtherLayers = 12
)

// mount returns an overlay for each store, not yet attached. It leases a layer for as long as the process lives.
func (l *layers) mount() (map[string]int, error) {
	if l == nil {
		return nil, nil
	}
	for n := range spareLayers {
		if err := l.create(l.path(n)); err != nil {
			return nil, err
		}
	}
	l.dropStale()
	own, err := l.lease()
	if err != nil {
		return nil, err
	}
	others, err := l.mountOthers(own)
	if err != nil {
		return nil, err
	}
	overlays := map[string]int{}
	var refusals []error // All are reported, so that one more start is enough.
	for _, store := range l.Stores {
		if overlays[store.Path], err = l.overlayStore(store.Path, own, others); err != nil {
			refusals = append(refusals, fmt.Errorf("%s%w", overlayFailure(store.Path), err))
		}
	}
	return overlays, errors.Join(refusals...)
}

// overlayStore stacks the leased layer, and the others, on one of the user's stores.
func (l *layers) overlayStore(store, own, others string) (int, error) {
	work := filepath.Join(own, "work", flatName(store))
	if err := errors.Join(os.MkdirAll(work, 0o700), os.MkdirAll(store, 0o755)); err != nil {
		return 0, err
	}
	return l.overlay(map[string][]string{
		"upperdir": {upperDir(own, store)},
		"workdir":  {work},
		"lowerdir": {filepath.Join(others, flatName(store)), store},
	})
}

// attach puts an overlay in its store's place.
func (l *layers) attach(overlay int, store string) error {
	if err := attach(overlay, store); err != nil || l.Sealed.governing(store).Path != store {
		return err
	}
	open, copies := filepath.Join(store, viteTemp), map[string]int{}
	if err := os.MkdirAll(open, 0o700); err != nil {
		return err
	}
	if !isDir(open) {
		return &os.PathError{Op: "mount", Path: open, Err: unix.ENOTDIR}
	}
	if err := errors.Join(copyTree(copies, open), restrictMount(store, unix.MOUNT_ATTR_RDONLY)); err != nil {
		return err
	}
	return attach(copies[open], open)
}

// inPlace returns the arguments by which bubblewrap mounts [layers.Empty] folders.
func (l *layers) inPlace() (args []string) {
	if l == nil {
		return nil
	}
	for _, store := range l.Stores {
		own := filepath.Join(l.Dir.Path, "empty", string(l.Mode), flatName(store.Path))
		_ = os.MkdirAll(own, 0o700) // Bubblewrap reports it.
		args = append(args, "--bind", own, store.Path)
	}
	return args
}

func (l *layers) path(n int) string { return filepath.Join(l.Dir.Path, fmt.Sprint(l.Mode, "-", n)) }

func (l *layers) create(layer string) (err error) {
	for _, store := range l.Stores {
		err = errors.Join(err, os.MkdirAll(upperDir(layer, store.Path), 0o700))
	}
	return err
}

// lease takes the first layer that is free.
func (l *layers) lease() (string, error) {
	for n := 0; ; n++ {
		layer := l.path(n)
		if err := l.create(layer); err != nil {
			return "", err
		}
		if _, err := lock(layer); !errors.Is(err, unix.EWOULDBLOCK) {
			if err != nil {
				return "", err
			}
			// A volatile mount leaves a mark here, which would refuse the next.
			return layer, os.RemoveAll(filepath.Join(layer, "work"))
		}
	}
}

// lock locks a directory until the descriptor is closed. It does not wait.
func lock(dir string) (int, error) {
	fd, err := unix.Open(dir, unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	if err := unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB); err != nil {
		unix.Close(fd)
		return 0, err
	}
	return fd, nil
}

// mountOthers joins the other layers in an overlay of their own, and returns where. The kernel would
// refuse them as they are, since they lie inside ~/.cache. And so what they have deleted is not hidden.
func (l *layers) mountOthers(own string) (string, error) {
	var uppers []string
	for _, layer := range layersSeenBy(l.Mode, l.Dir.Path) {
		if layer != own && len(uppers) < maxOtherLayers {
			uppers = append(uppers, filepath.Join(layer, "upper"))
		}
	}
	joined, err := l.overlay(map[string][]string{"lowerdir": uppers})
	if err != nil {
		return "", fmt.Errorf("joining the layers: %w", err)
	}
	at := filepath.Join(own, "work", "others")
	if err := os.MkdirAll(at, 0o700); err != nil {
		return "", err
	}
	return at, attach(joined, at)
}

// overlay makes a mount from the directories of some options.
func (l *layers) overlay(options map[string][]string) (int, error) {
	handle, err := unix.Fsopen("overlay", unix.FSOPEN_CLOEXEC)
	if err != nil {
		return 0, os.NewSyscallError("fsopen", err)
	}
	l.mounted = append(l.mounted, handle)
	errs := []error{unix.FsconfigSetFlag(handle, "userxattr")}
	// These would tie a layer to the files beneath it, which the user may change.
	for _, feature := range []string{"index", "xino", "metacopy"} {
		errs = append(errs, unix.FsconfigSetString(handle, feature, "off"))
	}
	if options["upperdir"] != nil {
		// Otherwise each file that is copied up waits for the disk, and the exit waits for all that is unwritten there.
		errs = append(errs, unix.FsconfigSetFlag(handle, "volatile"))
	}
	for option, dirs := range options {
		var names []string // by descriptor, as a path may be long, or hold a colon or a comma
		for _, dir := range dirs {
			fd, err := unix.Openat2(unix.AT_FDCWD, dir, &unix.OpenHow{
				Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS,
			})
			if err != nil {
				return 0, &os.PathError{Op: "open", Path: dir, Err: err}
			}
			defer unix.Close(fd)
			names = append(names, fmt.Sprint("/proc/self/fd/", fd))
		}
		errs = append(errs, unix.FsconfigSetString(handle, option, strings.Join(names, ":")))
	}
	if err := errors.Join(errs...); err != nil {
		return 0, err
	}
	if err := unix.FsconfigCreate(handle); err != nil {
		return 0, err
	}
	return unix.Fsmount(handle, unix.FSMOUNT_CLOEXEC, unix.MOUNT_ATTR_NOSUID|unix.MOUNT_ATTR_NODEV)
}

// refresh lets the next command see what has changed beneath the overlays. They remember each name that
// was looked up, even in vain, until they are reconfigured; and they hold those of the joined layers.
func (l *layers) refresh() {
	if l == nil {
		return
	}
	for i, handle := range slices.Backward(l.mounted) {
		if i == 0 {
			_ = unix.FsconfigSetFlag(handle, "ro") // as the joined layers are
		}
		_ = unix.FsconfigReconfigure(handle) // At worst a command sees the store as an earlier one did.
	}
}
