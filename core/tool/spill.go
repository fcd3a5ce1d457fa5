package tool

import (
	"context"
	"fmt"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/spill"
	"github.com/deepseek/deepseek/core/text"
)

// Spill bounds the text of every result that is not Bounded. A longer one is
// saved whole, and replaced by its two ends and the file's path.
func Spill(store *spill.Store, maxBytes int) Middleware {
	return func(next Runner) Runner {
		return func(ctx context.Context, call *Call) (Result, error) {
			result, err := next(ctx, call)
			whole := result.Content.Text()
			if err != nil || len(whole) <= maxBytes || result.Bounded {
				return result, err
			}
			path := store.Save(whole)
			notice := func(omitted int) string {
				return fmt.Sprintf("\n\n(Omitted %d bytes. Full formatted result stored at: %s. Use read or grep on it.)\n\n", omitted, path)
			}
			half := max(maxBytes-len(notice(len(whole))), 0) / 2
			head, tail := text.Head(whole, half), text.Tail(whole, half)
			shortened := event.Blocks{event.Text{Text: head + notice(len(whole)-len(head)-len(tail)) + tail}}
			for _, image := range event.All[event.Image](result.Content) {
				shortened = append(shortened, image)
			}
			result.Content = shortened
			return result, nil
		}
	}
}
