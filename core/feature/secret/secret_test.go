package secret

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func setOf(name, content string) *set {
	s := newSet()
	s.add(inFile(name, content))
	return s
}

// brief writes each placeholder as <label>.
func brief(hidden string) string {
	for {
		before, after, found := strings.Cut(hidden, markEnd)
		if !found {
			return hidden
		}
		start := strings.LastIndexByte(before, '[')
		hidden = before[:start] + "<" + before[start+1:] + ">" + after
	}
}

const (
	made   = "q7Lm2Xv9Rt4Kp8Wz3Nc6"
	pemKey = "-----BEGIN PRIVATE KEY-----\nMIIEvQ7Lm2Xv9Rt4Kp8Wz3Nc6Hb5\nJd1Fg0Ys7Ua2Eo9Ii4\ndQ==\n-----END PRIVATE KEY-----"
)

func TestValuesGoAndNamesStay(t *testing.T) {
	for _, c := range []struct{ file, content, want string }{
		{".env", "STRIPE_KEY=" + made, "STRIPE_KEY=<STRIPE_KEY>"},
		{".env", `export JWT_SECRET = "` + made + `" # rotate`, `export JWT_SECRET = "<JWT_SECRET>" # rotate`},
		{".env", "# OLD_TOKEN=" + made, "# OLD_TOKEN=<OLD_TOKEN>"},
		{".env", "SECRET_KEY_BASE=" + made, "SECRET_KEY_BASE=<SECRET_KEY_BASE>"},
		{".env", "SECRET_KEY='django-insecure-$x#k!2;a&9=b^w'", "SECRET_KEY='<SECRET_KEY>'"},
		{".env", "AWS_SECRET_ACCESS_KEY=/" + made + "/a+B9", "AWS_SECRET_ACCESS_KEY=<AWS_SECRET_ACCESS_KEY>"},
		{".env", "PGPASSWORD=hunter2", "PGPASSWORD=<PGPASSWORD>"},
		{".env", "DB_PASSWORD_PROD=tiger", "DB_PASSWORD_PROD=<DB_PASSWORD_PROD>"},
		{".env", "DB_PASS=$uperHero1", "DB_PASS=<DB_PASS>"},
		{".env", "DB_PASS=x9z", "DB_PASS=<DB_PASS>"},
		{".env", "DB_PASSWORD=84629173", "DB_PASSWORD=<DB_PASSWORD>"},
		{".env", "DB_PASSWORD=password123", "DB_PASSWORD=<DB_PASSWORD>"},
		{".env", "DB_PASSWORD=密码很长很安全", "DB_PASSWORD=<DB_PASSWORD>"},
		{".env", "PASSPHRASE=correct horse battery staple", "PASSPHRASE=<PASSPHRASE>"},
		{".env", "A_TOKEN=" + made + "\nA_TOKEN=" + made + "x", "A_TOKEN=<A_TOKEN>\nA_TOKEN=<A_TOKEN #2>"},
		{".env", "GH=ghp_" + made, "GH=<GH>"},
		{".env", "AWS_ACCESS_KEY_ID=AKIAQWERTZUIOPASDFGH", "AWS_ACCESS_KEY_ID=<AWS_ACCESS_KEY_ID>"},
		{".env", "SUPABASE=eyJhbGciOiJIUzI1NiJ9." + made + "." + made, "SUPABASE=<SUPABASE>"},
		{".env", "DB=postgres://shop:" + made + "@db:5432/shop", "DB=postgres://shop:<password in DB>@db:5432/shop"},
		{".env", "DB=postgres://shop:shop@db/shop", "DB=postgres://shop:<password in DB>@db/shop"},
		{".env", "DB=redis://:p@ss/w#rd@cache:6379", "DB=redis://:<password in DB>@cache:6379"},
		{".env", "DB=shop:tiger@tcp(db:3306)/shop", "DB=shop:<password in DB>@tcp(db:3306)/shop"},
		{".env", "DB=jdbc:mysql://db/a?password=tiger&ssl=1", "DB=jdbc:mysql://db/a?password=<password in DB>&ssl=1"},
		{".env", "DB=Server=db;Pwd=" + made + ";Encrypt=true", "DB=Server=db;Pwd=<Pwd in DB>;Encrypt=true"},
		{".env", "DSN=https://" + made + "@sentry.test/1", "DSN=https://<password in DSN>@sentry.test/1"},
		{".env", "WEBHOOK_URL=https://chat.test/T1/" + made, "WEBHOOK_URL=https://chat.test/T1/<token in WEBHOOK_URL>"},
		{".env", `CREDS={"type":"bot","secret":"` + made + `"}`, `CREDS={"type":"bot","secret":"<secret in CREDS>"}`},
		{".env", "A_SECRET='" + made + "\nzz" + made[3:] + "'", "A_SECRET='<A_SECRET>\n<A_SECRET #2>'"},
		{".env", `K="` + pemKey + `"`, "K=\"-----BEGIN PRIVATE KEY-----\n<K>\n<K #2>\ndQ==\n-----END PRIVATE KEY-----\""},
		{".env", "K=" + strings.ReplaceAll(pemKey, "\n", `\n`), `K=-----BEGIN PRIVATE KEY-----\n<K>\n-----END PRIVATE KEY-----`},
		{".env", "RPC_URL=https://eth.test/v2/" + made, "RPC_URL=https://eth.test/v2/<token in RPC_URL>"},
		{".env", "WALLET=0x9f2c4e7a1b3d5f60718293a4b5c6d7e8", "WALLET=<WALLET>"},
		{".env", "BLOB=a+b/" + made + "/c==", "BLOB=<BLOB>"},
		{".env", "BOT=1234:AA-" + made, "BOT=1234:<token in BOT>"},
		{".env", "HEADERS=x-team=" + made, "HEADERS=x-team=<token in HEADERS>"},
		{".env", "DB=shop_europe_2\nDB_PASSWORD=shop_europe_2", "DB=shop_europe_2\nDB_PASSWORD=<DB_PASSWORD>"},
		{"master.key", made + "\n", "<master.key>\n"},
		{"secrets.yml", "  secret_key_base: " + made, "  secret_key_base: <secret_key_base>"},
		{"credentials.json", `{"client_secret":"` + made + `"}`, `{"client_secret":"<client_secret>"}`},
		{".gitconfig", "h = AUTHORIZATION: basic " + made, "h = AUTHORIZATION: basic <AUTHORIZATION in h>"},
		{".bashrc", "alias a='a --token " + made + "'", "alias a='a --token <token>'"},
		{".npmrc", "//npm.test/:_authToken=" + made, "//npm.test/:_authToken=<_authToken>"},
		{".npmrc", "_auth=c2hvcDp0aWdlcg==", "_auth=<_auth>"},
		{".yarnrc.yml", `  npmAuthToken: "` + made + `"`, `  npmAuthToken: "<npmAuthToken>"`},
		{".pypirc", "username = __token__\npassword = pypi-" + made, "username = __token__\npassword = <password>"},
		{".netrc", "machine a.test login me password tiger", "machine a.test login me password <password>"},
		{".pgpass", "db:5432:shop:me:tiger", "db:5432:shop:me:<password>"},
		{"config", "\turl = https://me:" + made + "@git.test/a", "\turl = https://me:<password in url>@git.test/a"},
		{".bashrc", "[ -t 0 ] && export A=1 HF_TOKEN=" + made + "; ls", "[ -t 0 ] && export A=1 HF_TOKEN=<HF_TOKEN>; ls"},
		{".bashrc", `alias a='curl -H "Authorization: Bearer ` + made + `"'`, `alias a='curl -H "Authorization: Bearer <Authorization>"'`},
		{".bashrc", "alias db='mysql -h db -u me -pHunter2x! shop'", "alias db='mysql -h db -u me -p<password> shop'"},
		{".bashrc", "mysql -p shop_europe_2", "mysql -p shop_europe_2"},
		{".bashrc", "sshpass -p 'Hunter 2x!' ssh a; curl -u me:" + made, "sshpass -p '<password>' ssh a; curl -u me:<password #2>"},
		{"auth.json", `{"http-basic":{"a.test":{"password":"tiger"}}}`, `{"http-basic":{"a.test":{"password":"<password>"}}}`},
		{"auth.json", `{"bearer":{"a.test":"` + made + `"}}`, `{"bearer":{"a.test":"<token>"}}`},
		{"auth.json", `{"password":"Kennwort","token":"Das ist abgelaufen!"}`, `{"password":"Kennwort","token":"Das ist abgelaufen!"}`},
		{".envrc", "export A_TOKEN=${A_TOKEN:-" + made + "}", "export A_TOKEN=${A_TOKEN:-<A_TOKEN>}"},
		{"config.fish", "set -gx A_TOKEN " + made, "set -gx A_TOKEN <A_TOKEN>"},
		{"profile.ps1", `$env:A_TOKEN = "` + made + `"`, `$env:A_TOKEN = "<A_TOKEN>"`},
	} {
		if got := brief(setOf(c.file, c.content).hide(c.content, false, "")); got != c.want {
			t.Errorf("%s: got  %q\nwant %q", c.file, got, c.want)
		}
	}
}

