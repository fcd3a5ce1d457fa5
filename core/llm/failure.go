package llm

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
)

// The codes of an [event.Failure].
const (
	CodeMissingKey     = "MISSING_CREDENTIAL"
	CodeInvalidKey     = "INVALID_CREDENTIAL"
	CodeAuth           = "AUTH"
	CodeQuota          = "QUOTA"
	CodeInvalidRequest = "INVALID_REQUEST"
	CodeOverflow       = "CONTEXT_WINDOW_EXCEEDED"
	CodeFiltered       = "CONTENT_FILTER"
	CodeUntrusted      = "TLS"
	CodeUnreachable    = "UNREACHABLE"
	CodeRateLimit      = "RATE_LIMIT"
	CodeServer         = "SERVER"
	CodeTimeout        = "TIMEOUT"
	CodeTransport      = "TRANSPORT"
	CodeEmpty          = "EMPTY_RESPONSE"
	CodeLeakedCall     = "MALFORMED_TOOL_CALL"
)

// ErrNoKey is wrapped by an [Endpoint]'s Key when none is configured.
var ErrNoKey = errors.New("no API key")

const filteredAdvice = "the provider's content filter refused this conversation; reword the input, or if it recurs start a new session"

func (e *Endpoint) refusal(resp *http.Response, body []byte) *event.Failure {
	if target, err := resp.Location(); err == nil {
		target.RawQuery = ""
		return &event.Failure{
			Code: CodeInvalidRequest, Status: resp.StatusCode,
			Message: fmt.Sprintf("%s redirects to %s, and redirects are not followed; if you trust it, use that address as the base URL", e.Origin(), target.Redacted()),
		}
	}
	detail, _ := errorText(body)
	failure := classify(resp.StatusCode, fmt.Sprintf("%s answered %d: %s", e.Origin(), resp.StatusCode, cmp.Or(detail, http.StatusText(resp.StatusCode))))
	failure.RetryAfterMs = float64(retryAfter(resp.Header.Get("Retry-After")).Milliseconds())
	return failure
}

// An ErrorMember is where an answer may hold an error, and is true if it does.
type ErrorMember bool

// UnmarshalJSONFrom takes a value of any type.
func (t *ErrorMember) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	raw, err := dec.ReadValue()
	*t = ErrorMember(!slices.Contains([]string{"null", "false", `""`, "{}"}, string(raw)))
	return err
}

// StreamFailure classifies an error that arrived in place of a reply.
func StreamFailure(body []byte) *event.Failure {
	message, status := errorText(body)
	return classify(status, "the server reported: "+cmp.Or(message, "an error"))
}

// errorText finds the message in an error body, whichever server shaped it,
// and the HTTP status if it gives one.
func errorText(body []byte) (message string, status int) {
	const maxLength = 600
	var value any
	var name, cause string
	_ = json.Unmarshal(body, &value, event.Lenient()) // What is not JSON is the message itself.
	for descending := true; descending; {
		switch outer := value.(type) {
		case []any:
			value = append(outer, nil)[0]
		case map[string]any:
			if code, _ := outer["code"].(float64); code >= 400 && code <= 599 {
				status = int(code)
			}
			name, _ = outer["code"].(string)
			if metadata, ok := outer["metadata"].(map[string]any); ok { // OpenRouter passes on its provider's answer here.
				cause, _ = metadata["raw"].(string)
			}
			value = nil
			for _, member := range []string{"choices", "detail", "message", "error"} {
				if _, isText := outer[member].(string); outer[member] != nil && (!isText || value == nil) {
					value = outer[member]
				}
			}
		default:
			descending = false
		}
	}
	message, ok := value.(string)
	if !ok && !strings.HasPrefix(strings.TrimSpace(string(body)), "<") {
		message = text.Valid(string(body))
	}
	if cause != "" {
		cause, _ = errorText([]byte(cause))
		message += ": " + cause
	}
	message = strings.TrimSuffix(text.Brief(message, maxLength), ".")
	if name == "context_length_exceeded" || name == "insufficient_quota" { // These say more than some messages do.
		message += " (" + name + ")"
	}
	return message, status
}

// classify goes by wording before status, because servers agree more on it.
// The status is 0 for an error inside a stream.
func classify(status int, message string) *event.Failure {
	var code, advice string
	switch lower := strings.ToLower(message); {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		code, advice = CodeAuth, "check that the API key is right, and is for this endpoint"
	case status == http.StatusPaymentRequired || containsAny(lower, "insufficient balance", "insufficient_quota", "exceeded your current quota"):
		code, advice = CodeQuota, "top up the account, then resume the session"
	case status == http.StatusTooManyRequests && strings.Contains(lower, "balance"):
		code, advice = CodeRateLimit, "run fewer agents at once, or top up the account to raise its limit"
	case status == http.StatusTooManyRequests:
		code, advice = CodeRateLimit, "wait a little, then resume the session"
	case status == http.StatusRequestEntityTooLarge || containsAny(lower, "context length", "context_length", "context size", "context window", "context limit", "prompt is too long", "input is too long"):
		code, advice = CodeOverflow, "the conversation does not fit the model; send less, use /compact, or start a new session"
	case containsAny(lower, "content exists risk", "inappropriate content", "content management policy"):
		code, advice = CodeFiltered, filteredAdvice
	case status == 0 || status == http.StatusRequestTimeout || status >= 500:
		code, advice = CodeServer, "try again later"
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed:
		code, advice = CodeInvalidRequest, "check the model's name and the base URL, which may need /v1"
	default:
		code, advice = CodeInvalidRequest, "check the model's name and settings"
	}
	return &event.Failure{Code: code, Status: status, Message: message + "; " + advice}
}

// transportFailure explains a request that got no whole answer; err is nil if
// the stream simply ended.
func (e *Endpoint) transportFailure(err error) *event.Failure {
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &event.Failure{Code: CodeUntrusted, Message: fmt.Sprintf("cannot trust %s: %v; add its authority to the system's certificates", e.Origin(), err)}
	}
	if !e.reached.Load() {
		return &event.Failure{
			Code:    CodeUnreachable,
			Message: fmt.Sprintf("cannot reach %s: %v; check the base URL, the network and any proxy", e.Origin(), err),
		}
	}
	return &event.Failure{Code: CodeTransport, Message: fmt.Sprintf("lost %s before its reply was complete: %v; check the network, then resume the session", e.Origin(), cmp.Or(err, io.EOF))}
}

func retryAfter(header string) time.Duration {
	const day = 24 * 60 * 60
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, day) * float64(time.Second))
	}
	if at, err := http.ParseTime(header); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}
