package core

// A Completion is a word that may follow a command.
type Completion struct{ Word, Description string }

// A Completer lists the words that may come after those that a command has been given so far.
// It is called for each key, so it must be quick.
type Completer func(given []string) []Completion

// FirstWord returns the completer of a command whose first argument may be one of these.
func FirstWord(words ...Completion) Completer {
	return func(given []string) []Completion {
		if len(given) > 0 {
			return nil
		}
		return words
	}
}
