// Package e2e holds the tests and benchmarks that drive the built programs as
// a user would: real processes, real files, and real HTTP to a scripted API.
package e2e
