package redact

import (
	"encoding/base64"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// The made-up secrets are joined at run time, so that no scanner takes this file for a leak.
var secrets = []struct{ before, secret, after string }{
	{"use ", "sk-" + "ant-api03-abcdefghijklmnopqrstuvwx", " for it"},
	{"", "sk-" + "proj-AAAAAAAAAAAAAAAAAAAA", ""},
	{"key ", "AIza" + "SyAaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "."},
	{"(", "ghp" + "_aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", ")"},
	{"", "github_pat" + "_11AAAAAAA_bbbbbbbbbbbbbbbb", ""},
	{"", "glpat" + "-aaaaaaaaaaaaaaaaaaaa", ""},
	{"", "xoxb" + "-1234567890-abcdefghij", ""},
	{"id ", "AKIA" + "ABCDEFGHIJKLMNOP", ","},
	{"jwt ", "eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl", " fails"},
	{"see ", "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIB\nabcd\n-----END RSA PRIVATE KEY-----", " there"},
	{"see ", "-----BEGIN " + "PRIVATE KEY-----\nnever closed", ""},
	{"postgres://", "app:p@ss", "@db.example.com/app"},
	{"redis://", ":hunter2", "@localhost"},
	{"Authorization: Basic ", "dXNlcjpwYXNz", ""},
	{`-H "authorization: Bearer `, "abcdefghij", `"`},
	{"send Bearer ", "abc123def456", " along"},
	{"Cookie: ", "sid=abc; theme=dark", ""},
	{"DB_PASSWORD=", "hunter2", " make test"},
	{"AWS_SECRET_ACCESS_KEY = ", "wJalr/K7MDENG", ""},
	{`{"apiKey": `, `"two words"`, `}`},
	{"client_secret: ", "'a b'", "\nnext"},
	{"x-api-key: ", "abc", ""},
	{"mysql --password ", "hunter2", " db"},
	{"my password is ", "hunter2!", " ok"},
	{"curl -u ", "admin:hunter2", " localhost"},
	{"it is ", "q7Zr2LmX9vKp4TbW8nYc3HdF6gJs1QaE", ""},
	{"it is ", "9f86d081884c7d659a2feaa0c55ad015", ""},
}

func TestSecretsGoAndTheirSurroundingsStay(t *testing.T) {
	for _, s := range secrets {
		if got, want := Text(s.before+s.secret+s.after), s.before+Mark+s.after; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestPasswordsGoInEveryFormThatPeopleTypeThem(t *testing.T) {
	for _, form := range []string{
		"STRIPE_KEY=@", "export MAILGUN_KEY='@'", "stripe_key: @", `{"stripeKey": "@"}`, "DB_PW=@", "pw @", "my pw is @", "stripe key @", "creds: admin/@", "STRIPE_SK=@", "use @ as the password", "@ is my db password", "SSHPASS=@ sshpass -e ssh h", "key=@",
		"mysql -p@", "mysqldump -u root -p'@' shop", "mariadb -h db \\\n  -p@", "mysql -u root -p @", "7z x a.7z -p@",
		"docker login -u me -p @ ghcr.io", "podman login -p=@", "az login -u me -p @", "helm registry login -p@", "sshpass -p @ ssh h", "sshpass -p'@' scp a b",
		"redis-cli -h h -a @", "mongosh -u a -p @", "sqlcmd -U sa -P @", "unzip -P @ a.zip", "ldapsearch -x -w @", "smbclient //h/s -U me%@",
		"htpasswd -cb .htpasswd me @", "keytool -storepass @", "openssl rsa -passin pass:@", "curl -su me:@ h",
		"echo @ | docker login --password-stdin", "echo '@' | sudo -S ls", "CREATE USER a IDENTIFIED BY '@';", "ALTER ROLE a WITH PASSWORD '@'",
		"log in as admin with password @", "using the password @.", "user bob, password @", "user bob pass @", "the password for staging is @", "change the password to @",
		"password for the admin user: @", "Password - @", "machine h login me password @", "Passwort: @", "密码是@", "パスワード：@", "with token @",
		"**Password**: @", "**Password:** @", "- *API key*: `@`", "`password` = @", "__Token__: @", "| password | @ |", "**Password** @",
		"<password>@</password>", "<db:Password type=\"x\">\n  @\n</db:Password>", "<apiKey><![CDATA[@]]></apiKey>", "<password>@",
		`<add key="DbPassword" value="@"/>`, "- name: DB_PASSWORD\n  value: @", `env["API_KEY"] = "@"`,
		"https://h/v1?key=@", "https://h/?a=1&sig=@&b=2", "https://h/?X-Amz-Signature=@",
		"Password:\n@", "password:\r\n\r\n  @\r\nthanks", "password: |\n  @", "Password\n@", "my password is\n@", "the token:\n```\n@\n```", "**Password:**\n@ then go on",
	} {
		for _, secret := range []string{"Hunter2x9", "c0rrect-h0rse!", "6f1c0b52-93de-4a7e-" + "b1c8-52e7d09a4f36"} {
			text := strings.Replace(form, "@", secret, 1)
			if got := Text(text); strings.Contains(got, secret[:4]) || strings.Contains(got, secret[len(secret)-4:]) {
				t.Errorf("%q became %q", text, got)
			}
		}
	}
	for secret, forms := range map[string][]string{
		"swordfish": {
			"with password @", "STRIPE_KEY=@", "Password:\n@", "<password>a @</password>", "sshpass -p @", "the password is @", "Password\r\n\r\n@",
			"ENV STRIPE_KEY @", "set -gx API_TOKEN @", `define("DB_PASSWORD", "@");`, "sqlplus scott/@", "lftp -u me,@ h", "openssl rsa -passin pass:@",
			`ConvertTo-SecureString "@" -AsPlainText`, "machine h login me password @",
		},
		"Tr0ub4dor9": {
			"my login is bob / @.", "sign in with @ as the password", `smtp.login("me", "@")`, "vault login @", "ssh-keygen -N @", "cqlsh -u me -p @",
			"gh secret set NPM --body @", "net use z: /user:me @", "rabbitmqctl add_user me @", "password → @", "MAILJET=@",
		},
	} {
		for _, form := range forms {
			if got := Text(strings.Replace(form, "@", secret, 1)); strings.Contains(got, secret) {
				t.Errorf("%q became %q", form, got)
			}
		}
	}
}

func TestKnownTokensGoWithNoNameBeforeThem(t *testing.T) {
	for _, token := range []string{
		"A3-" + "K7QW2M-9XRT4B-H6DZ8-P3NVC-5JYLF-G2SEU",
		"heroku, " + "6f1c0b52-93de-4a7e-b1c8-52e7d09a4f36",
	} {
		if got := Text("try " + token + " now"); strings.Contains(got, token[len(token)-8:]) {
			t.Errorf("got %q", got)
		}
	}
}

func TestEveryRuleCompilesAndHasHints(t *testing.T) {
	if len(knownRules()) < 300 {
		t.Errorf("only %d known rules were read", len(knownRules()))
	}
	for _, r := range slices.Concat(knownRules(), ownRules, nameRules) {
		if pattern := r.pattern(); slices.Contains(r.hints, "") || r.group > pattern.NumSubexp() {
			t.Errorf("%s has the hints %q and the group %d", pattern, r.hints, r.group)
		}
	}
}

func TestOrdinaryPromptsStay(t *testing.T) {
	for _, text := range []string{
		"fix the password reset flow; the token is expired and the secret is missing",
		"revert 3f786850e387550fdab836ed7e6dc881de23001b",
		"open internal/classify/embedded/feature/concept_test.go and src/components/UserProfileSettings/index2.tsx",
		"rename TestARefusedWriteIsCountedAndBlocksNoOther and AbstractSingletonProxyFactoryBean",
		"session 0199a213-81c0-7800-8aa1-bbab2a035a53 hangs",
		"clone ssh://git@github.com/golang/go and call http://localhost:8080/a@b",
		`{"original_token_count":1,"output":"42"}`,
		"set max_tokens=4096 if token == nil, in the task-runner-configuration-file",
		"use bearer authentication",
		"log in with password authentication, and hash the password with bcrypt or sha256",
		"mkdir -p build && docker run -p 8080:80 app && mysql -P3306 -p shop && ssh -p 2222 host",
		"sorted(rows, key=lambda r: r.id), primary_key=True, <li key={item.id}>",
		"the password check in auth2.go:17 fails, so make the tests pass",
		"usage: login <user> <password> then wait",
		"docker login --password-stdin",
		"fix the login page, then mkdir -p build",
		"password:\n  minLength: 8",
		"raise the token limit to 200000",
		"パスワードを変更して",
		"the password is incorrect",
		"--- FAIL: TestLogin2Factor: login failed in checkOauth2Callback at src/Login2.tsx, Base64Url",
		"mkdir -p Build2024/out && gcc -Wall -Wno-Unused",
	} {
		if got := Text(text); got != text {
			t.Errorf("got %q, want it unchanged", got)
		}
	}
}

func TestNearlyAllRandomKeysAreCaught(t *testing.T) {
	const tries = 2000
	random, key, missed := rand.NewChaCha8([32]byte{}), make([]byte, 32), 0
	for range tries {
		_, _ = random.Read(key)
		if Text(base64.StdEncoding.EncodeToString(key)) != Mark {
			missed++
		}
	}
	if missed > tries/100 {
		t.Errorf("missed %d of %d", missed, tries)
	}
}

func TestACutNeverShowsPartOfASecret(t *testing.T) {
	for _, s := range secrets {
		whole := strings.ReplaceAll(s.before+Mark+s.after, "\n", " ")
		for n := 1; n < 60; n++ {
			got := Excerpt(s.before+s.secret+s.after, n)
			if !strings.HasPrefix(whole, strings.TrimSuffix(got, "…")) || utf8.RuneCountInString(got) > n {
				t.Fatalf("%d characters: got %q, want the start of %q", n, got, whole)
			}
		}
	}
}

func TestASecretAtTheEndOfTheWindowIsLeftOut(t *testing.T) {
	for gap := 1780; gap < 1840; gap++ {
		got := Excerpt("a"+strings.Repeat(" ", gap)+"q7Zr2LmX9vKp4TbW8nYc3HdF6gJs1QaE and more"+strings.Repeat(" x", 50), 200)
		if strings.Contains(got, "q") {
			t.Fatalf("after %d spaces: %q", gap, got)
		}
	}
}

func TestExcerptIsOneShortLineOfValidText(t *testing.T) {
	for _, test := range []struct {
		text string
		n    int
		want string
	}{
		{"commit this", 0, ""},
		{"commit this", 11, "commit this"},
		{"commit this", 10, "commit th…"},
		{" a\r\n\tb\x1b[2J\xff ", 20, "a b [2J"},
		{strings.Repeat("語", 1<<20), 3, "語語…"},
	} {
		if got := Excerpt(test.text, test.n); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func BenchmarkExcerptOfAUsualPrompt(b *testing.B) {
	for b.Loop() {
		Excerpt("the retry test in internal/queue fails one run in ten since the last merge; find out why and fix it", 200)
	}
}

func BenchmarkTextOfSourceCode(b *testing.B) {
	source := strings.Repeat("for key, value := range table {\n\ttotal += weigh(key, value)\n}\n", 60)
	b.SetBytes(int64(len(source)))
	for b.Loop() {
		Text(source)
	}
}

func BenchmarkExcerptOfAHugePrompt(b *testing.B) {
	text := strings.Repeat("why does the token refresh in internal/auth/session.go deadlock? ", 1<<18)
	for b.Loop() {
		Excerpt(text, 200)
	}
}
