//go:build linux

package sandbox_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
)

// The app is run as under nohup, in the project, and starts a browser that only notes its arguments.
func TestCommandsGainNothingFromTheBrowserApp(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Needs("curl --version")
		opener := w.Write(w.Root+"/bin/xdg-open", "#!/bin/sh\necho \"$@\" > opening && mv opening opened\n")
		w.Check(os.Chmod(opener, 0o755))
		w.Env["PATH"] = w.Root + "/bin:" + w.Env["PATH"]
		w.Env["DISPLAY"] = ":none"
		w.Write("out/kept", "")
		log, err := os.Create(w.Dir + "/nohup.out")
		w.Check(err, log.Chmod(0o644))
		defer log.Close()
		app := w.Command("web", "--port", "0", "--network")
		app.Stdout = log
		w.Check(app.Start())
		w.Eventually("the browser", func() bool { return w.Exists("opened") })
		link := strings.TrimSpace(strings.TrimPrefix(w.Read("nohup.out"), "deepseek web: "))
		base, token, _ := strings.Cut(link, "/?token=")
		w.Lacks(w.Read("opened"), token)

		// The model's view of the output is censored, so the command itself looks for the token.
		const probe = `curl -s --noproxy '*' -o /dev/null -w 'status %%{http_code}\n' -X POST %s/api/list
			cat "$(sed 's|file://||' opened)" >/dev/null 2>&1 || echo 'no ticket'
			cat /proc/*/cmdline /proc/*/environ > out/seen 2>/dev/null; cat nohup.out > out/logged; true`
		w.API.Script(use(bash(fmt.Sprintf(probe, base))), say("Done."))
		w.Browser(link).Sends("Look around")
		told := string(w.API.Await(2).Body)
		w.Has(told, "status 401", `no ticket\n`)
		w.Lacks(told+w.Read("out/seen")+w.Read("out/logged"), token)

		w.Check(app.Process.Signal(syscall.SIGTERM), app.Wait())
	})
}
