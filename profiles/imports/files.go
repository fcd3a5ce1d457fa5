package imports

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/core/base/fspath"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/feature/promptfile"
	"github.com/deepseek/deepseek/profiles/project"
)

const (
	maxFileSize  = 1 << 20
	maxSkillSize = 64 << 20
	maxDepth     = 6 // as in the search for prompt files
)

// claim reports whether a step may create a path in our home. same tells whether what is there is what it would bring.
func (p *Plan) claim(from, to string, same func() bool) bool {
	switch {
	case p.planned[to]:
		p.leave(from, "another by that name comes first")
	case exists(to) && same():
		p.Present++
	case exists(to):
		p.leave(from, "you have a different "+p.short(to)+"; remove that to bring this one")
	default:
		p.planned[to] = true
		return true
	}
	return false
}

// write plans a file of our home.
func (p *Plan) write(from, name, content string, details ...string) {
	to := p.home.Path(name)
	same := func() bool {
		there, _ := text.ReadRegular(to, maxFileSize) // What cannot be read is not the same.
		return there == content
	}
	if p.claim(from, to, same) {
		save := func() error {
			if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
				return err
			}
			return atomicfile.SaveNew(to, []byte(content))
		}
		p.Steps = append(p.Steps, Step{p.short(from) + " → " + p.short(to), details, save})
	}
}

// text returns a file's, or reports that it is left out.
func (p *Plan) text(path string) (content string, ok bool) {
	content, err := text.ReadRegular(path, maxFileSize)
	if err == nil {
		err = text.Intact(content)
	}
	if err != nil {
		p.leave(path, err)
	}
	return content, err == nil && strings.TrimSpace(content) != ""
}

// instructions makes a rule file of the first of some files that has any. That leaves the user's AGENTS.md alone.
func (p *Plan) instructions(name string, paths ...string) {
	taken := ""
	for _, path := range paths {
		if !exists(path) {
			continue
		}
		if taken != "" {
			p.leave(path, taken+" takes its place")
		} else if content, ok := p.text(path); ok {
			taken = filepath.Base(path)
			p.writeRule(path, filepath.Join("rules", name), content)
		}
	}
}

// writeRule points the file's relative imports at the files that they named where it was.
func (p *Plan) writeRule(from, name, content string) {
	var details []string
	for _, written := range promptfile.Mentions(content) {
		written = strings.TrimRight(written, ".,;:!?)")
		path := fspath.Abs(filepath.Dir(from), fspath.ExpandHome(written, p.home.User))
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			content = strings.ReplaceAll(content, "@"+written, "@"+strings.ReplaceAll(p.short(path), " ", `\ `))
			details = append(details, "which imports "+p.short(path))
		}
	}
	p.write(from, name, content, details...)
}

// list returns the names in a folder that need not exist, but for hidden ones.
func (p *Plan) list(dir string) (names []string) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		p.leave(dir, text.Cause(err))
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names
}

// enters reports whether a path is a folder to look into, for what goes to some place in our home.
func (p *Plan) enters(path, name string) bool {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		p.leave(path, "it is a link to nothing")
	case !info.IsDir():
		p.leave(path, "it is not a kind of file that is read there")
	case strings.Count(name, string(filepath.Separator)) > maxDepth:
		p.leave(path, fmt.Sprintf("it is more than %d folders deep", maxDepth))
	default:
		return true
	}
	return false
}

// markdown copies a folder of Markdown files.
func (p *Plan) markdown(dir, folder string) {
	for _, name := range p.list(dir) {
		from, to := filepath.Join(dir, name), filepath.Join(folder, name)
		if !strings.EqualFold(filepath.Ext(name), ".md") {
			if p.enters(from, to) {
				p.markdown(from, to)
			}
			continue
		}
		switch content, ok := p.text(from); {
		case !ok:
		case strings.HasPrefix(folder, "rules"):
			p.writeRule(from, to, content)
		default:
			p.write(from, to, content)
		}
	}
}

// skills copies each skill of a folder, whole.
func (p *Plan) skills(dir, category string) {
	for _, name := range p.list(dir) {
		from, to := filepath.Join(dir, name), filepath.Join(category, name)
		if len(project.Matching(from, "[Ss][Kk][Ii][Ll][Ll].[Mm][Dd]")) > 0 {
			p.skill(from, p.home.Path(filepath.Join("skills", to)))
		} else if p.enters(from, to) {
			p.skills(from, to)
		}
	}
}

func (p *Plan) skill(from, to string) {
	shared, _ := fspath.Resolve(filepath.Join(p.home.User, ".agents", "skills")) // Without it, no skill is there.
	if target, _ := fspath.Resolve(from); shared != "" && fspath.Within(target, shared) {
		p.Present++
		return
	}
	if treeSize(from) > maxSkillSize {
		p.leave(from, "it is larger than the limit of "+text.Size(maxSkillSize)+"; link to it from "+p.short(to))
		return
	}
	same := func() bool {
		theirs, _ := os.ReadFile(filepath.Join(from, "SKILL.md"))
		ours, _ := os.ReadFile(filepath.Join(to, "SKILL.md"))
		return bytes.Equal(theirs, ours)
	}
	if p.claim(from, to, same) {
		copyIt := func() error { return copyTree(from, to, p.home.Path(Folder)) }
		p.Steps = append(p.Steps, Step{What: p.short(from) + " → " + p.short(to), do: copyIt})
	}
}

func treeSize(dir string) (size int64) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || size > maxSkillSize { // Copying it reports a failure.
			return fs.SkipAll
		}
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		return nil
	})
	return size
}

// copyTree makes the copy elsewhere first, so that half of one is never taken for a skill.
func copyTree(from, to, scratch string) error {
	staged, err := os.MkdirTemp(scratch, ".skill-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staged) //nolint:errcheck // It is gone, unless the copy failed.
	if err := os.CopyFS(staged, os.DirFS(from)); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	return os.Rename(staged, to)
}

// codexAgents turns each of Codex's custom agents into a named agent.
func (p *Plan) codexAgents(dir string) {
	for _, path := range project.Matching(dir, "*.toml") {
		content, ok := p.text(path)
		if !ok {
			continue
		}
		markdown, lost, err := promptfile.FromCodexAgent(content)
		if err != nil {
			p.leave(path, err)
			continue
		}
		p.write(path, filepath.Join("agents", strings.TrimSuffix(filepath.Base(path), ".toml")+".md"), markdown)
		if lost != nil {
			p.leave(path, strings.Join(lost, ", ")+": a named agent has no such setting")
		}
	}
}
