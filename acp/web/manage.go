package web

import (
	"path/filepath"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/phrase"
)

// start goes to an empty session in the form's directory, or in the first one. A guest goes to its host's.
func (v *visit) start() (outcome, error) {
	if v.app.sessions.opts.Guest {
		leave, err := v.enter()
		if err != nil {
			return outcome{}, err
		}
		defer leave()
		return outcome{Go: v.session.ID()}, nil
	}
	return v.startIn(v.directory())
}

// directory returns the form's, which may begin with a ~, or be relative to the first.
func (v *visit) directory() string {
	typed := fspath.ExpandHome(v.FormValue("dir"), v.app.engine.Sandbox.UserHome)
	return filepath.Clean(fspath.Abs(v.app.sessions.opts.Session.Dir, typed))
}

func (v *visit) startBeside() (outcome, error) { return v.startIn(v.session.Dir()) }

func (v *visit) startIn(dir string) (outcome, error) {
	c, err := v.app.sessions.start(dir)
	if err != nil {
		return outcome{}, err
	}
	return outcome{Go: c.session.ID()}, nil
}

// manage offers what can be done with a session.
func (v *visit) manage() (outcome, error) {
	return v.dialog("manage", struct {
		summary
		Subagents []core.Subagent
	}{v.conversation.summary(), v.session.Subagents()})
}

// rename asks for the title first.
func (v *visit) rename() (outcome, error) {
	if v.FormValue("title") == "" {
		return v.dialog("rename", v.conversation.summary().Title)
	}
	_, err := v.session.Send(v.app.ctx, core.Typed("/rename "+v.FormValue("title")))
	return outcome{}, err
}

func (v *visit) fork() (outcome, error) {
	id, err := v.session.Fork()
	if err != nil {
		return outcome{}, err
	}
	return v.switchTo(id)
}

func (v *visit) close() (outcome, error) {
	if err := v.conversation.occupied(); err != nil {
		return outcome{}, err
	}
	if err := v.app.sessions.release(v.conversation); err != nil {
		return outcome{}, err
	}
	return v.startIn("")
}

func (v *visit) confirmDelete() (outcome, error) {
	return v.dialog("delete", v.conversation.summary())
}

// delete asks first. It does not open the session, so that one that is damaged can be deleted too.
func (v *visit) delete() (outcome, error) {
	doomed := summary{ID: v.FormValue("id"), Title: v.FormValue("title")}
	if v.FormValue("confirmed") == "" {
		return v.dialog("delete", doomed)
	}
	if err := v.app.sessions.delete(doomed.ID); err != nil {
		return outcome{}, err
	}
	if doomed.ID == v.FormValue("session") {
		return v.startIn("")
	}
	return outcome{}, nil
}

func (v *visit) export() (outcome, error) {
	if _, err := v.app.engine.Stored(v.session.ID()); err != nil {
		return outcome{}, phrase.Errorf("Nothing of this session has been saved")
	}
	stored, err := v.app.engine.Store.Read(v.session.ID())
	if err != nil {
		return outcome{}, err
	}
	document, err := stored.Markdown()
	return outcome{Download: download{v.session.ID() + ".md", document}}, err
}
