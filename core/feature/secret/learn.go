package secret

import (
	"cmp"
	"iter"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/deepseek/deepseek/core/base/dotenv"
)

// A value is one secret.
type value struct {
	text  string
	label string // what its placeholder calls it
	weak  bool   // it is hidden only after its name, or as a URL's password
	name  string // that it was assigned to
}

// findings are the secrets in a source, those with the best labels first.
type findings []value

// inFile returns the secrets in a file of settings or a shell's script, given its base name.
func inFile(name, content string) findings {
	var loose findings
	loose.search("", content, strings.HasSuffix(name, "netrc"))
	if key := strings.TrimSpace(content); strings.HasSuffix(name, ".key") && !strings.ContainsAny(key, " \n") {
		loose.add(name, "", key, maybe) // As in Rails's master.key.
	}
	if name == ".pgpass" {
		for line := range strings.SplitSeq(content, "\n") {
			if fields := strings.SplitN(line, ":", 5); len(fields) == 5 {
				loose.add("password", fields[3], fields[4], sensitive)
			}
		}
	}
	if name == "auth.json" {
		return inAuthFile(loose, content)
	}
	if loose == nil && !namesSecret(content) { // Most start-up files need no parsing.
		return nil
	}
	var found findings
	public := map[string]bool{}
	for name, text := range dotenv.Variables(content) {
		found.variable(name, text)
		public[text] = public[text] || hintOf(name) == plain
	}
	found = append(found, loose...)
	for i, v := range found {
		if public[v.text] && !isRandom(v.text) && !isToken(v.text) { // The password is also the database's name.
			found[i].weak = true
		}
	}
	return found
}

// inAuthFile completes what a search found in an auth.json. Composer's keeps tokens under their
// hosts' names, while a translation of the same name has words and sentences for "password".
func inAuthFile(found findings, content string) findings {
	isComposers := strings.Contains(content, `"http-basic"`)
	found = slices.DeleteFunc(found, func(v value) bool { return !isComposers && !isRandom(v.text) })
	for word := range names(content) {
		if isOpaque(word) && !strings.Contains(word, ".") {
			found.add("token", "", word, maybe)
		}
	}
	return found
}

func namesSecret(content string) bool {
	for word, rest := range names(content) {
		if _, assigned := assignedIn(rest); assigned && hintOf(word) != plain {
			return true
		}
	}
	return false
}

// variable adds the secrets in a variable: all of its value, or parts of it.
func (f *findings) variable(name, text string) {
	structured := hasAnyPrefix(text, `{"`, `{\"`, "{\n", "{ ") || strings.Contains(text, "-----BEGIN ")
	if said := hintOf(name); said != plain && !structured {
		for line := range strings.SplitSeq(text, "\n") { // Tools number lines, and show only some.
			f.add(name, name, withoutScheme(strings.TrimSpace(line)), said)
		}
	}
	if structured {
		text = strings.ReplaceAll(text, `\"`, `"`)
	}
	f.search(name, text, false)
	f.webhook(name, text)
}

// webhook adds the end of a webhook's URL, which is all that it takes to use one.
func (f *findings) webhook(name, address string) {
	if strings.Contains(address, "://") && strings.Contains(strings.ToLower(name+address), "hook") {
		address, _, _ = strings.Cut(address, "?")
		if last := address[strings.LastIndexByte(address, '/')+1:]; len(last) >= shortestPart && isRandom(last) {
			f.add("token in "+name, "", last, maybe)
		}
	}
}

// opaque adds the long random words in a variable whose name says nothing, such as the key that ends RPC_URL.
func (f *findings) opaque(name, text string) {
	isPath := hasAnyPrefix(text, "/", ".", "~") || strings.Contains(text, "$")
	if name != strings.ToUpper(name) || isPath || slices.ContainsFunc(wordsOf(name), identifies) {
		return
	}
	hasParts := strings.ContainsAny(strings.TrimRight(text, "="), ":= ") // Base64 has none, for all its slashes.
	for word := range names(text) {
		isHost := strings.Contains(word, ".")
		switch {
		case isHost || !slices.ContainsFunc(strings.FieldsFunc(word, isSeparator), isOpaque):
		case hasParts:
			f.add("token in "+name, "", word, maybe)
		default:
			f.add(name, "", text, maybe)
		}
	}
}