func TestOrdinaryValuesAreNoSecrets(t *testing.T) {
	const lines = `POSTGRES_PASSWORD=postgres
DATABASE_URL=postgres://postgres:postgres@localhost:5432/app
DATABASE_URL=postgres://${DB_USER}:${DB_PASSWORD}@db/app
REGISTRY=http://localhost:4873/@scope/name
REMOTE=ssh://git@git.test/a
ADMIN_PASSWORD=changeme
SESSION_SECRET=development
JWT_SECRET=dev-secret-key
JWT_SECRET=change-me-in-production-0
USE_TOKEN=true
API_KEY=3000
API_KEY=your-api-key-here
API_KEY=<paste it>
API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx
API_KEY=sk-proj-...
API_KEY=
API_KEY= # fill in
REDIS_PASSWORD=null
SECRET_HOST=vault.corp.internal
AUTH=localhost:9099
TOKEN_URL=https://auth.test/oauth2/token
TOKEN_TTL=86400000
MAX_TOKENS=128000
JWT_ALGORITHM=HS256
PASSWORD_HASHER=bcrypt
PASSWORD_HASHER=argon2id
TOKEN_MODEL=gpt-4o-mini-2024-07-18
S3_KEY=uploads/2024/01/file.csv
WEBHOOK_URL=https://shop.test/webhooks/v1beta2x
APP_IMAGE=shop@sha256:9f2c4e7a1b3d5f60718293a4b5c6d7e8f9012345
STORAGE=https://9f2c4e7a1b3d5f60718293a4b5c6d7e8.r2.test/shop
SIGNER=AwsS3SignerTypeFactoryBean
export PATH=/nix/store/9f2c4e7a1b3d5f60718293a4b5c6d7e8-go/bin:$PATH
TOKEN_HEADER=X-Shop-Session-Token
SECRET_MANAGER_PROJECT=shop-europe-123
SORT_KEY=created_at
CACHE_KEY=shop:user_profile:v2
NEXT_PUBLIC_MAP_KEY=q7Lm2Xv9Rt4Kp8Wz3Nc6
COMMIT=9f2c4e7a1b3d5f60718293a4b5c6d7e8f9012345
PRIVATE_KEY=./certs/server2.key
GOOGLE_APPLICATION_CREDENTIALS=/etc/shop/a1b2c3d4-account.json
SSH_AUTH_SOCK=/tmp/ssh-q7Lm2Xv9Rt4K/agent.1
PWD=/tmp/q7Lm2Xv9Rt4Kp8Wz3Nc6Hb5/project
OLDPWD=/home/me
_pwd=\~${PWD#$HOME}
GIT_AUTHOR_NAME=Somebody2000
//npm.test/:_authToken=${NPM_TOKEN}
export GH_TOKEN=$(gh auth token)
export GH_TOKEN="$GITHUB_TOKEN"
npm_config_user_agent_for_tests=1
bindkey '^R' history-incremental-search-backward
# The token: see the wiki`
	for line := range strings.SplitSeq(lines, "\n") {
		if found := inFile(".env", line); found != nil {
			t.Errorf("%s: found %v", line, found)
		}
	}
}

