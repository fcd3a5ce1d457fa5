package web

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/deepseek/deepseek/core"
	"github.com/deepseek/deepseek/core/session"
)

// pageRows is how many sessions are listed at first, and how many more each time that the user asks.
const pageRows = 60

// A row is a session in the list.
type row struct {
	summary
	Dir     string
	Updated time.Time
	stored  *session.Stored // nil if it is not
}

// A folder is the rows of one directory.
type folder struct {
	Dir  string
	Rows []row
}

// list shows the latest sessions that hold every word of the form's query, by directory.
func (v *visit) list() (outcome, error) {
	v.app.sessions.listing.RLock()
	defer v.app.sessions.listing.RUnlock()
	rows, err := v.app.rows()
	if err != nil {
		return outcome{}, err
	}
	var shown struct {
		Folders        []folder
		Query, Current string
		More           int // the limit to ask for next, if there are more
	}
	shown.Query = v.FormValue("query")
	shown.Current = v.FormValue("session")
	limit, count := max(v.number("limit"), pageRows), 0
	for _, one := range rows {
		if !one.describe(strings.Fields(strings.ToLower(shown.Query))) {
			continue
		}
		if count++; count > limit || v.Context().Err() != nil {
			shown.More = limit + pageRows
			break
		}
		at := slices.IndexFunc(shown.Folders, func(f folder) bool { return f.Dir == one.Dir })
		if at < 0 {
			at = len(shown.Folders)
			shown.Folders = append(shown.Folders, folder{Dir: one.Dir})
		}
		shown.Folders[at].Rows = append(shown.Folders[at].Rows, one)
	}
	return v.region("list", shown)
}

// rows returns every session that has been spoken to, the latest first. It reads no log past its header.
func (a *App) rows() ([]row, error) {
	byID := map[string]row{}
	if store := a.engine.Store; store != nil {
		headers, err := store.List("")
		if err != nil {
			return nil, err
		}
		for _, header := range slices.DeleteFunc(headers, func(h session.Header) bool { return !h.TopLevel() }) {
			if stored, err := store.ReadListed(header); err == nil { // It may have just been deleted.
				byID[header.ID] = row{summary{ID: header.ID}, header.Cwd, stored.Updated, stored}
			}
		}
	}
	for _, c := range a.sessions.all() {
		if now := c.summary(); now.Title != "" {
			one := byID[now.ID]
			one.summary = now
			one.Dir = c.session.Dir()
			one.Updated = cmp.Or(one.Updated, time.UnixMilli(c.session.Header().CreatedAt))
			byID[now.ID] = one
		}
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b row) int {
		return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(a.ID, b.ID))
	}), nil
}

// describe gives a row its title, and reports whether the session holds all of some words.
func (r *row) describe(words []string) bool {
	var outline session.Outline
	if r.stored != nil && (r.Title == "" || len(words) > 0) { // An open session's log would be read anew each time.
		outline = r.stored.Outline()
	}
	r.Title = cmp.Or(r.Title, outline.Title, r.ID)
	known := strings.ToLower(strings.Join(append([]string{r.Title, r.Dir, outline.Branch}, outline.Prompts...), "\n"))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(known, word) && word != r.ID })
}

// folders shows a directory's own, and those of the latest sessions, for the user to choose from.
func (v *visit) folders() (outcome, error) {
	const mostRecent, mostBelow = 5, 500
	dir, err := core.Directory(v.directory())
	if err != nil {
		return outcome{}, err
	}
	shown := struct {
		Dir, Parent   string
		Below, Recent []string
	}{Dir: dir, Parent: filepath.Dir(dir)}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return outcome{}, err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if len(shown.Below) < mostBelow && entry.Name()[0] != '.' && !entry.Type().IsRegular() && isDirectory(path) {
			shown.Below = append(shown.Below, path)
		}
	}
	rows, err := v.app.rows()
	if err != nil {
		return outcome{}, err
	}
	for _, one := range rows {
		if len(shown.Recent) < mostRecent && !slices.Contains(shown.Recent, one.Dir) && isDirectory(one.Dir) {
			shown.Recent = append(shown.Recent, one.Dir)
		}
	}
	return v.dialog("folders", shown)
}
