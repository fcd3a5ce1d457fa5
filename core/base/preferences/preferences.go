// Package preferences is what a profile hands the terminal chat, so that
// neither need know the other.
package preferences

import "errors"

// Terminal is how the user likes the chat.
type Terminal struct {
	Language                      string // "en", "zh", or "auto" to follow the locale
	Vim, Notifications, Animation bool
	Keys                          map[string]*string // by action
	History                       string             // the file of earlier prompts

	// Sources gives, by key, the file that sets a preference, unless the profile does.
	Sources map[string]string
	// Save stores a preference for later runs.
	Save func(key string, value any) error
	// SaveModel stores the model that new sessions start with.
	SaveModel func(provider, model, effort string) error
}

// Default returns the preferences of a user who has no files. They last for one run.
func Default() *Terminal {
	return &Terminal{
		Language: "auto", Notifications: true, Animation: true,
		Keys: map[string]*string{}, Sources: map[string]string{}, Save: func(string, any) error { return nil },
		SaveModel: func(_, _, _ string) error { return errors.New("there is no file to save that in") },
	}
}