func TestWhereAKnownValueIsHidden(t *testing.T) {
	const header = "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9."
	s := setOf(".env", "A_KEY=sk-proj-"+made+"\nDB_PASSWORD=tiger\nB_PASSWORD=Summer/2024!\nJWT="+header+"Zx81Cv72Bn63Mq54.Aa1\n"+
		"APP_SECRET=shop-development-signing-phrase\nC_SECRET='k!2&x$9/b'\nK='"+pemKey+"'")
	for text, want := range map[string]string{
		"Bearer sk-proj-" + made + ".":                "Bearer <A_KEY>.",
		"xSummer/2024!x Summer%2F2024%21":             "x<B_PASSWORD>x <escaped B_PASSWORD>",
		`{"DB_PASSWORD": "tiger"} mysql://me:tiger@a`: `{"DB_PASSWORD": "<DB_PASSWORD>"} mysql://me:<DB_PASSWORD>@a`,
		"sk-proj-q7... (line truncated to 9 chars)":   "<part of A_KEY>... (line truncated to 9 chars)",
		"DB_PASSWORD=tige (line truncated)":           "DB_PASSWORD=<part of DB_PASSWORD> (line truncated)",
		"Line 1: ...3Nc6 and":                         "Line 1: ...<part of A_KEY> and",
		"folded " + made[2:16] + "\n":                 "folded <part of A_KEY>\n",
		`k!2\u0026x$9/b k!2&amp;x$9/b`:                "<escaped C_SECRET #3> <escaped C_SECRET #2>",
		`k!2&x$9\/b k!2&x\$9/b`:                       "<escaped C_SECRET #4> <escaped C_SECRET #5>",

		`"integrity": "sha512-Zx81Cv72dQ=="`:        "",
		`animal = "tiger"; DB_PASSWORD=tigers`:      "",
		"Set it to sk-proj-... or " + header + "..": "",
		header + "Zx81Cv72Bn63Other.Bb2":            "",
		"shop-development is the signing-phrase":    "",
		"ghp_Aa1Bb2Cc3Dd4Ee5Ff6Gg7 in a fixture":    "",
	} {
		if want == "" {
			want = text
		}
		if got := brief(s.hide(text, false, "")); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func token(r *rand.Rand, length int) string {
	const letters = "ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwyz0123456789"
	made := make([]byte, length)
	for i := range made {
		made[i] = letters[r.IntN(len(letters))]
	}
	return string(made)
}

func manySecrets(r *rand.Rand, n int) (s *set, secrets []string) {
	var content strings.Builder
	for i := range n {
		secrets = append(secrets, token(r, 16+r.IntN(50)))
		fmt.Fprintf(&content, "S%d_TOKEN=%s\n", i, secrets[i])
	}
	return setOf(".env", content.String()), secrets
}

func TestNoExcerptGivesAwayAPart(t *testing.T) {
	s, secrets := manySecrets(rand.New(rand.NewPCG(1, 2)), 50)
	rapid.Check(t, func(t *rapid.T) {
		chosen := rapid.SliceOfN(rapid.SampledFrom(secrets), 1, 4).Draw(t, "secrets")
		whole := strings.Join(chosen, rapid.SampledFrom([]string{"", " ", "\n"}).Draw(t, "between"))
		start := rapid.IntRange(0, len(whole)).Draw(t, "start")
		hidden := s.hide(whole[start:rapid.IntRange(start, len(whole)).Draw(t, "end")], true, "")
		for _, secret := range chosen {
			for i := range len(secret) - 6 {
				if strings.Contains(hidden, secret[i:i+7]) {
					t.Fatalf("%q shows part of %q", hidden, secret)
				}
			}
		}
		if again := s.hide(hidden, false, ""); again != hidden {
			t.Fatalf("%q became %q", hidden, again)
		}
	})
}

func BenchmarkHide(b *testing.B) {
	output := strings.Repeat("ok  \tshop/internal/orders\t0.412s\tcoverage: 81.3% of statements, 9f2c4e7a1b3d\n", 800)
	for _, n := range []int{1, 200} {
		s, _ := manySecrets(rand.New(rand.NewPCG(1, 2)), n)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.SetBytes(int64(len(output)))
			for b.Loop() {
				s.hide(output, false, "")
			}
		})
	}
}

func TestAValueIsHiddenAsTheShellQuotesIt(t *testing.T) {
	s := setOf(".env", "DB_PASSWORD='a!b (c)&d;9'")
	if got := brief(s.hide(`a\!b\ \(c\)\&d\;9`, false, "")); !strings.HasPrefix(got, "<escaped DB_PASSWORD") {
		t.Errorf("got %q", got)
	}
}
