//go:build unix

package checkpoint

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// The first release stamped only files that had settled, and knew neither branches nor history.
func TestFirstReleasesRecordsStillRestore(t *testing.T) {
	b := newBench(t)
	b.create("data/x", "ignored")
	object := func(content string) string {
		id := hash([]byte(content))
		b.create("../home/v1/one/objects/"+id[:2]+"/"+id[2:], content)
		return id
	}
	chunk := strings.NewReplacer("|", "\x00", "\n", "", "DIR", b.dir).Replace(`
d755|DIR|||
f644|DIR/.gitignore|` + object("data*\n") + `|1b2c.6.1hk3b0k0k0k0k.1hk3b0k0k0k0k|
f755|DIR/a|` + object("one") + `||
x0|DIR/data|||
l0|DIR/link|a||`)
	b.create("../home/v1/one/records/turn.before", fmt.Sprintf(
		`{"time":%q,"roots":[%q],"rules":{%[2]q:{"loose":true,"files":["","","data*\n",""]}},"chunks":[%q]}`,
		time.Now().Format(time.RFC3339Nano), b.dir, object(chunk)))
	b.create("a", "two")
	b.create("made", "new")

	b.restore(b.open("turn.before"))
	tree := b.tree(b.dir)
	b.equal([]any{len(tree), tree["a"], tree["data/x"][11:], tree["link"][11:]}, []any{5, "-rwxr-xr-x one", "ignored", "a"})
}
