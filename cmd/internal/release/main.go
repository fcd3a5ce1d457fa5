// Command release builds the archives, wheels and npm packages of a release, and
// their checksums. It needs only Go. Run it from the top of a clone.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// A release is what the flags ask for.
type release struct {
	version string
	out     string
	targets string // joined by commas
	standIn string // a version of Harness's Python client, or empty
}

func main() {
	var r release
	flag.StringVar(&r.version, "version", git("describe", "--tags", "--always", "--dirty"), "the version to stamp")
	flag.StringVar(&r.out, "out", "dist", "the `directory` to write to")
	flag.StringVar(&r.targets, "targets", everyTarget(), "the systems to build for")
	flag.StringVar(&r.standIn, "stand-in", "", "also stand in for the runtime of this `version` of the Python client")
	flag.Parse()
	if err := r.make(); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

// git returns what a command prints, or nothing outside a repository.
func git(args ...string) string {
	out, _ := exec.Command("git", args...).Output()
	return strings.TrimSpace(string(out))
}

func (r release) check() error {
	if flag.NArg() > 0 || !regexp.MustCompile(`^[[:alnum:]][\w.+-]*$`).MatchString(r.version) {
		return fmt.Errorf("give the version as in -version v1.2.3, not as %q", append(flag.Args(), r.version)[0])
	}
	pipVersion := regexp.MustCompile(`^\d+(\.\d+)*((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?$`)
	if r.standIn != "" && !pipVersion.MatchString(r.standIn) {
		return fmt.Errorf("give the client's version as pip shows it, as in -stand-in 0.2.1rc2, not as %q", r.standIn)
	}
	return nil
}

func (r release) make() error {
	if err := r.check(); err != nil {
		return err
	}
	manual, err := readManual(os.DirFS("."))
	if err != nil {
		return fmt.Errorf("%w; run this from the top of a clone", err)
	}
	// With the commit's date, the same source and toolchain give the same bytes.
	date, err := time.Parse(time.RFC3339, git("log", "-1", "--format=%cI"))
	if err != nil {
		date = time.Now()
	}
	if err := os.MkdirAll(r.out, 0o755); err != nil {
		return err
	}

	out := output{dir: r.out, date: date.UTC()}
	for target := range strings.SplitSeq(r.targets, ",") {
		p := platformOf(target)
		built, err := p.build(r.version)
		if err != nil {
			return err
		}
		if err := out.write(r.archives(p, built, manual)...); err != nil {
			return err
		}
	}
	if err := out.write(npmLauncher(versionOf(r.version))); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(r.out, "SHA256SUMS"), out.sums, 0o644)
}

// archives returns all that the release has for one platform.
func (r release) archives(p platform, built programs, manual []file) []archive {
	v := versionOf(r.version)
	archives := []archive{p.archive(r.version, append([]file{built.deepseek, built.dsh}, manual...))}
	if p.wheelTags == "" {
		return archives
	}
	archives = append(archives, ownWheel(v, p, built), npmProgram(v, p, built))
	if r.standIn != "" {
		archives = append(archives, standInWheel(r.standIn, v, p, built))
	}
	return archives
}

// An output is the directory of a release.
type output struct {
	dir  string
	date time.Time
	sums []byte // of what has been written, as sha256sum prints them
}

func (o *output) write(archives ...archive) error {
	for _, a := range archives {
		content, err := a.pack(o.date)
		if err != nil {
			return err
		}
		path := filepath.Join(o.dir, a.name)
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
		o.sums = fmt.Appendf(o.sums, "%x  %s\n", sha256.Sum256(content), a.name)
		fmt.Println(path)
	}
	return nil
}

// readManual returns the pages that an archive holds, and what they link to.
func readManual(clone fs.FS) ([]file, error) {
	return readFiles(clone, "README.md", "README.zh.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs")
}

func readFiles(from fs.FS, roots ...string) (files []file, err error) {
	for _, root := range roots {
		err = fs.WalkDir(from, root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(from, path)
			files = append(files, file{path, 0o644, content})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}
