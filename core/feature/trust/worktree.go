package trust

import (
	"slices"

	"github.com/deepseek/deepseek/core/permit/rule"
)

// project reads the agent's. A worktree has only what was committed, so the checkout's files are read too.
func (k *keeper) project() Project {
	p := k.Read(k.agent.Dir())
	tree := k.agent.Workspace().Worktree()
	if tree == nil {
		return p
	}
	for _, theirs := range k.Read(tree.Original(k.agent.Dir())).Files {
		at := slices.IndexFunc(p.Files, func(f *File) bool { return f.Name() == theirs.Name() })
		if at < 0 { // Its guards hold here too, but its servers would work on the checkout.
			whole := *theirs
			whole.Grant.Servers = nil
			p.Files = append(p.Files, &whole)
		} else if !narrowsAlike(p.Files[at], theirs) {
			p.Files = append(p.Files, &File{
				Path: theirs.Path, Rules: theirs.Rules, Mode: theirs.Mode, ModeNeedsPerson: theirs.ModeNeedsPerson,
				root: theirs.root,
			})
		}
	}
	return p
}

func narrowsAlike(a, b *File) bool {
	same := func(x, y *rule.Rule) bool { return x.Effect == y.Effect && x.Text == y.Text }
	return a.Mode == b.Mode && slices.EqualFunc(a.Rules, b.Rules, same)
}
