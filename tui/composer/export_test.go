package composer

// Text returns the draft, unfolded, and leaves it as it is.
func (c *Composer) Text() string { return c.draft(c.editor.Value()).Text }
