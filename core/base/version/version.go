// Package version says which build of the program this is.
package version

import "runtime/debug"

// release is set by the linker; see cmd/internal/release.
var release string

// String is the release's version, or else the module's as the Go toolchain stamped it.
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" && info.Main.Version != "" {
		return info.Main.Version
	}
	return "dev"
}
