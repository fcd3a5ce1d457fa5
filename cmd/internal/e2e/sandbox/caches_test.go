//go:build unix

package sandbox_test

import (
	"strings"
	"testing"

	"github.com/deepseek/deepseek/cmd/internal/e2e"
	"github.com/deepseek/deepseek/core/sandbox"
)

// withLayers runs a test on the rung that has copy-on-write caches, if this machine's file system allows them.
func withLayers(t *testing.T, test func(w *e2e.Box)) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		if w.Rung != sandbox.Namespaces {
			w.Skip("the rung has no layers")
		}
		w.Needs(`cd "$(mktemp -d ~/probe.XXXX)" && mkdir l u w &&
			unshare -Urm mount -t overlay -o userxattr,lowerdir=l,upperdir=u,workdir=w none l`)
		test(w)
	})
}

// usersFiles lists the files in the user's caches, with their content.
func usersFiles(w *e2e.Box) string {
	return w.Sh("cd ~; grep -r '' .cache .npm .m2 --exclude-dir=deepseek | sort")
}

func TestCommandsWriteOverTheUsersCaches(t *testing.T) {
	withLayers(t, func(w *e2e.Box) {
		w.Env["GRADLE_USER_HOME"] = w.Root + "/odd, na:me"
		for _, path := range []string{"/.cache/tool/kept", "/.cache/tool/gone", "/.cache/dir/f", "/.npm/f", "/.m2/repository/f"} {
			w.Write(w.Home+path, "users\n")
		}
		w.Write(w.Env["GRADLE_USER_HOME"]+"/f", "users\n")
		before := usersFiles(w)
		succeeds(w, nil, `set -e; cd ~; rm .cache/tool/gone; mv .cache/dir .cache/moved
			for f in .cache/tool/kept .cache/new .npm/f .m2/repository/f "$GRADLE_USER_HOME/f"; do echo ours >>"$f"; done
			cat .cache/tool/kept .cache/moved/f; ls .cache/tool`, "users\nours\nusers\nkept")
		w.Equal(usersFiles(w), before)
		w.Equal(w.Read(w.Env["GRADLE_USER_HOME"]+"/f"), "users\n")

		// What was written is there next time, for file tools too. What was deleted is back.
		results := w.Calls(bash("cat ~/.cache/new ~/.cache/tool/gone"), read("~/.cache/new"), write("~/.cache/new", "x"))
		w.Equal(results[0], "ours\nusers\n")
		w.Has(results[1], "ours")
		w.Has(results[2], "file access denied")

		w.Has(w.Calls(bash("echo mvn clean install"))[0], "seen only by this project's confined commands")
	})
}

func TestTheUsersNewerFilesShow(t *testing.T) {
	withLayers(t, func(w *e2e.Box) {
		w.Write(w.Home+"/.cache/lib/a.jar", "old\n")
		w.Write(w.Home+"/.cache/cleaned/a", "old\n")
		results := around(w.World,
			bash("cd ~/.cache; echo ours >lib/a.jar; rm -r cleaned; mkdir cleaned; touch cleaned/b; cat lib/later.jar"),
			func() { w.Sh("umask 22; echo later >~/.cache/lib/later.jar") },
			bash("cat ~/.cache/lib/*"))
		w.Equal(results[0], "ours\nlater\n")

		if w.Prepare != nil {
			return // Each run hands the unprivileged user every file, which counts as a change to it.
		}
		w.Sh("echo rebuilt >~/.cache/lib/a.jar; touch -d 2001-01-01 ~/.cache/lib/a.jar")
		w.Equal(w.Calls(bash("cd ~/.cache; cat lib/a.jar; ls cleaned"))[0], "rebuilt\na\nb\n")
	})
}

func TestAStoreThatIsMadeAnewGetsItsLayersBack(t *testing.T) {
	withLayers(t, func(w *e2e.Box) {
		w.Write(w.Home+"/.npm/old", "")
		results := around(w.World, bash("touch ~/.npm/first"),
			func() { w.Sh("rm -r ~/.npm; mkdir -m 777 ~/.npm; touch ~/.npm/new") },
			bash("touch ~/.npm/second; ls ~/.npm"))
		w.Equal(results[0], "first\nnew\nsecond\n")
		w.Equal(w.Sh("ls ~/.npm"), "new\n")
	})
}

