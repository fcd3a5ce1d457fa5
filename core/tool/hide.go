package tool

// A Hider blanks out the secrets in an excerpt of a stream, and what is left of
// one that either end of the excerpt has cut.
type Hider func(excerpt string) string

// Secrets calls h. A nil one hides nothing.
func (h Hider) Secrets(excerpt string) string {
	if h == nil {
		return excerpt
	}
	return h(excerpt)
}
