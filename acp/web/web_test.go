package web

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/checkpoint"
	"github.com/deepseek/deepseek/core/feature/commands"
	"github.com/deepseek/deepseek/core/feature/plan"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/session"
)

var say, use = llmtest.Say, llmtest.Use

func TestNoTextIsMarkup(t *testing.T) {
	const markup = `<img src=x onerror="go()">`
	r := newRig(t, coretest.Files, commands.Feature)
	p := r.newPage()
	p.act("set", "mode", core.ModeAskEdits)
	r.API.Script(llmtest.Reply{Reasoning: markup, Text: markup, Calls: []llmtest.Call{
		llmtest.Read(markup), llmtest.Write("a&b.html", markup), {Name: markup, Arguments: "{}"},
	}}, say("done"))
	p.send(markup)
	request := p.request("")
	all := p.html()
	p.act("answer", "request", request, "choice", "allow-once")
	p.ends(1)
	p.act("rename", "title", markup)
	p.shows("is now called")
	for id, html := range p.items {
		if strings.Contains(html, "data-item") {
			all += fmt.Sprint(p.act("unfold", "item", fmt.Sprint(id)).Regions)
		}
	}
	all += p.html() + p.act("list").Regions["list"] + p.act("manage").Dialog
	for _, command := range []string{"/delete", "/status", "/context", "/usage 3", "/credentials"} {
		all += p.send(command).Dialog
	}
	r.Has(all, "&lt;img src=x onerror=&#34;go()&#34;&gt;", "a&amp;b.html")
	r.Lacks(all, "<img", `"go()"`)
}

func TestAnApprovalIsSettledByAnyTab(t *testing.T) {
	r := newRig(t, coretest.Files)
	p := r.newPage()
	p.act("set", "mode", core.ModeAskEdits)
	r.API.Script(use(llmtest.Write("a.txt", "one\n")), use(llmtest.Write("b.txt", "two\n")), say("done"))
	p.send("go")
	first := p.request("")
	r.Has(p.regions["request"], "Make this edit?", "<ins", "one", "Yes, once", "accept the rest", `data-choice="reject-once"`)
	r.Has(p.act("list").Regions["list"], "Waiting for you")

	late := r.pageOf(p.session)
	late.act("answer", "request", late.request(""), "choice", "reject-once", "note", "use b")
	second := p.request(first)
	r.Has(p.refused("answer", "request", first, "choice", "allow-once"), "answered already")
	r.Has(string(r.API.Last().Body), "use b")
	p.act("answer", "request", second, "choice", "allow-once")
	p.ends(1)
	late.ends(1)
	r.Equal([]bool{r.Exists("a.txt"), r.Exists("b.txt")}, []bool{false, true})
	r.Equal(late.transcript(), p.transcript())
	r.Has(p.transcript(), "not allowed", "Review what has changed")
}

func TestATabThatComesBackMissesNothing(t *testing.T) {
	r := newRig(t, coretest.Files)
	p := r.newPage()
	hold := make(chan struct{})
	r.API.Script(llmtest.Reply{Reasoning: "hm", Text: "One.\n\nTwo.\n\nThree", Hold: hold, Calls: []llmtest.Call{llmtest.Write("a", "b")}}, say("Last."))
	p.send("go")
	p.shows("Three")
	r.pageOf(p.session).shows("One.", "Three")
	p.body.Close()
	close(hold)
	r.Check(r.Engine.Session(p.session).Wait(t.Context())) // with no tab reading

	p.connect()
	p.ends(1)
	fresh := r.pageOf(p.session)
	r.Equal(p.transcript(), fresh.transcript())
	r.Equal(strings.Count(p.transcript(), "<p>Three</p>"), 1)
}

func TestAStalledTabHoldsNothingUp(t *testing.T) {
	r := newRig(t)
	stalled, p := r.newPage(), r.newPage()
	r.Equal(stalled.session, p.session)
	for turn := 1; turn <= 6; turn++ { // That is 9 MB of HTML, which is more than a connection holds.
		r.API.Script(say("ok"))
		p.send(strings.Repeat("&", 300_000))
		p.ends(turn)
	}
	stalled.connect()
	stalled.ends(6)
}

