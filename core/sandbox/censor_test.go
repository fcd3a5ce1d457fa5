package sandbox

import "testing"

func TestCensorKeepsMirrorsAndDropsCredentials(t *testing.T) {
	for settings, want := range map[string]string{
		"registry=https://m.test/\n//m.test/:_authToken=MADEUP\n_auth=MADEUP==\n": "registry=https://m.test/\n_auth=\n",
		"registry \"https://m.test\"\n\"//m.test/:_authToken\" \"MADEUP\"\n":      "registry \"https://m.test\"\n",
		"npmScopes:\n  a:\n    npmAuthIdent: MADEUP==\n    npmAlwaysAuth: true\n": "npmScopes:\n  a:\n    npmAlwaysAuth: true\n",
		"npmAuthToken:\n  MADEUP\nnodeLinker: pnp\n":                              "npmAuthToken:\nnodeLinker: pnp\n",
		"[global]\nindex-url = https://me:MADE@UP@m.test/simple\n":                "[global]\nindex-url = https://m.test/simple\n",
		"signing.key=MADE\\\nUP\ngpr.user=me\n# repoPassword=MADEUP\n":            "signing.key=\ngpr.user=me\n",
		"GITHUB_PAT = MADEUP\nrepoPwd:MADEUP\n":                                   "GITHUB_PAT =\n",
		"[install]\ntoken = \"MADEUP\"\n":                                         "[install]\n",
		"BUNDLE_JOBS: \"4\"\nBUNDLE_GEMS__M__COM: \"me:MADEUP\"\n":                "BUNDLE_JOBS: \"4\"\n",
		"<add key=\"m\" value=\"u\"/>\n<add key=\"Password\" value=\"MADEUP\"/>":  "<add key=\"m\" value=\"u\"/>\n",
		"<id>m</id><password>\nMADEUP</password><value>MADEUP</value>":            "<id>m</id><password></password><value></value>",
		"<gpg.passphrase><![CDATA[MADE<UP]]></gpg.passphrase>":                    "<gpg.passphrase></gpg.passphrase>",
	} {
		if got := censor(settings); got != want {
			t.Errorf("censor(%q) = %q, want %q", settings, got, want)
		}
	}
}

func TestCensorLeavesPlainSettingsAlone(t *testing.T) {
	for _, settings := range []string{
		"init-author-name=Me\nalways-auth=true\nregistry=https://auth.m.test:8443/token/\n",
		"//m.test/:_authToken=${NPM_TOKEN}\n",
		"# The key to a fast build\norg.gradle.jvmargs=-Xmx2g\nkeycloak.version=1\n",
		"<settings xmlns=\"http://m.test/1\">\n<url>https://m.test</url>\n<password>${env.PW}</password>\n</settings>\n",
	} {
		if got := censor(settings); got != settings {
			t.Errorf("censor(%q) = %q", settings, got)
		}
	}
}
