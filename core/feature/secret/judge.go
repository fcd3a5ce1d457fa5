package secret

import (
	"slices"
	"strings"
	"unicode"
)

// A hint is what a name says of its value.
type hint int

const (
	plain     hint = iota
	maybe          // SORT_KEY and STRIPE_KEY alike; the value decides
	sensitive      // DB_PASSWORD
)

// hintOf judges a name by its words.
func hintOf(name string) hint {
	words := wordsOf(name)
	if len(words) == 0 || name == "PWD" || describes(words[len(words)-1]) {
		return plain
	}
	public := slices.Contains(words, "public") || slices.Contains(words, "publishable")
	found, previous := plain, ""
	for i, word := range words {
		said := hintOfWord(previous, word)
		if public && (said == maybe || strings.HasSuffix(word, "key")) {
			said = plain
		}
		if !onlyCommon(words[i+1:]) { // PASSWORD_PROD is one, but not PASSWORD_HASHER.
			said = min(said, maybe)
		}
		found = max(found, said)
		previous = word
	}
	return found
}

func hintOfWord(previous, word string) hint {
	switch word {
	case "pass", "pw", "pwd", "sshpass", "passphrase", "passcode", "mnemonic",
		"apikey", "accesskey", "secretkey", "privatekey":
		return sensitive
	case "key", "keys":
		switch previous {
		case "api", "secret", "access", "private", "master", "encryption", "signing", "license":
			return sensitive
		}
		return maybe
	case "auth", "authorization", "credential", "credentials", "creds", "secrets", "tokens", "passwords",
		"salt", "pepper", "pat", "sig", "cookie", "jwt", "bearer":
		return maybe
	}
	if hasAnySuffix(word, "password", "passwd", "secret", "token") { // As in PGPASSWORD.
		return sensitive
	}
	return plain
}

// describes reports whether a name's last word makes it a fact about a secret, as in TOKEN_FILE.
func describes(word string) bool {
	switch word {
	case "id", "name", "user", "username", "email", "file", "path", "dir", "sock", "url", "uri", "endpoint", "host",
		"domain", "port", "type", "mode", "method", "provider", "backend", "algorithm", "alg", "prefix", "field", "env",
		"ttl", "expiry", "expiration", "expires", "in", "lifetime", "timeout", "seconds", "minutes", "hours", "days",
		"length", "size", "limit", "count", "rounds", "enabled", "required", "issuer", "audience", "scope", "scopes",
		"region", "version", "alias", "arn", "command", "cmd", "helper", "policy", "store", "address":
		return true
	}
	return false
}

// identifies reports whether a word in a name says that its value, however random, is there to be seen.
func identifies(word string) bool {
	switch word {
	case "id", "ids", "sid", "uuid", "arn", "name", "user", "account", "tenant", "org", "project", "bucket", "price",
		"address", "contract", "public", "publishable", "pubkey", "cert", "certificate", "fingerprint",
		"sha", "md", "hash", "digest", "checksum", "commit", "rev", "revision", "ref", "tag", "version", "image":
		return true
	}
	return false
}

// isOpaque reports whether a run of letters and digits is too long and random to be a name.
func isOpaque(run string) bool {
	const shortest = 20
	return len(run) >= shortest && isRandom(run) && count(run, unicode.IsDigit) > 1
}

