package redact

import (
	"encoding/base64"
	"math/rand/v2"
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
	{"curl -u admin:", "hunter2", " localhost"},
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
		"パスワードを変更して",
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

func BenchmarkExcerptOfAHugePrompt(b *testing.B) {
	text := strings.Repeat("why does the token refresh in internal/auth/session.go deadlock? ", 1<<18)
	for b.Loop() {
		Excerpt(text, 200)
	}
}