func TestSteeringQueueingAndStopping(t *testing.T) {
	r := newRig(t, commands.Feature)
	p := r.newPage()
	r.API.Script(llmtest.Reply{Text: "Half", Hold: llmtest.Forever()})
	p.send("first")
	p.shows("Half")
	p.send("steer")
	p.act("send", "text", "later\r\nthen", "queue", "1")
	p.shows("Next step", "Next turn")
	r.Has(p.refused("send", "text", "/hooks", "queue", "1"), "Only a prompt can be queued")
	r.Has(p.refused("fork"), "the agent is working")
	r.Has(p.refused("close"), "the agent is working")
	r.Equal(p.act("withdraw", "message", attribute(p.regions["queue"], "data-message")).Draft.Text, "steer")
	r.Equal(p.act("stop").Draft.Text, "later\nthen")
	p.ends(1)
	r.Has(p.transcript(), "Half", "Stopped after")
}

func (r *rig) allowDeleting() {
	r.Engine.Remove = func(_ context.Context, id string) error {
		_, err := r.Engine.Store.Delete([]string{id}, func(string, *session.Stored) {})
		return err
	}
}

func TestDeletingWhileAnotherTabLists(t *testing.T) {
	r := newRig(t)
	r.allowDeleting()
	for range 20 {
		r.API.Script(say("ok"))
		p := r.newPage()
		p.send("hello")
		p.ends(1)
		var listing sync.WaitGroup
		listing.Go(func() {
			for range 5 {
				r.act("list")
			}
		})
		r.act("delete", "id", p.session, "confirmed", "1")
		listing.Wait()
	}
}

func TestManagingSessions(t *testing.T) {
	r := newRig(t, commands.Feature)
	r.allowDeleting()
	p := r.newPage()
	r.Equal(r.act("new").Go, p.session)
	r.API.Script(say("ok"), say("ok"))
	p.send("about apples")
	p.ends(1)
	r.Write("../other/a", "")
	r.Has(r.act("folders", "dir", "..").Dialog, "other", "Recent")
	other := r.pageOf(r.act("new", "dir", "../other").Go)
	other.send("about pears")
	other.ends(1)
	other.act("rename", "title", "Fruit")

	list := func(query string) string { return r.act("list", "query", query).Regions["list"] }
	r.Has(list(""), "about apples", "Fruit", ">project<", ">other<")
	r.Has(list("PEARS about"), "Fruit")
	r.Lacks(list("pears"), "apples")
	r.Has(p.act("export").Download.Text, "about apples")

	fork := r.pageOf(p.act("fork").Go)
	fork.shows("about apples")
	r.Has(r.act("delete", "id", p.session).Dialog, "for good?")
	r.Has(list(""), p.session)
	p.act("delete", "id", p.session, "confirmed", "1")
	r.Lacks(list(""), p.session)
	r.Has(p.refused("stream"), "There is no such session")

	fork.act("close")
	r.Has(fork.refused("stream", "epoch", fork.cursor.Epoch), "was closed") // A second tab connects again.
	r.Open(core.Options{Resume: fork.session})                              // It stands in for another process.
	r.Has(fork.refused("stream"), "open in another process")
	r.Has(other.refused("send", "text", "/nonsense"), "There is no command /nonsense")
}

func TestAPlanIsShownOnceAndAgainWhenReopened(t *testing.T) {
	r := newRig(t, plan.Feature("Only look."))
	p := r.newPage()
	r.API.Script(use(llmtest.Tool("exit_plan_mode", llmtest.Args{"plan": "# Boil\n"})), say("ok"))
	p.send("/plan tea")
	p.act("answer", "request", p.request(""), "option-0", "0")
	p.ends(1)
	r.Equal(strings.Count(p.transcript(), "prose plan"), 1)
	p.act("close")
	r.pageOf(p.session).shows("prose plan", "Boil")
}

