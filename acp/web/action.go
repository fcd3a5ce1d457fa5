package web

import (
	"encoding/json"
	"errors"
	"net/http"
	"strconv"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/event"
)

// maxUpload bounds a request. All of it is held in memory, since confined commands can read temporary files.
const maxUpload = 64 << 20

// An action is something that the user does. The page posts a form to /api/ and its name.
type action struct {
	run   func(*visit) (outcome, error)
	needs needs
}

type needs int

const (
	// viewing needs the form's session to be open, and changing also keeps it open afterwards.
	viewing needs = 1 << iota
	changing
	// owning is refused by a guest.
	owning
)

func actions() map[string]action {
	return map[string]action{
		"new":     {(*visit).start, 0},
		"list":    {(*visit).list, owning},
		"folders": {(*visit).folders, owning},
		"delete":  {(*visit).delete, owning},

		"manage": {(*visit).manage, viewing},
		"rename": {(*visit).rename, changing},
		"fork":   {(*visit).fork, viewing | owning},
		"close":  {(*visit).close, viewing | owning},
		"export": {(*visit).export, viewing},
		"status": {(*visit).status, viewing},
		"window": {(*visit).window, viewing},
		"usage":  {(*visit).usage, viewing},
		"help":   {(*visit).help, viewing},

		"send":     {(*visit).send, changing},
		"complete": {(*visit).complete, viewing},
		"stop":     {(*visit).stop, viewing},
		"detach":   {(*visit).detach, viewing},
		"withdraw": {(*visit).withdraw, viewing},
		"answer":   {(*visit).answer, viewing},
		"unfold":   {(*visit).unfold, viewing},

		"modes":  {(*visit).modes, viewing},
		"models": {(*visit).models, viewing},
		"set":    {(*visit).set, changing},
		"key":    {(*visit).saveKey, viewing | owning},

		"changes": {(*visit).changes, viewing},
		"points":  {(*visit).points, viewing | owning},
		"preview": {(*visit).preview, viewing | owning},
		"rewind":  {(*visit).rewind, changing | owning},
	}
}

// An outcome is what the page is to do once an action has succeeded.
type outcome struct {
	Go       string            `json:"go,omitzero"` // the id of a session to show
	Dialog   string            `json:"dialog,omitzero"`
	Regions  map[string]string `json:"regions,omitzero"` // HTML, by the id of the element that holds it
	Draft    draft             `json:"draft,omitzero"`
	Notice   string            `json:"notice,omitzero"`
	Download download          `json:"download,omitzero"`
	// KeepImages says that those which were sent had no use, and so return to the composer.
	KeepImages bool `json:"keepImages,omitzero"`
}

// A draft is what goes back to the composer.
type draft struct {
	Text   string             `json:"text"`
	Images []event.Attachment `json:"images,omitzero"`
}

type download struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// A visit is one request of a page's.
type visit struct {
	*http.Request
	app      *App
	language phrase.Language

	// These are set by enter.
	conversation *conversation
	session      *core.Session
	agent        string // the id of the subagent that is being watched, if one is
	feed         *feed  // that subagent's, or else the session's own
}

func (a *App) newVisit(r *http.Request) visit {
	return visit{Request: r, app: a, language: languageOf(r)}
}

// enter opens the session that the form names.
func (v *visit) enter() (leave func(), err error) {
	v.conversation, leave, err = v.app.sessions.visit(v.FormValue("session"))
	if err != nil {
		return nil, err
	}
	v.session = v.conversation.session
	if v.session.ID() == v.FormValue("session") {
		v.agent = v.FormValue("agent")
	}
	if v.feed, err = v.app.sessions.watch(v.conversation, v.agent); err != nil {
		leave()
		return nil, err
	}
	return leave, nil
}

// text returns a field as it was typed: a form turns each line's ending into CRLF.
func (v *visit) text(field string) string { return text.Newlines(v.FormValue(field)) }

// number returns zero for a field that holds none.
func (v *visit) number(field string) int {
	n, _ := strconv.Atoi(v.FormValue(field))
	return n
}

func (v *visit) say(format string, args ...any) string {
	return phrase.New(format, args...).In(v.language)
}

func (v *visit) dialog(template string, data any) (outcome, error) {
	return outcome{Dialog: v.render(template, data)}, nil
}

// region fills the element that has a template's name.
func (v *visit) region(template string, data any) (outcome, error) {
	return outcome{Regions: map[string]string{template: v.render(template, data)}}, nil
}

func (v *visit) refuse(w http.ResponseWriter, err error) {
	status := http.StatusUnprocessableEntity
	if errors.Is(err, errNoHost) {
		status = http.StatusServiceUnavailable // A stream tries again.
	}
	http.Error(w, text.Printable(phrase.Of(err).In(v.language)), status)
}

func (a *App) handle(act action) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := a.newVisit(r)
		done, err := v.perform(act)
		if err != nil {
			v.refuse(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(done) // The page may have gone.
	})
}

func (v *visit) perform(act action) (outcome, error) {
	if v.ContentLength > maxUpload {
		return outcome{}, phrase.Errorf("A message can hold %d MB. Send fewer images, or smaller ones.", maxUpload>>20)
	}
	v.Body = http.MaxBytesReader(nil, v.Body, maxUpload) // It may have given no length.
	if err := v.ParseMultipartForm(maxUpload); err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return outcome{}, err
	}
	if act.needs&owning != 0 && v.app.sessions.opts.Guest {
		return outcome{}, errInTerminal
	}
	if act.needs&(viewing|changing) == 0 {
		return act.run(v)
	}
	leave, err := v.enter()
	if err != nil {
		return outcome{}, err
	}
	defer leave()
	if v.session.ID() != v.FormValue("session") { // It was meant for the one that a guest showed before.
		return outcome{}, errNoHost
	}
	if act.needs&changing != 0 {
		v.app.sessions.keep(v.conversation)
	}
	defer v.app.sessions.changes.announce()
	return act.run(v)
}

var errInTerminal = phrase.Errorf("This session belongs to the terminal; do that there.")
