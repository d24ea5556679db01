package embedded_test

import (
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"effort/internal/classify"
	"effort/internal/classify/embedded"
	"effort/internal/router/level"
)

func judge(t testing.TB, prompt, previousAnswer string) classify.Verdict {
	t.Helper()
	verdict, err := embedded.New().Classify(t.Context(), classify.Input{Prompt: prompt, PreviousAnswer: previousAnswer})
	if err != nil {
		t.Fatal(err)
	}
	return verdict
}

func TestUnseenPrompts(t *testing.T) {
	text, err := os.ReadFile("testdata/unseen.tsv")
	if err != nil {
		t.Fatal(err)
	}
	var total, exact int
	for line := range strings.Lines(string(text)) {
		if line[0] == '#' {
			continue
		}
		fields := append(strings.Split(strings.TrimSpace(line), "\t"), "")
		label, verdict := level.FromWire(fields[0]), judge(t, fields[1], fields[2])
		total++
		switch pick := verdict.Level(0); {
		case verdict.Unfamiliar, pick < label-1, pick > label+1:
			t.Errorf("%q is labelled %v, got %v: %+v", fields[1], label, pick, verdict)
		case pick == label:
			exact++
		default:
			t.Logf("%q is labelled %v, got %v", fields[1], label, pick)
		}
	}
	t.Logf("%d of %d exact", exact, total)
	if exact*100 < total*80 {
		t.Error("want at least 80% exact")
	}
}

func TestApprovalTakesTheLevelOfWhatItApproves(t *testing.T) {
	for _, approval := range []string{"yes", "go ahead", "Yes, please!", "ok do it", "sounds good", "yep", "sure, go for it", "👍 yes", "yes, thanks"} {
		for _, before := range []string{"", "I found a race in the scheduler and fixed the deadlock. ", "Committed and pushed. "} {
			if got := judge(t, approval, before+"Shall I commit?").Level(0); got != level.Low {
				t.Errorf("%q to a commit after %q: got %v", approval, before, got)
			}
			if got := judge(t, approval, before+"Shall I redesign the locking?").Level(0); got < level.High {
				t.Errorf("%q to a redesign after %q: got %v", approval, before, got)
			}
		}
	}
}

//nolint:misspell // Slips are what is tested.
func TestUnfamiliar(t *testing.T) {
	for want, prompts := range map[bool][]string{
		true: {
			"Encuentra la causa del bloqueo en el planificador",
			"haz commit de los cambios",
			"Refactorise le module de paiement",
			"Finde die Ursache für den Deadlock im Scheduler",
			"Bitte den Test in main.go reparieren",
			"investigue por que o servidor trava",
			"sistema il bug nel modulo di login",
			"zoek uit waarom de build faalt",
			"znajdź przyczynę zakleszczenia",
			"veritabanı şemasını yeniden tasarla",
			"paranda see viga ja kirjuta uued testid",
			"trwsiwch y gwall yn y ffeil hon",
			"исправь ошибку в планировщике",
			"修复这个死锁",
			"このバグを直して",
			"commit 해줘",
			"src/main.go 의 deadlock 을 고쳐줘",
			"أصلح هذا الخطأ",
			"इस बग को ठीक करो",
			"xkcdq wrtpl zzxv",
			"sdkfjhsdkfjh",
			"@#$% ^&*",
			"blorf znarg quux flibber",
			"pourquoi ce message apparaît quand je lance les tests ? Error: the file could not be opened because it is in use by another process",
		},
		false: {
			"comit teh chnages",
			"try agian",
			"plz fix teh tset in usr_svc.py",
			"openapi update pls",
			"kubectl rollout restart deployment",
			"deduplicate kustomize overlays",
			"memoize the fibonacci function",
			"pnpm i",
			"lgtm",
			"rename fooBarBaz to quxFrobnicator",
			"fix src/größe/übersicht.go",
			"translate the label to 日本語 in the settings page",
			"add José Müller to the authors",
			"panic: runtime error: invalid memory address goroutine 7 [running]: main.(*Srv).run(0xc000112000)",
			"```go\nfunc qz(xs []int) (acc int) { for _, x := range xs { acc ^= x }; return }\n```",
			"upgrade tokio, serde and reqwest",
		},
	} {
		for _, prompt := range prompts {
			if got := judge(t, prompt, "Done."); got.Unfamiliar != want || want && got.Sufficient >= 0.8 {
				t.Errorf("%q: want unfamiliar %v, got %v with context %v", prompt, want, got.Unfamiliar, got.Sufficient)
			}
		}
	}
}