// add keeps a value if it and its name make it a secret.
func (f *findings) add(label, name, text string, said hint) {
	strength := strengthOf(text)
	convincing := strength == strong && (isRandom(text) || !isIdentifier(text))
	if convincing || strength != ordinary && said == sensitive {
		*f = append(*f, value{text: text, label: label, weak: strength == weak, name: name})
	}
}

// isIdentifier reports whether text is a short word or several that are joined, as argon2id and cache:user:v2 are.
func isIdentifier(text string) bool {
	joins := count(text, func(r rune) bool { return isSeparator(r) || r == ':' || r == '/' })
	letters := count(text, unicode.IsLetter)
	noSymbols := joins+letters+count(text, unicode.IsDigit) == utf8.RuneCountInString(text)
	return letters > 0 && noSymbols && (joins > 0 || len(text) < shortestPart)
}

// search adds the secrets anywhere in a text, which is the value of owner if that is not empty. It finds
// what is no variable of a .env file: a comment, a member of an object, a part of a command or URL.
// Where spaced is set, a space is enough between a name and its value.
func (f *findings) search(owner, text string, spaced bool) {
	within := func(what string) string {
		if owner == "" || owner == what {
			return what
		}
		return what + " in " + owner
	}
	f.privateKeys(cmp.Or(owner, "private key"), text)
	if strings.Contains(text, `"--`) {
		text = listedOption().ReplaceAllString(text, ` $1 "`)
	}
	for line := range strings.SplitSeq(text, "\n") {
		f.logins(within("password"), line)
		f.shortOptions(within("password"), line)
		sets := hasAnyPrefix(strings.TrimLeft(line, " \t#"), "set ", "setenv ") // As fish and csh do.
		for word, rest := range names(line) {
			if isToken(word) {
				*f = append(*f, value{text: word, label: cmp.Or(owner, "token")})
				continue
			}
			after, assigned := assignedIn(rest)
			isOption := strings.HasSuffix(line[:len(line)-len(rest)], " --"+word)
			if !assigned && !spaced && !sets && !isOption {
				continue
			}
			said, first := hintOf(word), firstValue(after)
			if strings.HasPrefix(rest, ": "+first+" ") { // It may be a sentence.
				said = min(said, maybe)
			}
			if said != plain {
				f.add(within(word), word, first, said)
			} else if owner == "" {
				f.opaque(word, first)
			}
			f.webhook(word, first)
		}
	}
}

// listedOption matches an option in a list of arguments, up to the start of its value, as in ["--token", "….
var listedOption = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(--[\w-]+)",?\s*"`) })

// names yields each word that could be a name or a token, and the text after it.
func names(text string) iter.Seq2[string, string] {
	return func(yield func(word, rest string) bool) {
		for rest := text; rest != ""; {
			rest = strings.TrimLeftFunc(rest, endsName)
			end := strings.IndexFunc(rest, endsName)
			if end < 0 {
				end = len(rest)
			}
			word := strings.Trim(rest[:end], "-.")
			if rest = rest[end:]; word != "" && !yield(word, rest) {
				return
			}
		}
	}
}

// assignedIn takes the sign of an assignment from the text after a name, and reports whether there was one.
func assignedIn(rest string) (after string, assigned bool) {
	signed := strings.TrimLeft(rest, "\"' \t\u00a0")
	for _, sign := range []string{":-", ":=", "=", ":"} {
		if after, ok := strings.CutPrefix(signed, sign); ok && !strings.HasPrefix(signed, "://") {
			return after, true
		}
	}
	return rest, false
}

// firstValue returns the quoted text or the word that s starts with.
func firstValue(s string) string {
	s = strings.TrimLeft(s, " \t")
	ends := " \t\"'`;&,}"
	if hasAnyPrefix(s, `"`, `'`) {
		ends, s = s[:1], s[1:]
	}
	s = withoutScheme(s)
	if end := strings.IndexAny(s, ends); end >= 0 {
		s = s[:end]
	}
	if hasAnyPrefix(s, "#", "{", "(", "<", "[", "-----BEGIN") {
		return ""
	}
	return s
}

