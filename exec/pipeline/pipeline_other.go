//go:build !linux && !darwin && !windows

package pipeline

import "os"

func feeds(*os.File) bool { return false }
