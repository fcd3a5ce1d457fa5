// Package crash lets a front-end tidy up before a panic on another goroutine
// ends the process.
package crash

import "sync/atomic"

var tidy atomic.Pointer[func()]

// Before has f run before a guarded goroutine's panic ends the process, until stop is called.
func Before(f func()) (stop func()) {
	tidy.Store(&f)
	return func() { tidy.Store(nil) }
}

// Guard is to be deferred at the top of a goroutine. The panic goes on, since
// a lock may be left held.
func Guard() {
	if problem := recover(); problem != nil {
		if f := tidy.Load(); f != nil {
			(*f)()
		}
		panic(problem)
	}
}
