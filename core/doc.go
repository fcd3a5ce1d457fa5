// Package core runs a coding agent's sessions.
//
// An [Engine] is what a profile builds: the routes to models, the stores and the features.
// A [Workspace] is one directory in it. Each conversation in a workspace has two sides:
//
//   - A front-end has its [Session]. It sends input, subscribes to updates, and answers requests.
//   - A [Feature] has its [Agent], which runs the loop. The loop knows no feature by name.
//
// A front-end that runs one task needs little more than this:
//
//	session, updates, err := engine.Open(ctx, core.Options{Dir: dir})
//	...
//	if _, err := session.Send(ctx, core.Typed("Fix the tests")); err != nil { ... }
//	go session.Finish() // It closes the session once that is idle, which ends the updates.
//	for update := range updates.All() {
//		show(update)
//	}
//	return session.Close()
//
// # Locks
//
// Each agent has one lock, which puts its events in order. It is held from numbering an event until
// the log, the features' folds and the subscribers' queues have it. No subscriber's code runs under it,
// so a front-end may call any method of a session at any time.
//
// A subagent's lock is taken before its parent's, and a session's own locks after both.
package core