func TestWhyNamesWhatWeighedMost(t *testing.T) {
	for _, c := range []struct{ prompt, answer, want string }{
		{"commit this", "", "a chore on the working tree"},
		{"find the deadlock in zanzibar", "", "concurrency"},
		{"review the branch", "", "a review"},
		{"yes", "Shall I commit?", "a go-ahead for a chore on the working tree"},
		{"", "", "an empty prompt"},
	} {
		if got := judge(t, c.prompt, c.answer).Why; got != c.want {
			t.Errorf("%q: got %q, want %q", c.prompt, got, c.want)
		}
	}
}

func TestTypingStyleChangesNothing(t *testing.T) {
	answer := "It's fixed.\n\n- one\n- two\n\nShall I \"commit\"?"
	for name, retype := range map[string]func(string) string{
		"capitals": strings.ToUpper,
		"CRLF":     strings.NewReplacer("\n", "\r\n").Replace,
		"spacing":  strings.NewReplacer(" ", " \t\u00a0", "\n", " ").Replace,
		"quotes":   strings.NewReplacer("'", "’", `"`, "”").Replace,
		"mark":     func(s string) string { return "\ufeff " + s + "\n" },
	} {
		for _, prompt := range []string{"yes", "it doesn't work:\n1. run \"a.sh\"\n```\nboom\n```", strings.Repeat("don't fix the parser\n", 9000)} {
			if got, want := judge(t, retype(prompt), retype(answer)), judge(t, prompt, answer); !reflect.DeepEqual(got, want) {
				t.Errorf("%s, %.20q: got %+v, want %+v", name, prompt, got, want)
			}
		}
	}
}

func TestHugePromptKeepsBothEnds(t *testing.T) {
	padded := func(start, middle, end string) classify.Verdict {
		padding := strings.Repeat(" one more line of text", 100_000)
		return judge(t, start+padding+middle+padding+end, "")
	}
	plain := padded("", "", "")
	if !reflect.DeepEqual(padded("", " deadlock", ""), plain) {
		t.Error("the middle was read")
	}
	if padded("deadlock", "", "").Effort.XHigh <= plain.Effort.XHigh || padded("", "", " deadlock").Effort.XHigh <= plain.Effort.XHigh {
		t.Error("an end was not read")
	}
}

func TestAnyInputGivesADistribution(t *testing.T) {
	pieces := rapid.SampledFrom([]string{" ", "\n", "```", "?", ".", "1.", "-", "yes", "it", "shall i", "\xff", "é", "語", "://", "/", "'", "commit"})
	text := rapid.Map(rapid.SliceOf(rapid.OneOf(pieces, rapid.String())), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(r *rapid.T) {
		in := classify.Input{Prompt: text.Draw(r, "prompt"), PreviousPrompt: text.Draw(r, "earlier"), PreviousAnswer: text.Draw(r, "answer")}
		v, err := embedded.New().Classify(t.Context(), in)
		sum := v.Effort.Low + v.Effort.Medium + v.Effort.High + v.Effort.XHigh
		if err != nil || math.IsNaN(sum) || math.Abs(sum-1) > 1e-9 || v.Why == "" {
			r.Fatalf("got %+v, %v", v, err)
		}
	})
}

func TestWeightsStayUnderTwoMegabytes(t *testing.T) {
	if size := len(embedded.New().Model()); size >= 2_000_000 {
		t.Errorf("the weights take %d bytes", size)
	}
}

func BenchmarkPick(b *testing.B) {
	// The manual is varied prose with code in it. Repeated text would flatter the feature count.
	page, err := os.ReadFile("../../../docs/classifier.md")
	if err != nil {
		b.Fatal(err)
	}
	text := string(page)
	for name, in := range map[string]classify.Input{
		"1KB":              {Prompt: text[:1024]},
		"1KB after a turn": {Prompt: text[:1024], PreviousPrompt: text[1024:2048], PreviousAnswer: text[2048:3072]},
		"10MB":             {Prompt: strings.Repeat(text, 10<<20/len(text))},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			classifier := embedded.New()
			for b.Loop() {
				if _, err := classifier.Classify(b.Context(), in); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
