package tool

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/text"
)

const redacted = "[API key hidden by deepseek]"

// Keys are API keys.
type Keys []string

// Hide blanks out the keys in an excerpt of a stream, and what is left of one
// that either end of the excerpt has cut.
func (k Keys) Hide(excerpt string) string {
	const shortest = 4 // Less gives nothing away, and would match by chance.
	excerpt = text.Hide(excerpt, redacted, k...)
	for _, key := range k {
		for n := len(key) - 1; n >= shortest; n-- {
			if rest, cut := strings.CutPrefix(excerpt, key[len(key)-n:]); cut {
				excerpt = redacted + rest
			}
			if rest, cut := strings.CutSuffix(excerpt, key[:n]); cut {
				excerpt = rest + redacted
			}
		}
	}
	return excerpt
}

// Redact hides API keys in the results and errors of confined calls. It is the net under
// the sandbox, for a key that is kept where nobody would look for one.
func Redact(keys func() []string) Middleware {
	return func(next Runner) Runner {
		return func(ctx context.Context, call *Call) (Result, error) {
			if !call.Scope.Confined() {
				return next(ctx, call)
			}
			if (call.Kind == KindEdit || call.Kind == KindExecute) && strings.Contains(call.Arguments, redacted) {
				return Result{}, errors.New("this could put a placeholder where an API key is hidden from you; change only the other lines")
			}
			call.Keys = keys()
			result, err := next(ctx, call)
			hide := func(s string) string { return text.Hide(s, redacted, keys()...) }
			result.Content, result.Meta.Diffs = slices.Clone(result.Content), slices.Clone(result.Meta.Diffs)
			for i, block := range result.Content {
				if words, ok := block.(event.Text); ok {
					result.Content[i] = event.Text{Text: hide(words.Text)}
				}
			}
			for i, diff := range result.Meta.Diffs {
				result.Meta.Diffs[i].OldText, result.Meta.Diffs[i].NewText = hide(diff.OldText), hide(diff.NewText)
			}
			if err != nil && hide(err.Error()) != err.Error() {
				err = errors.New(hide(err.Error()))
			}
			return result, err
		}
	}
}
