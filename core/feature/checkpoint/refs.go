package checkpoint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const stash = "refs/stash"

// regainRefs adds the branches, tags, stashes and entries of reflogs that are missing, and says which.
func (r repository) regainRefs(then repository) (said []string, err error) {
	const mostNamed = 5
	now, packedSince := r.refs(), r.files["packed-refs"] != then.files["packed-refs"]
	for name, id := range then.refs() {
		kept := name == stash || strings.HasPrefix(name, "refs/heads/") || strings.HasPrefix(name, "refs/tags/")
		stale := now[name] != id && r.files[name].kind == absent && !packedSince // An older, packed value shows.
		missing := now[name] == "" || stale
		if !kept || missing && !r.hasPlaceForRef(name, now) {
			continue
		}
		newest, err := r.regainLog(then, name)
		if err != nil {
			return nil, err
		}
		if name == stash && newest != "" { // The log is the list of stashes, and the ref only its top.
			id, missing = newest, true
		}
		if missing {
			if err := r.write(name, id+"\n"); err != nil {
				return nil, err
			}
			said = append(said, name)
		} else if newest != "" {
			said = append(said, "logs/"+name)
		}
	}
	if slices.Sort(said); len(said) > mostNamed {
		said = append(said[:mostNamed], fmt.Sprintf("%d more refs", len(said)-mostNamed))
	}
	newest, err := r.regainLog(then, "HEAD")
	if newest != "" {
		said = append(said, "logs/HEAD")
	}
	return said, err
}

// hasPlaceForRef reports whether a name stays in refs, and is not above or below that of another ref.
func (r repository) hasPlaceForRef(name string, refs map[string]string) bool {
	for other := range refs {
		if strings.HasPrefix(name, other+"/") || strings.HasPrefix(other, name+"/") {
			return false
		}
	}
	return !strings.Contains(name, "..") && r.files[name].kind != directory
}

// regainLog adds the missing entries of a ref's log, before any newer ones.
// If there were some, it returns the id in the last entry.
func (r repository) regainLog(then repository, ref string) (newest string, err error) {
	name := "logs/" + ref
	if r.files[name] == then.files[name] || r.files[name].kind != regular && r.files[name].kind != absent {
		return "", nil
	}
	was, is := logEntries(then.read(name)), logEntries(r.read(name))
	if len(without(was, is)) == 0 {
		return "", nil
	}
	var log strings.Builder
	for _, entry := range append(was, without(is, was)...) {
		id, _, _ := strings.Cut(entry, " ")
		fmt.Fprintln(&log, cmp.Or(newest, strings.Repeat("0", len(id))), entry)
		newest = id
	}
	return newest, r.write(name, log.String())
}

// logEntries returns a reflog's lines, less the earlier id with which each begins: Git rewrites that as entries go.
func logEntries(log string) (entries []string) {
	for line := range strings.Lines(log) {
		if _, entry, whole := strings.Cut(strings.TrimSpace(line), " "); whole {
			entries = append(entries, entry)
		}
	}
	return entries
}

func without(all, some []string) []string {
	sorted := slices.Sorted(slices.Values(some))
	return slices.DeleteFunc(slices.Clone(all), func(item string) bool {
		_, found := slices.BinarySearch(sorted, item)
		return found
	})
}