func TestSessionsAtOnceShareWhatTheyFetch(t *testing.T) {
	withLayers(t, func(w *e2e.Box) {
		w.Write(w.Home+"/.cache/tool/users", "")
		release := make(chan struct{})
		held := use(bash("cat ~/.cache/tool/second"))
		held.Hold = release
		w.API.Script(use(bash("cd ~/.cache/tool; echo 1 >first; cat second")), held)
		before := len(w.API.Requests())
		first := w.Start("exec", "--json", "--ephemeral", "go")
		w.API.Await(before + 2)

		w.Equal(w.Calls(bash("cd ~/.cache/tool; echo 2 >second; cat first"))[0], "1\n")
		w.OK("sessions", "prune") // It must spare layers that are mounted.
		w.API.Script(say("Done."))
		close(release)
		w.Equal(first.Exits(0).Results()[1], "2\n")

		w.Equal(w.Calls(bash("cd ~/.cache/tool; cat first second"))[0], "1\n2\n")
		w.OK("sessions", "prune")
		w.Equal(w.Sh("ls ~/.cache/deepseek/sandbox/projects"), "")
	})
}

func TestCachesAreKeptApart(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		leave := func(mark string) string {
			return `for d in "$XDG_CACHE_HOME" "$GOCACHE" "$npm_config_cache"; do mkdir -p "$d" && echo ` + mark + ` >"$d/` + mark + `"; done`
		}
		const search = `grep -rhs '^left-' ~/.cache "$npm_config_cache" | sort -u`
		const seenByTools = `cat "$XDG_CACHE_HOME"/left-* "$GOCACHE"/left-* "$npm_config_cache"/left-* | sort -u`
		readOnly := []string{"-s", "read-only"}
		w.Equal(w.Calls(bash(leave("left-writing")))[0], "(no output)")
		w.Equal(w.CallsWith(readOnly, bash(leave("left-reading")))[0], "(no output)")
		w.Equal(w.Calls(bash(seenByTools))[0], "left-writing\n")

		// Read-only mode cannot reach what builds use by its real path either.
		stored := strings.Fields(w.Sh("find ~/.cache/deepseek -name left-writing"))
		w.Equal(len(stored), 3)
		w.Equal(w.Writable(readOnly, stored...), []bool{false, false, false})

		w.Write("../other/f", "")
		w.Dir = w.Root + "/other"
		w.Equal(w.Calls(bash(search))[0], "(no output)")
		w.Has(w.Calls(read(stored[0]))[0], "file access denied")
		w.Equal(w.Sh("find ~ -name 'left-*' ! -path '*/deepseek/*'"), "")
	})
}

func TestCredentialsInCachesStayHidden(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Write(w.Home+"/.cache/huggingface/token", "MADEUP\n")
		w.Write(w.Home+"/.cache/huggingface/model", "weights\n")
		w.Write(w.Home+"/.gradle/gradle.properties", "repoPassword=MADEUP\n")
		w.Write(w.Home+"/.gradle/daemon/9/registry.bin", "MADEUP\n")
		const search = `grep -Rs MADEUP ~/.cache ~/.gradle "$GRADLE_USER_HOME"; cat "$XDG_CACHE_HOME/huggingface/model"`
		results := around(w.World, bash(search),
			func() { w.Write(w.Home+"/.cache/huggingface/stored_tokens", "MADEUP\n") },
			bash(search), bash("cd ~/.cache; ln huggingface/token a; cp -r huggingface b; mv huggingface c; cat a b/* c/*"))
		w.Equal(results[0], "weights\n")
		w.Lacks(results[1]+w.Calls(bash(search))[0]+w.Sh("grep -rs MADEUP ~/.cache/deepseek || true"), "MADEUP")
	})
}

func TestARefusedToolGetsAStoreOfItsOwn(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Write(w.Home+"/.nuget/packages/users", "")
		const fetch = `touch "$NUGET_PACKAGES/fetched"`
		results := around(w.World, bash(`ls "$NUGET_PACKAGES"`), func() {}, bash(fetch), bash(fetch))
		if results[0] != "(no output)" { // as it is with layers
			w.Has(results[0], "Run the command again")
		}
		w.Equal(results[1], "(no output)")
		w.Equal(w.Exists(w.Home+"/.nuget/packages/fetched"), false)
	})
}

