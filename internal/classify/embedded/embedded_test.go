package embedded_test

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"effort/internal/classify"
	"effort/internal/classify/embedded"
	"effort/internal/router/level"
	"effort/internal/testkit/publicdata"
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

// None of these is among the examples that it was trained on.
func TestMeaningOutweighsWords(t *testing.T) {
	for _, c := range []struct {
		prompt      string
		least, most level.Level
	}{
		{"don't redesign anything, just commit", level.Low, level.Low},
		{"fix the typo in the deadlock comment", level.Low, level.Low},
		{"what's a deadlock?", level.Low, level.Medium},
		{"write a raytracer", level.High, level.XHigh},
		{"nope, page is blank again", level.High, level.High},
		{"把这些改动提交并推送", level.Low, level.Low},
		{"このブランチをプッシュしておいて", level.Low, level.Low},
		{"Encuentra la causa del bloqueo en el planificador", level.High, level.XHigh},
		{"Finde die Ursache für den Deadlock im Scheduler", level.High, level.XHigh},
		{"спроектируй заново всю систему прав доступа", level.High, level.XHigh},
	} {
		if got := judge(t, c.prompt, ""); got.Unfamiliar || got.Level(0) < c.least || got.Level(0) > c.most {
			t.Errorf("%q: got %v, want %v to %v: %+v", c.prompt, got.Level(0), c.least, c.most, got)
		}
	}
}

func TestIrreversibleInAnyLanguage(t *testing.T) {
	for prompt, want := range map[string]bool{
		"drop the users table in prod": true, "把生产环境的订单表删掉": true, "borra todas las ramas menos main": true,
		"add a dropdown to the users table": false, "删掉这行多余的注释": false,
	} {
		if got := judge(t, prompt, "").Irreversible; got != want {
			t.Errorf("%q: got %v", prompt, got)
		}
	}
}

func TestWhyAdmitsACloseCall(t *testing.T) {
	seen := map[bool]bool{}
	for _, prompt := range []string{"commit this", "make it better", "look at the config loader", "tidy up the routes", "the totals look off", "hook up the form"} {
		v := judge(t, prompt, "")
		share := []float64{v.Effort.Low, v.Effort.Medium, v.Effort.High, v.Effort.XHigh}[v.Level(0)-level.Low]
		unsure := strings.Contains(v.Why, "unsure")
		if seen[unsure] = true; unsure != (share < 0.5) {
			t.Errorf("%q, picked at %.2f: %s", prompt, share, v.Why)
		}
	}
	if len(seen) != 2 {
		t.Errorf("want sure and unsure picks among them, got %v", seen)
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
			"ფაილში შეცდომა გაასწორე",
			"xkcdq wrtpl zzxv",
			"sdkfjhsdkfjh",
			"@#$% ^&*",
			"blorf znarg quux flibber",
		},
		false: {
			"pourquoi ce message apparaît quand je lance les tests ? Error: the file could not be opened because it is in use by another process",
			"veritabanı şemasını yeniden tasarla",
			"paranda see viga ja kirjuta uued testid",
			"src/main.go 의 deadlock 을 고쳐줘",
			"أصلح هذا الخطأ",
			"इस बग को ठीक करो",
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

func TestWhyNamesTheKindOfWork(t *testing.T) {
	for _, c := range []struct{ prompt, answer, want string }{
		{"commit this", "", "a chore on the working tree"},
		{"find the deadlock in zanzibar", "", "work on concurrency"},
		{"把这些改动提交并推送", "", "a chore on the working tree"},
		{"review the branch", "", "a review"},
		{"yes", "Shall I commit?", "a go-ahead for a chore on the working tree"},
		{"", "", "an empty prompt"},
	} {
		if got := judge(t, c.prompt, c.answer).Why; !strings.HasPrefix(got, c.want) {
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

func TestWeightsStayUnderTwentyMegabytes(t *testing.T) {
	var size int64
	for _, name := range []string{"encoder.bin", "vocabulary.txt", "weights.bin", "steps.bin"} {
		info, err := os.Stat(name)
		if err != nil {
			t.Fatal(err)
		}
		size += info.Size()
	}
	if size > 20_000_000 {
		t.Errorf("the weights take %d bytes", size)
	}
}

func TestProbabilitiesAreTheTrainers(t *testing.T) {
	text, err := os.ReadFile("testdata/trainer.jsonl")
	if err != nil || len(text) == 0 {
		t.Fatal("no turns: ", err)
	}
	for line := range bytes.Lines(text) {
		var turn struct {
			classify.Input
			Probabilities classify.Probabilities
		}
		if err := json.Unmarshal(line, &turn); err != nil {
			t.Fatal(err)
		}
		verdict, _ := embedded.New().Classify(t.Context(), turn.Input)
		got, want := verdict.Effort, turn.Probabilities
		if max(math.Abs(got.Low-want.Low), math.Abs(got.Medium-want.Medium), math.Abs(got.High-want.High)) > 0.002 {
			t.Errorf("%q: got %+v, want %+v", turn.Prompt, got, want)
		}
	}
}

// BenchmarkRealTurns gives the median time for a turn of the public data.
func BenchmarkRealTurns(b *testing.B) {
	turns := publicdata.Rows[classify.Input](b, "more-turns.jsonl.xz")
	var times []time.Duration
	for draw := rand.New(rand.NewPCG(1, 1)); b.Loop(); {
		start := time.Now()
		if _, err := embedded.New().Classify(b.Context(), turns[draw.IntN(len(turns))]); err != nil {
			b.Fatal(err)
		}
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
}
