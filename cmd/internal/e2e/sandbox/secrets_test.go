//go:build unix

package sandbox_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/llm/llmtest"
)

// madeUp returns a secret. All of them hold secretCore.
func madeUp(n int) string { return fmt.Sprintf("%dq%s%dZ", n, secretCore, n) }

const secretCore = "7Lm2Xv9Rt4Kp"

func hiddenAs(label string) string { return "[" + label + " hidden by deepseek]" }

// sentText returns the text of every message that the provider has had.
func sentText(w *e2e.World) string {
	var all []string
	for _, request := range w.API.Requests() {
		all = append(all, request.Texts("user")...)
		all = append(all, request.Texts("tool")...)
	}
	return strings.Join(all, "\n")
}

func TestSecretsServeCommandsButDoNotReachTheProvider(t *testing.T) {
	for _, mode := range []string{"workspace-write", "danger-full-access"} {
		t.Run(mode, func(t *testing.T) {
			w := e2e.ConfinedWorld(t)
			w.Env["DATABASE_URL"] = "postgres://shop:" + madeUp(1) + "@localhost/shop"
			w.Write(".env", "PORT=3000\nPOSTGRES_PASSWORD=postgres\nSTRIPE_KEY="+madeUp(2)+"\nDB_PASSWORD=tiger\n")
			w.Write(".env.production", "\uFEFFexport JWT_SECRET='"+madeUp(3)+"'\r\n")
			w.Write(".npmrc", "//npm.test/:_authToken="+madeUp(4)+"\n")
			w.Write(w.Home+"/.bashrc", "export GH_TOKEN="+madeUp(5)+"\n. ~/.tokens\n")
			w.Write(w.Home+"/.tokens", "export HF_TOKEN="+madeUp(6)+"\n")
			w.Write("AGENTS.md", "Use "+llmtest.Key+" and "+madeUp(2))
			for i := range 30 {
				w.Write(fmt.Sprintf("services/s%d/main.go", i), "")
			}
			w.Write("services/s9/deep/.env", "DEEP_TOKEN="+madeUp(7)+"\n")
			w.Write(w.Root+"/other/.env", "OTHER_TOKEN="+madeUp(8)+"\n")
			w.Write("long.txt", strings.Repeat("x", 1988)+madeUp(2)+"\n")
			const fixture = "API_TOKEN=Aa1Bb2Cc3Dd4Ee5Ff6 tiger postgres"
			w.Write("testdata/.env", fixture)

			results := w.CallsWith([]string{"-s", mode},
				bash("grep -rh DEEP_ services; echo $DATABASE_URL; cat ~/.bashrc ~/.tokens"),
				read(".env"), bash("cat .env.production .npmrc testdata/.env"), bash("cd ../other && cat .env"),
				bash(". ./.env; echo ${#STRIPE_KEY} $DB_PASSWORD | wc -w; echo $STRIPE_KEY; seq 90000; echo $STRIPE_KEY"),
				bash("mkdir new; echo NEW_TOKEN=9q7Lm2X''v9Rt4Kp9Z | tee new/.env.local"),
				read("long.txt"), call("grep", args{"pattern": "x", "path": "long.txt"}),
				call("edit", args{"file_path": ".env", "old_string": "STRIPE_KEY=old\nDB_PASSWORD=", "new_string": "A=1"}))
			w.Has(results[0], "DEEP_TOKEN="+hiddenAs("DEEP_TOKEN"), "GH_TOKEN="+hiddenAs("GH_TOKEN"),
				"postgres://shop:"+hiddenAs("password in DATABASE_URL")+"@localhost/shop")
			w.Has(results[1], "PORT=3000", "POSTGRES_PASSWORD=postgres", "DB_PASSWORD="+hiddenAs("DB_PASSWORD"))
			w.Has(results[2], "JWT_SECRET='"+hiddenAs("JWT_SECRET")+"'", "_authToken="+hiddenAs("_authToken"), fixture)
			w.Has(results[3], "OTHER_TOKEN="+hiddenAs("OTHER_TOKEN"))
			w.Has(results[4], "2\n"+hiddenAs("STRIPE_KEY")+"\n1\n")
			w.Has(results[5], "NEW_TOKEN="+hiddenAs("NEW_TOKEN"))
			w.Has(results[6], "x"+hiddenAs("part of STRIPE_KEY")+"... (line truncated")
			w.Has(results[8], "The nearest lines", hiddenAs("STRIPE_KEY"))
			w.Has(w.Told(), "Use "+hiddenAs("API key")+" and "+hiddenAs("STRIPE_KEY"))

			w.API.Script(say("Again."))
			w.OK("exec", "resume", "--last", "Once more")
			w.Check(w.API.CacheBreak())
			w.Equal(strings.Count(w.Told(), "Instructions from"), 1)
			w.Lacks(sentText(w)+w.Read(w.Logs()[0]), secretCore[:6], llmtest.Key, "=tiger")
		})
	}
}