func TestReadOnlyHasATemporaryFolder(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		w.Write("f", "kept")
		readOnly := []string{"-s", "read-only"}
		for _, flags := range [][]string{readOnly, append(readOnly, "--network")} {
			succeeds(w, flags, `set -e; cd "$(mktemp -d)"; echo x >a; chmod 751 a; touch -d 2001-02-03 a; cp -p a b
				stat -c '%a %y' b`, "751 2001-02-03")
			results := w.CallsWith(flags, bash(`ln -s "$PWD/f" $TMPDIR/link && chmod 777 $TMPDIR/link`), bash(`ln f $TMPDIR/hard`))
			w.Has(results[0], "[exit code: 1]")
			w.Has(results[1], "[exit code: 1]")
		}
		w.Equal(w.Sh("stat -c %a f; ls ~/.cache/deepseek/sandbox/tmp"), "600\n")
	})
}

func TestReadOnlyRunsTests(t *testing.T) {
	for name, project := range map[string]struct{ probe, setUp, command, want string }{
		"pytest": {
			"pytest --version", `echo 'def test_a(tmp_path): (tmp_path / "f").write_text("x")' >test_a.py`,
			"pytest -W error", "1 passed",
		},
		"go": {
			"go version", `echo module m >go.mod; echo 'package m' >a.go`,
			"go vet && go build && echo built", "built",
		},
		"lfs": {
			"git lfs version", `git init -q; git lfs install --skip-repo; git lfs track '*.bin'
				echo a >a.bin; git add -A; git commit -qm a; echo b >a.bin`,
			"git status -s && git diff", "+oid sha256:",
		},
	} {
		t.Run(name, func(t *testing.T) {
			e2e.OnEachRung(t, func(w *e2e.Box) {
				w.Needs(project.probe)
				w.Sh(project.setUp)
				const list = "find . -printf '%p %s %T@\n' | sort"
				before := w.Sh(list)
				succeeds(w, []string{"-s", "read-only"}, project.command, project.want)
				w.Equal(w.Sh(list), before)
				if name == "lfs" { // The snapshot runs Git too.
					w.Has(w.Told(), "a.bin")
				}
			})
		})
	}
}

func TestReadOnlyLetsViteCompileItsConfig(t *testing.T) {
	withLayers(t, func(w *e2e.Box) {
		w.Write("node_modules/.bin/vitest", "")
		results := w.CallsWith([]string{"-s", "read-only"},
			bash("mkdir -p node_modules/.vite-temp && touch node_modules/.vite-temp/a.mjs"), bash("touch node_modules/f"))
		w.Equal(results[0], "(no output)")
		w.Has(results[1], "Read-only file system")
		w.Equal(w.Sh("ls -A node_modules"), ".bin\n")
	})
}

func TestARefusedOverlayCostsOnlyItsStore(t *testing.T) {
	withLayers(t, func(w *e2e.Box) {
		if w.Prepare != nil {
			w.Skip("the mount is made as the current user")
		}
		for _, path := range []string{"/.cache/mounted/f", "/.cache/pip/f", "/.npm/f"} {
			w.Write(w.Home+path, "users\n")
		}
		before := usersFiles(w)
		w.Under(`exec unshare -Urm sh -c 'mount -t tmpfs none ~/.cache/mounted && exec "$@"' sh "$@"`)
		succeeds(w, nil, `set -e; touch "$XDG_CACHE_HOME/new"
			for f in ~/.npm/f ~/.cache/pip/f; do echo ours >>$f; cat $f; done
			echo fetched >~/.cache/pip/new`, "users\nours\nusers\nours")
		w.Has(w.Calls(read("~/.cache/pip/new"))[0], "fetched")
		w.Equal(usersFiles(w), before)
		w.Equal(w.Sh("ls ~/.cache"), "deepseek\nmounted\npip\n")
		w.Has(w.Start("doctor").Exits(0).Stdout, "caches are copy-on-write", w.Home+"/.cache is redirected")
	})
}

func TestDoctorSaysWhenCachesAreRedirected(t *testing.T) {
	e2e.OnEachRung(t, func(w *e2e.Box) {
		if w.Rung == sandbox.Namespaces {
			w.Skip("the rung may have layers")
		}
		w.Has(w.Doctor(0)["sandbox"].Detail, "caches are redirected")
	})
}
