package profiles

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/deepseek/deepseek/core/base/fspath"
)

// Homes returns this program's home and the user's, even if no profile can be loaded.
func Homes() (own, user string, err error) {
	user, _ = os.UserHomeDir() // It matters only without DSH_HOME.
	own = cmp.Or(strings.TrimSpace(os.Getenv("DSH_HOME")), "~/.dsh")
	if user == "" && strings.HasPrefix(own, "~") {
		return own, "", errors.New("there is no home directory to keep settings in; set HOME or DSH_HOME")
	}
	own, err = filepath.Abs(fspath.ExpandHome(own, user))
	return own, user, err
}
