package llm

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/event"
)

const maxAccountAnswer = 4 << 20

// Try asks the server about a key, at no cost, and returns the ids of the models
// that it lists. If the key is not refused, an error means only that the server
// could not say.
func (e *Endpoint) Try(ctx context.Context, key string) (models []string, refused bool, err error) {
	trial := e.At(e.Path())
	trial.Header, trial.KeyHeader, trial.Key = e.Header, e.KeyHeader, func() (string, error) { return key, nil }
	var answer struct {
		Data jsontext.Value `json:"data"`
	}
	err = trial.Call(ctx, "models", nil, &answer, maxAccountAnswer)
	var listed []struct {
		ID string `json:"id"`
	}
	if json.Unmarshal(answer.Data, &listed) == nil { // A list of another shape still shows that the key is good.
		for _, model := range listed {
			models = append(models, model.ID)
		}
	}
	failure, failed := errors.AsType[*event.Failure](err)
	return models, failed && (failure.Status == http.StatusUnauthorized || failure.Code == CodeInvalidKey), err
}

// Balance returns what is left in a DeepSeek account, such as "9.50 USD".
func (e *Endpoint) Balance(ctx context.Context) (string, error) {
	var answer struct {
		Balances []struct {
			Currency string `json:"currency"`
			Total    string `json:"total_balance"`
		} `json:"balance_infos"`
	}
	err := e.Call(ctx, "user/balance", nil, &answer, maxAccountAnswer)
	var amounts []string
	for _, balance := range answer.Balances {
		amounts = append(amounts, balance.Total+" "+balance.Currency)
	}
	return strings.Join(amounts, ", "), err
}
