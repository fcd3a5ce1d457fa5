package sandbox

// Writable reports whether confined commands may write at a resolved path.
// Unlike [Scope.CheckWrite], which is for file tools, it admits Git's data.
func (s *Scope) Writable(path string) bool { return s.rules().governing(path).Access == writable }