func withoutScheme(authorization string) string {
	scheme, credential, _ := strings.Cut(authorization, " ")
	if credential != "" && slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(scheme)) {
		return credential
	}
	return authorization
}

// login matches the user and password of a URL, or of a MySQL address.
var login = sync.OnceValue(func() *regexp.Regexp {
	// People leave @ and / unescaped in a password, so it ends only before what must be the host.
	const host = `(?:[^\s@/]*[.:][^\s@/]*/|[^\s@]*?(?:[?,;"'\s]|$))`
	return regexp.MustCompile(`://([^\s:/@]*)(?::(\S+?))?@` + host + `|\w+:([^\s/]+)@(?:tcp|unix)\(`)
})

func (f *findings) logins(label, line string) {
	if !strings.Contains(line, "@") || !strings.Contains(line, ":") {
		return
	}
	for _, match := range login().FindAllStringSubmatch(line, -1) {
		user, password := match[1], match[2]+match[3]
		if port, _, isPath := strings.Cut(password, "/"); isPath && strings.Trim(port, "0123456789") == "" {
			continue // As in host:4873/@scope.
		}
		f.add(label, "", password, sensitive)
		if decoded, err := url.PathUnescape(password); err == nil && decoded != password {
			f.add(label, "", decoded, sensitive)
		}
		if len(user) >= 20 && isRandom(user) && strengthOf(password) != strong { // A token may stand for both.
			f.add(label, "", user, sensitive)
		}
	}
}

// passwordOptions are the programs that take a password after an option of one letter, and that option.
var passwordOptions = [][2]string{
	{"mysql", " -p"}, {"mariadb", " -p"}, {"sshpass", " -p "}, {"redis-cli", " -a "}, {"curl", " -u "},
}

func (f *findings) shortOptions(label, line string) {
	for _, known := range passwordOptions {
		program, option := known[0], known[1]
		_, arguments, _ := strings.Cut(line, program)
		_, after, _ := strings.Cut(arguments, option)
		if after == "" || after[0] == ' ' { // "mysql -p name" asks for the password.
			continue
		}
		password := firstValue(after)
		if program == "curl" {
			_, password, _ = strings.Cut(password, ":")
		}
		f.add(label, "", password, sensitive)
	}
}

// privateKeys adds each line of each key in PEM's format, whether its newlines are real or escaped.
func (f *findings) privateKeys(label, text string) {
	for _, block := range strings.Split(text, "-----BEGIN ")[1:] {
		kind, body, _ := strings.Cut(block, "-----")
		body, _, _ = strings.Cut(body, "-----END")
		if !strings.Contains(kind, "PRIVATE KEY") || !isRandom(body) {
			continue
		}
		lines := strings.Fields(strings.NewReplacer(`\\n`, " ", `\n`, " ", `\r`, " ", `\`, " ", "#", " ").Replace(body))
		if len(lines) > 1 && !strings.Contains(body, "\n") { // One placeholder will do.
			start, last := strings.Index(body, lines[0]), lines[len(lines)-1]
			*f = append(*f, value{text: body[start : strings.LastIndex(body, last)+len(last)], label: label})
		}
		for _, line := range lines {
			if len(line) >= shortestStrong { // A shorter last line also ends hashes in lock files.
				*f = append(*f, value{text: line, label: label})
			}
		}
	}
}
