package event

// A Fact is an event that Harness does not know. Harness refuses a log that has one, so a fact is
// stored in a file beside the log, and its Seq is [Unlogged]. It is recorded, folded, replayed
// and inherited by forks as any other event is.
type Fact interface {
	Data
	fact()
}

type (
	// WritableRoots sets the directories writable besides the session's own.
	WritableRoots struct {
		Roots []string `json:"roots"`
	}
	// WorkingDirectory moves the session from the directory in its header.
	WorkingDirectory struct {
		Dir string `json:"cwd"`
	}
	// Spent is what a request used that left no message in the log, such as for a summary that failed.
	Spent struct {
		Model string `json:"model"`
		Usage Usage  `json:"usage"`
	}
	// Delegated is what one turn of a subagent used, at any depth. Its requests are in its own log.
	Delegated struct {
		Usage    Usage   `json:"usage"`
		USD      float64 `json:"usd"`
		Unpriced bool    `json:"unpriced,omitzero"` // USD leaves something out
	}
	// ContextSize is the size of the next request after a summary, more exactly than its [Shadow] tells.
	ContextSize struct {
		Tokens int `json:"tokens"`
	}
)

func (WritableRoots) Type() string    { return "sandbox/writable-roots" }
func (WorkingDirectory) Type() string { return "working-directory/change" }
func (Spent) Type() string            { return "llm/spent" }
func (Delegated) Type() string        { return "llm/delegated" }
func (ContextSize) Type() string      { return "llm/context-size" }

func (WritableRoots) fact()    {}
func (WorkingDirectory) fact() {}
func (Spent) fact()            {}
func (Delegated) fact()        {}
func (ContextSize) fact()      {}

// IsSignal reports whether the event is stored nowhere.
func (e Event) IsSignal() bool {
	_, isFact := e.Data.(Fact)
	return e.Seq == Unlogged && !isFact
}