func TestAFolderThatIsGone(t *testing.T) {
	r := newRig(t)
	r.Write("../gone/a", "")
	p := r.pageOf(r.act("new", "dir", "../gone").Go)
	r.API.Script(say("ok"), say("ok"))
	r.Equal(p.send("hello").Notice, "")
	p.ends(1)
	r.Check(os.RemoveAll(r.Root + "/gone"))
	r.Has(p.send("again").Notice, "is gone. Restore it")
	p.ends(2)
	p.act("close")
	r.Has(r.refused("new", "dir", "../gone"), "name a directory that exists")
	r.pageOf(p.session).shows("hello", "is gone, so it continues in")
}

func (p *page) upload(text string, file []byte) (int, string) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, err := form.CreateFormFile("image", "a.png")
	p.Check(err)
	_, err = part.Write(file)
	p.Check(err, form.WriteField("session", p.session), form.WriteField("text", text), form.Close())
	return p.read(p.do("POST", p.base+"/api/send", &body, "Content-Type", form.FormDataContentType(), keyHeader, p.key)) //nolint:bodyclose // read does.
}

func TestImages(t *testing.T) {
	r := newRig(t)
	p := r.newPage()
	status, why := p.upload("look", []byte("<svg/>"))
	r.Equal(status, http.StatusUnprocessableEntity)
	r.Has(why, "a.png")

	huge, err := http.NewRequestWithContext(t.Context(), http.MethodPost, r.base+"/api/send", io.LimitReader(zeros{}, maxUpload+1))
	r.Check(err)
	huge.ContentLength = maxUpload + 1
	huge.Header = http.Header{keyHeader: {r.key}, "Expect": {"100-continue"}}
	response, err := (&http.Client{Jar: r.client.Jar, Transport: &http.Transport{ExpectContinueTimeout: coretest.Patience}}).Do(huge)
	r.Check(err)
	_, why = r.read(response)
	r.Has(why, "A message can hold 64 MB")

	var picture bytes.Buffer
	r.Check(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4, 4))))
	r.API.Script(say("A square."))
	_, done := p.upload("/help", picture.Bytes())
	r.Has(done, `"keepImages":true`)
	if status, why := p.upload("", picture.Bytes()); status != http.StatusOK {
		t.Fatal(why)
	}
	p.ends(1)
	_, served := r.read(r.post("image", "session", p.session, "id", attribute(p.transcript(), "data-image"))) //nolint:bodyclose // read does.
	r.Equal(served, picture.String())
	p.refused("image", "id", "../../credentials.yaml")
}

type zeros struct{}

func (zeros) Read(to []byte) (int, error) {
	clear(to)
	return len(to), nil
}

func TestReviewingAndGoingBack(t *testing.T) {
	r := &rig{Rig: coretest.New(t, coretest.Files)}
	r.Mount(checkpoint.Feature(checkpoint.DefaultConfig(r.DSHHome)))
	r.serve(Options{}, Address{})
	p := r.newPage()
	r.API.Script(use(llmtest.Write("a.txt", "one\n")), say("ok"), use(llmtest.Write("b.txt", "two\n")), say("ok"), say("again"))
	p.send("first")
	p.ends(1)
	p.send("second")
	p.ends(2)
	r.Has(p.act("changes").Regions["changes"], "a.txt", "b.txt")
	r.Lacks(p.act("changes", "scope", "turn").Regions["changes"], "a.txt")
	r.Has(p.send("/rewind").Dialog, "first", "second")
	r.Has(p.send("/undo").Dialog, "second", "would change", "b.txt")
	r.Equal(r.Exists("b.txt"), true)

	back := p.act("rewind", "turn", "2", "what", "both")
	r.Equal([]any{back.Draft.Text, r.Exists("b.txt")}, []any{"second", false})
	p = r.pageOf(back.Go)
	p = r.pageOf(p.act("rewind", "turn", "1", "what", "conversation", "text", "reworded").Go)
	p.shows("reworded", "again")
	p.ends(1)
	r.Has(p.act("changes", "scope", "turn").Regions["changes"], "No file has changed")
	r.Lacks(p.transcript(), "first")
	r.Equal(r.Exists("a.txt"), true)
}

