package web

import (
	"cmp"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/session/attachment"
)

// send takes what is in the composer: a prompt, a command, or a shell command after a "!".
func (v *visit) send() (outcome, error) {
	typed := strings.TrimRight(strings.TrimLeft(v.text("text"), "\n"), " \n")
	if v.agent != "" {
		return outcome{}, v.tellSubagent(typed)
	}
	name, args := core.SplitCommand(strings.TrimSpace(typed))
	command, known := v.session.Command(core.Typed(strings.TrimSpace(typed)))
	own, isOwn := ownCommand(name, args)
	script, isShell := strings.CutPrefix(typed, "!")
	queued := v.FormValue("queue") != ""
	switch {
	case queued && (isOwn || isShell || command.Run != nil):
		return outcome{}, phrase.Errorf("Only a prompt can be queued; send this to run it now.")
	case isOwn:
		done, err := v.runOwn(own, args)
		done.KeepImages = true
		return done, err
	case isShell:
		return outcome{KeepImages: true}, v.shell(script)
	case !known && core.MeantAsCommand(typed):
		return outcome{}, phrase.Errorf("There is no command /%s. A space before it sends it as text.", name)
	}

	in, err := v.input(typed)
	if err != nil {
		return outcome{}, err
	}
	if !queued {
		in.Queue = event.NextStep
	}
	if command.Run == nil {
		_, err := v.session.Send(v.app.ctx, in)
		return outcome{Notice: v.folderWarning()}, err
	}
	defer v.operate()()
	receipt, err := v.session.Send(v.app.ctx, in)
	result := cmp.Or(receipt.Command, &core.CommandResult{})
	if result.ID == "" { // Otherwise the transcript has all that there is to say.
		return outcome{}, err
	}
	return v.switchTo(result.Switch)
}

// folderWarning returns "" unless the session's directory has gone since it was opened.
func (v *visit) folderWarning() string {
	if isDirectory(v.session.Dir()) {
		return ""
	}
	return v.say("The folder %s is gone. Restore it, or start a session in another.", v.session.Dir())
}

// input returns some words with the form's images.
func (v *visit) input(typed string) (core.Input, error) {
	var sources []attachment.Source
	if v.MultipartForm != nil {
		for _, file := range v.MultipartForm.File["image"] {
			open := func() (io.ReadCloser, error) { return file.Open() }
			sources = append(sources, attachment.Source{Name: file.Filename, Open: open})
		}
	}
	images, err := v.app.engine.Attachments.AdmitAll(sources)
	in := core.Typed(typed)
	if strings.TrimSpace(typed) == "" {
		in.Content = nil
	}
	for _, image := range images {
		in.Content = append(in.Content, core.Picture{Candidate: image})
	}
	if err == nil && in.Content == nil {
		err = phrase.Errorf("There is nothing to send.")
	}
	return in, err
}

// operate shows the session as working until done is called.
func (v *visit) operate() (done func()) {
	count := func(change int32) {
		v.conversation.operations.Add(change)
		v.app.sessions.changes.announce()
	}
	count(1)
	return func() { count(-1) }
}

// shell runs the user's own command. The transcript shows it as it does the model's.
func (v *visit) shell(script string) error {
	if strings.TrimSpace(script) == "" {
		return phrase.Errorf("Give a command after the !, as in !git status")
	}
	done, c := v.operate(), v.conversation
	v.app.spawn(func() {
		defer done()
		if err := c.session.Shell(v.app.ctx, script, nil); err != nil {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.add("notice", notice{"error", phrase.Of(err)})
		}
	})
	return nil
}

// switchTo goes on in a session that continues this one, if an id is given.
func (v *visit) switchTo(id string) (outcome, error) {
	switch {
	case id == "":
		return outcome{}, nil
	case v.app.sessions.opts.Guest:
		return outcome{Notice: v.say("To go on there, enter /resume %s in the terminal.", id)}, nil
	}
	_, err := v.app.sessions.succeed(v.conversation, id)
	return outcome{Go: id}, err
}

func (v *visit) tellSubagent(words string) error {
	subagent, err := v.conversation.subagent(v.agent)
	switch {
	case err != nil:
		return err
	case v.MultipartForm != nil && len(v.MultipartForm.File) > 0, words == "":
		return phrase.Errorf("A subagent takes only text.")
	}
	return subagent.Send(words)
}

// stop ends the turn. What was waiting returns to the composer.
func (v *visit) stop() (outcome, error) {
	if v.agent != "" {
		subagent, err := v.conversation.subagent(v.agent)
		subagent.Stop()
		return outcome{}, err
	}
	v.conversation.mu.Lock()
	working := v.conversation.Working
	v.conversation.mu.Unlock()
	reach := core.AndInbox
	if !working && v.conversation.operations.Load() == 0 { // Only they are left to stop.
		reach = core.AndSubagents
	}
	return outcome{Draft: draftOf(v.session.Interrupt(reach)...)}, nil
}

// detach lets the command that the turn waits for go on as a job.
func (v *visit) detach() (outcome, error) { return outcome{}, v.session.Detach() }

// withdraw returns a waiting message to the composer.
func (v *visit) withdraw() (outcome, error) {
	waiting := v.session.Snapshot().Waiting
	for _, message := range slices.Concat(waiting.Steering, waiting.Queued) {
		if message.ID == v.FormValue("message") && v.session.Withdraw(message.ID) {
			return outcome{Draft: draftOf(message)}, nil
		}
	}
	return outcome{}, phrase.Errorf("The agent has read that already.")
}

func draftOf(messages ...*event.Message) (d draft) {
	var texts []string
	for _, message := range messages {
		texts = append(texts, cmp.Or(message.Typed, message.Content.Text()))
		for _, image := range event.All[event.Image](message.Content) {
			d.Images = append(d.Images, image.Attachment)
		}
	}
	d.Text = strings.Join(texts, "\n\n")
	return d
}

// image serves one of a session's images. The page cannot link to it, as a link carries no key.
func (a *App) image(w http.ResponseWriter, r *http.Request) {
	v := a.newVisit(r)
	leave, err := v.enter()
	if err != nil {
		v.refuse(w, err)
		return
	}
	defer leave()
	data, err := v.session.Image(event.Attachment{ID: r.FormValue("id")})
	if err != nil {
		v.refuse(w, err)
		return
	}
	w.Header().Set("Content-Type", http.DetectContentType(data))
	_, _ = w.Write(data) // The page may have gone.
}

// unfold fills in what an item shows only once it is opened.
func (v *visit) unfold() (outcome, error) {
	one := v.feed.item(v.number("item"))
	if one.Template != "call" && one.Template != "thought" {
		return outcome{}, phrase.Errorf("That is no longer here; reload the page.")
	}
	body := v.renderItem(one.Template+"-body", one)
	return outcome{Regions: map[string]string{"body-" + v.FormValue("item"): body}}, nil
}
