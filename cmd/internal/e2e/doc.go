// Package e2e is the harness of the tests and benchmarks that drive the built programs as a user
// would: real processes, real files, and real HTTP to a scripted API. It is for Unix.
//
// A test begins with [NewWorld], scripts the model's replies, and starts a front-end:
//
//	w := e2e.NewWorld(t)
//	w.API.Script(llmtest.Say("Hello."))
//	w.Equal(w.OK("exec", "Greet me").Stdout, "Hello.\n")
//
// [World.Chat] puts the chat on an emulated terminal, [World.ACP] and [World.SDK] connect clients
// to the bridges, and [OnEachRung] repeats a test under each kind of sandbox. Whatever waits does
// so on a condition, and ends the test if that never holds.
//
// The tests are in the folders below, each of which calls [Main] from its TestMain.
package e2e
