package tool

import (
	"context"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/session/spill"
	"github.com/deepseek/deepseek/core/tool/digest"
)

// Spill bounds the text of every result that is not Bounded. A longer one is
// saved whole, and replaced by its digest.
func Spill(store *spill.Store, maxBytes int) Middleware {
	return func(next Runner) Runner {
		return func(ctx context.Context, call *Call) (Result, error) {
			result, err := next(ctx, call)
			whole := result.Content.Text()
			if err != nil || len(whole) <= maxBytes || result.Bounded {
				return result, err
			}
			limits := digest.Limits{Whole: maxBytes, Store: store, Hide: call.Hide}
			shortened := Text(limits.Shorten(whole)).Content
			for _, image := range event.All[event.Image](result.Content) {
				shortened = append(shortened, image)
			}
			result.Content = shortened
			return result, nil
		}
	}
}
