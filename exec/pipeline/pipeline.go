// Package pipeline tells a shell pipeline, which ends however slow it is, from
// a pipe or socket that a parent has left open and may never close.
package pipeline

import "os"

// Feeds reports whether stdin is the output of an earlier command in a pipeline.
// It reports false if the system will not say. Ask only once the pipeline has had
// time to start, since a shell holds both ends of a pipe while it sets one up.
func Feeds(stdin *os.File) bool { return feeds(stdin) }
