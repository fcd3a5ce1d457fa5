//go:build unix

package attach_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/attach"
	"github.com/deepseek/deepseek/core/feature/secret"
	"github.com/deepseek/deepseek/core/feature/usercommand"
	"github.com/deepseek/deepseek/core/llm/llmtest"
	"github.com/deepseek/deepseek/core/permit/rule"
	"github.com/deepseek/deepseek/core/sandbox"
)

func TestMain(m *testing.M) { coretest.Main(m) }

func newRig(t *testing.T) *coretest.Rig {
	r := coretest.New(t, coretest.Files, attach.Feature)
	r.Open(core.Options{Mentions: true})
	return r
}

func TestWhatAMentionAttaches(t *testing.T) {
	r := newRig(t)
	r.Write("a.txt", "one\ntwo\nthree\nfour\n")
	r.Write("b c.txt", "spaced")
	r.Write("odd:7", "named so")
	r.Write("sub/x", "")
	for prompt, want := range map[string]string{
		"See @a.txt.":                  "a.txt",
		"See @a.txt:2-3, and @a.txt:4": "a.txt:2-3 a.txt:4",
		"(@a.txt:2-3) @./a.txt:2-3":    "a.txt:2-3",
		`@"b c.txt" and @"b c.txt":1`:  "b c.txt b c.txt:1",
		"看看，@a.txt:2。":                 "a.txt:2",
		"@odd:7":                       "odd:7",
		"me@a.txt `@a.txt` @none @sub": "",
	} {
		r.Open(core.Options{Mentions: true})
		r.Chat(prompt)
		var names []string
		for _, message := range coretest.Seen[event.UserMessage](r) {
			if name, attached := strings.CutPrefix(message.Source.Plugin, event.AttachedFile); attached {
				names = append(names, name)
			}
		}
		r.Equal(strings.Join(names, " "), want)
		r.Equal(r.Notices(), "")
	}
}

func TestOnlyTheLinesAskedForAreAttached(t *testing.T) {
	r := newRig(t)
	r.Write("a.txt", "alpha\nbeta\ngamma\ndelta\n")
	r.Chat("@a.txt:2-3 @a.txt:4-1 @a.txt:9")
	r.Has(r.Told(), "2: beta\n3: gamma\n")
	r.Lacks(r.Told(), "alpha", "delta")
	r.Has(r.Notices(), "a.txt:4-1 is not attached", "a.txt:9 is not attached: offset 9 is beyond the end")
}

func TestAnAttachedFileCountsAsRead(t *testing.T) {
	r := newRig(t)
	r.Write("seen", "old")
	r.Write("unseen", "old")
	r.Chat("@seen")
	r.Calls(llmtest.Write("seen", "new"), llmtest.Write("unseen", "new"))
	r.Equal([]string{r.Read("seen"), r.Read("unseen")}, []string{"new", "old"})
}

func TestTheReadPolicyHoldsInEveryMode(t *testing.T) {
	r := coretest.New(t, coretest.Files, attach.Feature)
	r.Mount(secret.Feature(secret.Config{Sandbox: &r.Engine.Sandbox}))
	for effect, written := range map[rule.Effect]string{rule.Deny: "Read(denied)", rule.Ask: "Read(asked)"} {
		parsed, err := rule.Parse(effect, written, rule.Origin{})
		r.Check(err)
		r.Engine.Rules.Rules = append(r.Engine.Rules.Rules, parsed)
	}
	r.Write("denied", "withheld")
	r.Write("asked", "withheld")
	r.Write(r.Home+"/.ssh/id_rsa", "withheld")
	r.Check(os.Symlink(r.Write(r.Home+"/diary", "withheld"), r.Dir+"/link"))
	const token = "q8Zk2LmX0vB7nR4tY1wC9dF3"
	r.Write("a/b/c/d/e/f/.env", "API_TOKEN="+token+"\n")
	r.Open(core.Options{Mentions: true, Permissions: core.Permissions{Mode: sandbox.FullAccess}})
	r.Chat("@denied @asked @~/.ssh/id_rsa @link @a/b/c/d/e/f/.env")
	r.Lacks(r.Told(), "withheld", token)
	r.Has(r.Told(), "API_TOKEN=")
	r.Equal(strings.Count(r.Notices(), "is not attached"), 4)
}

func TestAPromptBringsInOnlySoMuch(t *testing.T) {
	r := newRig(t)
	var prompt string
	for i := range 10 {
		r.Write(fmt.Sprint("f", i), strings.Repeat(strings.Repeat("x", 99)+"\n", 1000))
		prompt += fmt.Sprint(" @f", i)
	}
	r.Chat(prompt)
	r.Has(r.Notices(), "f9 is not attached: the limit")
	r.Equal(len(r.Told()) < 320<<10, true)
}

func TestAScriptsPromptAttachesNothing(t *testing.T) {
	r := coretest.New(t, coretest.Files, attach.Feature)
	r.Write("a.txt", "private")
	r.Chat("@a.txt")
	r.Lacks(r.Told(), "private")
}

func TestAFileGivenToACommandIsAttachedOnce(t *testing.T) {
	r := coretest.New(t, coretest.Files, attach.Feature, usercommand.Feature())
	r.Write(".claude/commands/see.md", "See @$1 and @b.txt:2")
	r.Write("a.txt", "alpha")
	r.Write("b.txt", "beta\ngamma\n")
	for _, mentions := range []bool{true, false} {
		r.Open(core.Options{Mentions: mentions})
		r.Chat("/see @a.txt")
		r.Equal(strings.Count(r.Told(), "1: alpha"), 1)
		r.Has(r.Told(), "2: gamma")
		r.Lacks(r.Told(), "beta")
	}
}
