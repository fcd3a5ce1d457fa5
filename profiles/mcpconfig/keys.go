package mcpconfig

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deepseek/deepseek/core/base/text"
)

// A reader takes the value of one key.
type reader func(jsontext.Value) error

// readers are by a key's spellings, which spaces separate. Case and punctuation do not count.
type readers map[string]reader

var (
	errUnknown   = errors.New("is not a known key; correct it")
	errWrongType = errors.New("has the wrong type; correct it")
)

// read fills the entry from its members, in any program's words.
func (l *Listed) read(content string, members object, own Lookup) {
	if members == nil {
		l.Err = fmt.Errorf("line %d: it must be an object, with a command or a url", l.Line)
		return
	}
	if text.Intact(string(l.Written)) != nil {
		l.Err = text.Intact(content)
		return
	}
	mayBeOurs := own != nil && l.section == "servers"
	l.Pasted = !mayBeOurs || members["transport"].Kind() != '"' || members.refersToVariables()
	if members["transport"].Kind() == '{' { // Some programs keep the connection's keys apart.
		inner := members["transport"].object()
		delete(members, "transport")
		maps.Copy(members, inner)
	}
	l.Err = l.readKeys(content, members, l.keys())
	if l.Err == nil {
		l.Err = l.readKeys(content, members["oauth"].object(), l.OAuth.keys())
	}
	if l.Transport == "" && l.Command != "" {
		l.Transport = Stdio
	}
	if l.Transport == "" && l.URL == "" {
		l.Err = cmp.Or(l.Err, errors.New("it needs a command or a url"))
	}
	l.Transport = cmp.Or(l.Transport, HTTP)
	switch {
	case !l.Pasted:
		l.Err = cmp.Or(l.Err, l.checkNames(own))
	case mayBeOurs:
		l.Err = cmp.Or(l.Err, l.checkValues(own))
	}
	l.Err = cmp.Or(l.Err, l.check())
}

// refersToVariables reports whether an entry has a ${NAME} where our own form could not.
func (o object) refersToVariables() bool {
	has := func(key string) bool { return strings.Contains(string(o[key].Value), "${") }
	return has("env") || has("headers") || has("url") && o["headers"].Value == nil
}

// readKeys returns the first mistake. It reads the rest all the same, as one of them may turn the server off.
func (l *Listed) readKeys(content string, members object, known readers) (first error) {
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if members[key].Kind() == 'n' || isComment(key) {
			continue
		}
		var err error
		switch read := known.find(key, text.Alike); {
		case read != nil:
			err = read(members[key].Value)
		case !l.Pasted || known.find(key, text.Resembles) != nil: // A slip may have been meant to restrict it.
			err = errUnknown
		default:
			l.Remarks = append(l.Remarks, fmt.Sprintf("%q has no effect here", text.Brief(key, 40)))
		}
		if err != nil && first == nil {
			first = fmt.Errorf("line %d: %q %w", members[key].line(content), "/"+key, err)
		}
	}
	return first
}

func (r readers) find(key string, same func(written, name string) bool) reader {
	for spellings, read := range r {
		if slices.ContainsFunc(strings.Fields(spellings), func(name string) bool { return same(key, name) }) {
			return read
		}
	}
	return nil
}

func (e *Entry) keys() readers {
	known := readers{
		"transport type transportType": with(e.setTransport),
		"command": with(func(command words) {
			if len(command) > 0 {
				e.Command = command[0]
				e.Args = slices.Concat(command[1:], e.Args)
			}
		}),
		"args":                  with(func(args []scalar) { e.Args = append(e.Args, texts(args)...) }),
		"cwd":                   into(&e.Cwd),
		"url serverUrl httpUrl": into(&e.URL),
		"env environment":       mapping(&e.Env, "%s"),
		"headers httpHeaders":   mapping(&e.Headers, "%s"),
		"oauth":                 ignored, // It has keys of its own.
		"scopes":                e.OAuth.keys()["scopes scope"],

		"enabled":                     with(e.enable),
		"disabled":                    with(func(off bool) { e.enable(!off) }),
		"failOnStartupError required": into(&e.FailOnStartupError),
		"timeoutMs":                   duration(&e.TimeoutMs, 1),
		"toolTimeoutSec":              duration(&e.TimeoutMs, 1000),
		"timeout":                     e.readTimeout,
		"startupTimeoutMs":            duration(&e.StartupTimeoutMs, 1),
		"startupTimeoutSec":           ignored, // It is when Codex gives up, not how long a request should wait.

		"enabledTools includeTools allowedTools": into(&e.EnabledTools),
		"disabledTools excludeTools":             into(&e.DisabledTools),
		"tools":                                  e.readTools,
		"defaultToolsApprovalMode":               readApproval,

		"name title description note notes": ignored,
		"headersHelper httpHeadersHelper":   refused(`is not supported; give "headers" a variable, or log in`),
		"envFile":                           refused(`is not supported; give "env" the variables, as ${NAME}`),
	}
	if e.Pasted { // These are Codex's, and stand for references.
		known["envHttpHeaders"] = mapping(&e.Headers, "${%s:-}")
		known["bearerTokenEnvVar"] = with(func(name string) { put(&e.Headers, "Authorization", "Bearer ${"+name+"}") })
		known["bearerToken"] = with(func(token string) { put(&e.Headers, "Authorization", "Bearer "+token) })
		known["envVars"] = with(func(names []string) {
			for _, name := range names {
				put(&e.Env, name, cmp.Or(e.Env[name], "${"+name+":-}"))
			}
		})
	}
	return known
}

