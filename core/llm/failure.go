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

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/text"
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
	detail := cmp.Or(errorText(body), http.StatusText(resp.StatusCode))
	failure := classify(resp.StatusCode, fmt.Sprintf("%s answered %d: %s", e.Origin(), resp.StatusCode, detail))
	failure.RetryAfterMs = float64(retryAfter(resp.Header.Get("Retry-After")).Milliseconds())
	return failure
}

// StreamFailure classifies an error object that arrived in place of a reply.
func StreamFailure(raw jsontext.Value) *event.Failure {
	var object struct {
		Code int `json:"code"`
	}
	if json.Unmarshal(raw, &object, event.Lenient()) != nil || object.Code < 400 || object.Code > 599 {
		object.Code = 0
	}
	return classify(object.Code, "the server reported: "+errorText(raw))
}

// errorText finds the message in an error body, whichever server shaped it.
func errorText(body []byte) string {
	const maxLength = 600
	var value any
	if json.Unmarshal(body, &value, event.Lenient()) == nil {
		for object, ok := value.(map[string]any); ok; object, ok = value.(map[string]any) {
			value = nil
			for _, name := range []string{"detail", "error", "message"} {
				if object[name] != nil {
					value = object[name]
				}
			}
		}
	}
	message, ok := value.(string)
	if !ok && !strings.HasPrefix(strings.TrimSpace(string(body)), "<") {
		message = text.Valid(string(body))
	}
	return strings.TrimSuffix(text.Brief(message, maxLength), ".")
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
	case status == http.StatusRequestEntityTooLarge || containsAny(lower, "context length", "context size", "context window", "prompt is too long"):
		code, advice = CodeOverflow, "the conversation does not fit the model; send less, use /compact, or start a new session"
	case strings.Contains(lower, "content exists risk"):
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
		return &event.Failure{Code: CodeUnreachable, Message: fmt.Sprintf("cannot reach %s: %v; check the base URL, the network and any HTTPS_PROXY", e.Origin(), err)}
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
