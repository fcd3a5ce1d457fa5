package sandbox

import "testing"

func TestAliases(t *testing.T) {
	for _, c := range []struct {
		goos, path string
		want       bool
	}{
		{"windows", `C:\work\.env`, false},
		{"windows", `C:\`, false},
		{"windows", `C:\work\.env::$DATA`, true},
		{"windows", `C:\work\.git::$INDEX_ALLOCATION\config`, true},
		{"windows", `C:\work\.git.\config`, true},
		{"windows", `C:\Users\me\.ssh \id`, true},
		{"windows", `\\?\C:\Users\me\.ssh\id`, true},
		{"windows", `\\.\PhysicalDrive0`, true},
		{"windows", `\??\C:\Users`, true},
		{"windows", `\\localhost\c$\Users\me\.ssh\id`, true},
		{"windows", `\\Server\share\work\f`, false},
		{"windows", `\\server\share\work2\f`, true},
		{"darwin", "/Users/me/a:b.", false},
		{"darwin", "/System/Volumes/Data/Users/me/.ssh/id", true},
		{"darwin", "/.vol/16777220/2", true},
		{"darwin", "/.nofollow/Users/me/.ssh/id", true},
		{"linux", "/.vol/a:b.", false},
	} {
		if got := alias(c.goos, c.path, []string{`\\server\share\work`}); got != c.want {
			t.Errorf("on %s, %s is an alias: %t, want %t", c.goos, c.path, got, c.want)
		}
	}
}