func TestFilesWithSecretsCanBeWorkedOn(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write(".env", "PORT=3000\nA_TOKEN="+madeUp(1)+"\nDB_PASSWORD='t\"ger'\n")
	w.Write("web/.env.example", "SESSION_SECRET=insecure-local-signing-phrase\n")
	token, password := "A_TOKEN="+hiddenAs("A_TOKEN"), "DB_PASSWORD='"+hiddenAs("DB_PASSWORD")+"'"
	results := w.Calls(read(".env"),
		write(".env", "PORT=4000\n"+token+"\n"+password+"\n"),
		call("edit", args{"file_path": ".env", "old_string": token, "new_string": token + "\nA=1"}),
		call("apply_patch", args{"input": "*** Begin Patch\n*** Update File: .env\n@@\n " + password + "\n+B=2\n*** End Patch"}),
		write("copy", token), bash("echo '"+token+"' > copy"), bash("cd web; cp .env.example .env; cat .env"))
	w.Equal(w.Read(".env"), "PORT=4000\nA_TOKEN="+madeUp(1)+"\nA=1\nDB_PASSWORD='t\"ger'\nB=2\n")
	w.Has(results[4], "Error: "+hiddenAs("A_TOKEN"), "copy the line with a command")
	w.Has(results[5], "Error: "+hiddenAs("A_TOKEN"), "take the value from where it is kept")
	w.Equal(w.Exists("copy"), false)
	w.Has(results[6], "=insecure-local-signing-phrase")
	w.Lacks(sentText(w)+w.Read(w.Logs()[0]), secretCore)
}

func TestSecretsInGitsHistoryAreHidden(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Sh("git init -q; git remote add origin https://me:" + madeUp(1) + "@git.test/shop")
	for _, n := range []int{2, 3} {
		w.Write(".env", "A_TOKEN="+madeUp(n)+"\n")
		w.Write("fixture.py", fmt.Sprintf("password = 'Aa1Bb2Cc3Dd%d'\n", n))
		w.Sh("git add -f .; git -c user.name=t -c user.email=t@git.test commit -qm settings")
	}
	w.Sh("rm .env")
	results := w.Calls(bash("git show HEAD~:.env"), bash("git log -p"), bash("git remote -v"))
	w.Has(results[0], "A_TOKEN="+hiddenAs("A_TOKEN"))
	w.Has(results[1], "+A_TOKEN="+hiddenAs("A_TOKEN #2"), "+password = 'Aa1Bb2Cc3Dd3'")
	w.Has(results[2], "https://me:"+hiddenAs("password in url")+"@git.test/shop")
	w.Lacks(sentText(w), secretCore)
}

func TestOnlyWhatTheUserTypesIsSentAsItIs(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write(".env", "A_TOKEN="+madeUp(1)+"\nB_TOKEN="+madeUp(2)+"\n")
	w.Write(w.Root+"/other/.env", "C_TOKEN="+madeUp(3)+"\n")
	w.API.Script(say("One."))
	w.Sh("cat .env | " + w.Command().Path + " exec 'Is " + madeUp(1) + " right?'")
	w.Has(w.Told(), "Is "+madeUp(1)+" right?", "B_TOKEN="+hiddenAs("B_TOKEN"))

	chat := w.Chat()
	chat.Shell("cat ../other/.env")
	chat.Shows(madeUp(3))
	chat.Asks("Well?", "Two.")
	w.Has(w.Told(), "C_TOKEN="+hiddenAs("C_TOKEN"))
}

func TestSecretsAreHiddenInSkillsAndForSubagents(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Write(".env", "A_TOKEN="+madeUp(1)+"\n")
	w.Write(".dsh/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: Use "+madeUp(1)+"\n---\nPass "+madeUp(1))
	w.API.Script(use(call("subagent", args{"description": "look", "prompt": "Look", "run_in_background": false})),
		use(read(".env")), say("It is "+madeUp(1)), say("Done."))
	w.OK("exec", "/deploy")
	w.Has(sentText(w), "Pass "+hiddenAs("A_TOKEN"), "A_TOKEN="+hiddenAs("A_TOKEN"), "It is "+hiddenAs("A_TOKEN"))
	w.Lacks(sentText(w), secretCore)
}

func TestFullAccessShowsSecretsWithoutTheirRow(t *testing.T) {
	w := e2e.ConfinedWorld(t)
	w.Patch("- {id: secrets, disabled: true}")
	w.Write(".env", "A_TOKEN="+madeUp(1))
	w.Has(w.Calls(bash("cat .env"))[0], hiddenAs("A_TOKEN"))
	w.Has(w.CallsWith([]string{"--yolo"}, bash("cat .env"))[0], madeUp(1))
}