// wordsOf returns the runs of letters, in lower case. A capital after a small letter starts a word.
func wordsOf(s string) []string {
	var spaced strings.Builder
	last := ' '
	for _, r := range s {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

// A strength is how safely a value can be told from other text.
type strength int

const (
	ordinary strength = iota // no secret: a default, number, path, host, reference or placeholder
	weak                     // it could be a word in any text
	strong
)

// shortestStrong is the length below which a value would match by chance.
const shortestStrong = 8

// strengthOf judges a value that stands where a secret would.
func strengthOf(value string) strength {
	words := wordsOf(value)
	digits := count(value, unicode.IsDigit)
	common := onlyCommon(words)
	onlyWords := count(value, func(r rune) bool { return !unicode.IsLetter(r) && !isSeparator(r) }) == 0
	switch {
	case len(value) < gram || isReference(value) || isPlace(value) || strings.Contains(value, markEnd):
		return ordinary
	case isRandom(value):
		return strong
	case slices.ContainsFunc(words, isStandIn) || strings.HasSuffix(value, "..."):
		return ordinary
	case common && digits == 0, len(words) == 0 && digits <= len("65535"):
		return ordinary
	case common && digits < 12, len(value) < shortestStrong, onlyWords && len(value) < 16:
		return weak
	}
	return strong
}

// isRandom reports whether s changes between small letters, capitals and digits more often than names do.
func isRandom(s string) bool {
	changes, last := 0, ' '
	for _, r := range s {
		switch {
		case unicode.IsDigit(r) && unicode.IsLetter(last), unicode.IsLetter(r) && unicode.IsDigit(last):
			changes += 2
		case unicode.IsUpper(r) && unicode.IsLower(last):
			changes++
		}
		last = r
	}
	return len(s) >= shortestStrong && changes >= 5
}

// isReference reports whether a value only says where the secret is, as ${TOKEN} and <token> do.
func isReference(value string) bool {
	if name, ok := strings.CutPrefix(value, "$"); ok && !isRandom(name) && !strings.ContainsFunc(name, endsName) {
		return name == strings.ToUpper(name) || name == strings.ToLower(name)
	}
	for _, pair := range []string{"<>", "[]", "%%"} {
		if value[0] == pair[0] && value[len(value)-1] == pair[1] && !isRandom(value) {
			return true
		}
	}
	expands := strings.Contains(value, "${") && !isRandom(value)
	return expands || hasAnyPrefix(value, "${", "$(", "$env:", "{{")
}

// isPlace reports whether a value is a URL, a path or a host.
func isPlace(value string) bool {
	if strings.Contains(value, "://") {
		return true
	}
	if value[0] == '/' { // So does one key in 64 that is written in Base64.
		return !isRandom(value) || len(value) < 24 || strings.ContainsAny(value, ".-_")
	}
	host, _, _ := strings.Cut(value, ":")
	return hasAnyPrefix(value, "./", "../", "~/", "$HOME/", `.\`) || strings.HasPrefix(value[1:], `:\`) ||
		host == "localhost" || host == "127.0.0.1" || host == "0.0.0.0" ||
		hasAnySuffix(value, ".json", ".pem", ".key", ".crt", ".p8", ".p12", ".jks", ".txt", ".yml", ".yaml") ||
		!strings.Contains(value, "@") && hasAnySuffix(host, ".com", ".org", ".net", ".io", ".local", ".internal")
}

func onlyCommon(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !isCommon(word) })
}

// isCommon reports whether a word is one that defaults and switches are made of.
func isCommon(word string) bool {
	switch word {
	case "true", "false", "yes", "no", "on", "off", "none", "null", "nil", "undefined", "empty", "unset", "auto",
		"enabled", "disabled", "required", "optional", "default", "hidden", "basic", "bearer", "oauth", "jwt",
		"dev", "development", "test", "testing", "staging", "prod", "production", "local", "localhost", "debug", "demo",
		"postgres", "postgresql", "mysql", "mariadb", "redis", "mongo", "mongodb", "rabbitmq", "minio", "minioadmin",
		"elastic", "docker", "ollama", "root", "admin", "guest", "user", "app", "db", "database", "api", "my", "sk",
		"password", "passwd", "pass", "secret", "token", "key", "value", "string", "foo", "bar", "a", "the",
		"not", "set", "old", "new", "base":
		return true
	}
	return false
}

// isStandIn reports whether a word asks for the value to be filled in.
func isStandIn(word string) bool {
	switch word {
	case "your", "change", "changeme", "changeit", "changethis", "replace", "replaceme", "insert", "here",
		"example", "placeholder", "dummy", "todo", "tbd", "redacted":
		return true
	}
	return len(word) >= 3 && strings.Trim(word, "x") == ""
}

// issuers are the prefixes by which services mark their tokens.
var issuers = []string{
	"sk-ant-api03-", "sk-or-v1-", "sk-proj-", "sk-", "sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_",
	"github_pat_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "glpat-", "npm_", "pypi-", "dckr_pat_", "hf_",
	"xoxb-", "xoxp-", "xoxa-", "xapp-", "AKIA", "ASIA", "AIza", "GOCSPX-", "ya29.", "SG.", "dop_v1_", "shpat_", "hvs.",
	"sb_secret_", "sbp_", "lin_api_", "AGE-SECRET-KEY-", "gsk_", "xai-",
}

// issuerPrefix returns the length of the start that a token shares with others of its kind, if any.
func issuerPrefix(token string) int {
	if strings.HasPrefix(token, "eyJ") { // The header of a JSON Web Token.
		return strings.IndexByte(token, '.') + 1
	}
	for _, prefix := range issuers {
		if strings.HasPrefix(token, prefix) {
			return len(prefix)
		}
	}
	return 0
}

// isToken reports whether a word is a secret by its shape alone.
func isToken(word string) bool {
	const shortest = 20
	if len(word) < shortest {
		return false
	}
	prefix := issuerPrefix(word)
	rest := word[prefix:]
	return prefix > 0 && (isRandom(rest) || !strings.ContainsFunc(rest, isSeparator) && strengthOf(rest) == strong)
}

func isSeparator(r rune) bool { return r == '_' || r == '-' || r == '.' || r == ' ' }

// endsName reports whether r cannot be part of a name or a token.
func endsName(r rune) bool {
	return r > unicode.MaxASCII || r == ' ' || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !isSeparator(r)
}

func count(s string, is func(rune) bool) (n int) {
	for _, r := range s {
		if is(r) {
			n++
		}
	}
	return n
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func hasAnySuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}