func TestCompletion(t *testing.T) {
	r := newRig(t, commands.Feature)
	r.Write("src/my file.go", "")
	p := r.newPage()
	for before, want := range map[string]string{
		"/ren": "/rename ", "/permissions rea": "read-only ", "see @myf": `@"src/my file.go" `, "a /ren": "",
	} {
		r.Equal(attribute(p.act("complete", "before", before).Regions["menu"], "data-word"), want)
	}
	r.Has(p.send("/help").Dialog, "/rename", "/fork")
	r.Has(p.act("models").Dialog, "deepseek-flash")
	p.send("/model low")
	p.shows("deepseek-flash low")
}

func TestAGuestShowsOnlyItsHost(t *testing.T) {
	r := &rig{Rig: coretest.New(t, commands.Feature)}
	r.serve(Options{Guest: true}, Address{})
	r.Chat("from the terminal")
	r.API.Script(say("shared"))
	r.app.Follow(r.Session())
	p := r.newPage()
	p.send("from the browser")
	p.shows("from the terminal", "shared")
	for _, action := range []string{"list", "folders", "fork", "close", "rewind", "key", "delete"} {
		r.Has(p.refused(action), "belongs to the terminal")
	}
	r.Has(p.refused("send", "text", "/new"), "belongs to the terminal")

	r.Restart()
	r.app.Follow(r.Session())
	r.Has(p.refused("send", "text", "for the last one"), "has left this session")
	p.connect()
	r.Equal(p.cursor.Session, r.Session().ID())
	r.Check(r.app.Close())
	r.OK("/rename still open")
}

// storeLongSession stores one with so many steps, and returns its id.
func (r *rig) storeLongSession(steps int) string {
	const turnSteps = 10
	header := session.NewHeader(r.Dir)
	log := r.Engine.Store.Create(header)
	log.Keep()
	seq := 0
	add := func(all ...event.Data) {
		for _, data := range all {
			r.Check(log.Append(event.Event{Seq: seq, Time: 1, Data: data}))
			seq++
		}
	}
	for turn := 1; turn <= steps/turnSteps; turn++ {
		add(event.TurnStart{Turn: turn})
		for step := 1; step <= turnSteps; step++ {
			at, id := event.At{Turn: turn, Step: step}, fmt.Sprint("call", seq)
			add(event.StepStart{At: at})
			if step == 1 {
				add(event.UserMessage{Message: event.NewPrompt("", event.Text{Text: fmt.Sprintf("prompt %d.", turn)})})
			}
			read := event.ToolCall{ID: id, Name: "read", Arguments: `{"file_path": "main.go"}`}
			words := event.Text{Text: "I will read **this** next:\n```go\nfunc main() {}\n```"}
			result := event.ToolResult{CallID: id, Content: event.Blocks{event.Text{Text: strings.Repeat("a line of the file\n", 50)}}}
			add(event.AssistantMessage{At: at, Message: event.NewMessage(event.Source{Kind: event.FromModel}, words, read)},
				event.ToolStarted{At: at, CallID: id, Name: read.Name, Arguments: read.Arguments},
				event.ToolFinished{At: at, Message: event.NewResult(result)}, event.StepEnd{At: at})
		}
		add(event.TurnEnd{Turn: turn, Reason: event.Reason{Kind: event.Completed}})
	}
	r.Check(log.Close())
	return header.ID
}

func TestALongSessionOpensAtItsEnd(t *testing.T) {
	r := newRig(t, coretest.Files)
	p := r.pageOf(r.storeLongSession(200))
	r.Equal(len(p.items), pageItems)
	r.Has(p.transcript(), "prompt 20.")
	for p.cursor.First > 0 {
		p.connect("earlier", "1")
	}
	r.Equal(strings.Count(p.transcript(), `class="prompt"`), 20)
	r.Equal(strings.Count(p.transcript(), "main.go"), 200)
}

func BenchmarkOpeningFiveThousandSteps(b *testing.B) {
	r := newRig(b, coretest.Files)
	id := r.storeLongSession(5000)
	for b.Loop() {
		p := r.pageOf(id)
		b.StopTimer()
		p.act("close")
		b.StartTimer()
	}
}
