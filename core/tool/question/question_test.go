package question_test

import (
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/tool"
	"github.com/deepseek/deepseek/core/tool/question"
	"github.com/deepseek/deepseek/core/view"
)

func TestMain(m *testing.M) { coretest.Main(m) }

type args = llmtest.Args

var (
	say  = llmtest.Say
	use  = llmtest.Use
	call = llmtest.Tool
)

func ask(questions ...args) llmtest.Call {
	return call("ask_user_question", args{"questions": questions})
}

func TestAnswersGoBackToTheModel(t *testing.T) {
	r := coretest.New(t, core.Tools(question.Tool()))
	r.Attend()
	which := args{"id": "way", "question": "Which?", "options": []args{{"label": "left"}, {"label": "right"}}}
	why := args{"id": "why", "question": "Why?"}
	r.API.Script(use(ask(which, why)), use(ask(why)), say("Done."))
	r.Start("go")
	request := r.Answer(view.Reply{Answers: []tool.Answer{
		{ID: "way", Selected: []string{"left"}},
		{ID: "why", Custom: "It is shorter."},
	}})
	r.Equal(request.Questions, []tool.Question{
		{ID: "way", Question: "Which?", Options: []tool.Option{{Label: "left"}, {Label: "right"}}},
		{ID: "why", Question: "Why?"},
	})
	r.Answer(view.Reply{Err: tool.ErrDeclined})
	r.Wait()
	r.Equal(r.API.Last().Texts("tool"), []string{
		`{"answers":[{"id":"way","selected":["left"]},{"id":"why","selected":[],"custom":"It is shorter."}]}`,
		"Error: " + tool.ErrDeclined.Error(),
	})
}

func TestQuestionsThatAreNotAsked(t *testing.T) {
	r := coretest.New(t, core.Tools(question.Tool()))
	which := args{"id": "q", "question": "Which?"}
	results := r.Calls(ask(), ask(args{"id": "q", "question": " "}), ask(which, which), ask(which))
	for i, want := range []string{"must not be empty", "needs its text", "an id of its own", "nobody is there to answer"} {
		r.Has(results[i], "Error: ", want)
	}
	r.Equal(len(coretest.Seen[view.Request](r)), 0)
}
