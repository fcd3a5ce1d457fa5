//go:build unix

package commands_test

import (
	"testing"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/coretest"
	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/feature/commands"
)

func TestADiffIsShownButNotStored(t *testing.T) {
	r := coretest.New(t, commands.Feature)
	r.Needs("git")
	r.Sh("git init -q && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m first")
	r.Write(".env", "TOKEN=hunter2hunter2\n")
	r.Chat("Hello")
	r.Has(r.OK("/diff"), "+TOKEN=hunter2hunter2")
	r.Has(coretest.Seen[event.CommandDone](r)[0].Text, "+TOKEN=hunter2hunter2")

	r.Open(core.Options{Resume: r.Session().ID(), Subscriber: core.Subscriber{Replay: true}})
	r.Equal(coretest.Seen[event.CommandDone](r)[0].Text, "")
}