func (o *OAuth) keys() readers {
	return readers{
		"clientId":                            into(&o.ClientID),
		"clientSecret":                        into(&o.ClientSecret),
		"redirectUrl redirectUri callbackUrl": into(&o.RedirectURL),
		"callbackPort": with(func(port uint16) {
			o.RedirectURL = cmp.Or(o.RedirectURL, fmt.Sprintf("http://localhost:%d/callback", port))
		}),
		"scopes scope":      with(func(scopes words) { o.Scopes = strings.Fields(strings.Join(scopes, " ")) }),
		"statePath enabled": ignored,
	}
}

func (e *Entry) setTransport(name string) {
	switch {
	case text.Alike(name, "http"), text.Alike(name, HTTP), name == "remote", name == "url":
		e.Transport = HTTP
	case name == "local":
		e.Transport = Stdio
	default:
		e.Transport = strings.ToLower(strings.TrimSpace(name))
	}
}

// enable leaves the server off if any key says so.
func (e *Entry) enable(on bool) { e.Enabled = new(on && !e.Disabled()) }

// readTimeout takes milliseconds, but seconds for a number that is too small to be those.
func (e *Entry) readTimeout(value jsontext.Value) error {
	err := duration(&e.TimeoutMs, 1)(value)
	if e.TimeoutMs < 1000 {
		e.TimeoutMs *= 1000
	}
	return err
}

// readTools takes a list of the tools to offer, or Codex's settings for each.
func (e *Entry) readTools(value jsontext.Value) error {
	var each map[string]object
	if json.Unmarshal(value, &each) != nil {
		return with(func(names words) { e.EnabledTools = new([]string(names)) })(value)
	}
	for _, settings := range each {
		if err := readApproval(settings["approval_mode"].Value); err != nil {
			return err
		}
	}
	return nil
}

// readApproval refuses a setting that would have calls ask, rather than let them run unasked.
func readApproval(mode jsontext.Value) error {
	if len(mode) == 0 || string(mode) == `"auto"` || string(mode) == `"approve"` {
		return nil
	}
	return errors.New("has calls ask first, which is done here by an ask rule such as mcp__server; replace it with one")
}

func ignored(jsontext.Value) error { return nil }

func refused(why string) reader { return func(jsontext.Value) error { return errors.New(why) } }

// with returns a reader that passes a value of some type to use.
func with[T any](use func(T)) reader {
	return func(written jsontext.Value) error {
		var value T
		if json.Unmarshal(written, &value) != nil {
			return errWrongType
		}
		use(value)
		return nil
	}
}

func into[T any](target *T) reader { return with(func(value T) { *target = value }) }

// duration reads a number of units, each of so many milliseconds.
func duration(milliseconds *uint, unit float64) reader {
	const longest = 1 << 31
	return func(written jsontext.Value) error {
		n, err := strconv.ParseFloat(strings.Trim(string(written), `"`), 64)
		if err != nil || !(n >= 0) {
			return errWrongType
		}
		*milliseconds = uint(min(n*unit, longest))
		return nil
	}
}

// mapping adds members to a map, with each value put into a format.
func mapping(target *map[string]string, format string) reader {
	return func(written jsontext.Value) error {
		if written.Kind() == '[' && strings.Trim(string(written), "[] \t\n") == "" { // PHP writes an empty one so.
			return nil
		}
		return with(func(members map[string]*scalar) {
			for name, value := range members {
				if value != nil {
					put(target, name, fmt.Sprintf(format, *value))
				}
			}
		})(written)
	}
}

func put(target *map[string]string, name, value string) {
	if *target == nil {
		*target = map[string]string{}
	}
	(*target)[name] = value
}

// A scalar is a text, which may be written as a number or a boolean.
type scalar string

func (s *scalar) UnmarshalJSON(written []byte) error {
	if kind := jsontext.Value(written).Kind(); kind == '0' || kind == 't' || kind == 'f' {
		*s = scalar(written)
		return nil
	}
	return json.Unmarshal(written, (*string)(s))
}

func texts(scalars []scalar) []string {
	all := make([]string, len(scalars))
	for i, s := range scalars {
		all[i] = string(s)
	}
	return all
}

// words are a list of texts, which may be written as one alone.
type words []string

func (w *words) UnmarshalJSON(written []byte) error {
	if jsontext.Value(written).Kind() == '"' {
		written = slices.Concat([]byte("["), written, []byte("]"))
	}
	return json.Unmarshal(written, (*[]string)(w))
}
