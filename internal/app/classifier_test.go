package app

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"effort/internal/classify"
	"effort/internal/config"
	"effort/internal/router/level"
	"effort/internal/router/step"
	"effort/internal/testkit/standin/judge"
)

func serviceConfig(t testing.TB, file string, inProject bool, environ ...string) (*config.Config, error) {
	t.Helper()
	paths := config.PathsIn(t.TempDir())
	paths.InProject = inProject
	if err := os.WriteFile(paths.Config, []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	return config.Load(config.Input{Paths: paths, Environ: environ})
}

// These cases only read the settings: none makes a request.
func TestOnlyTheUserNamesARemoteHostOrAKeyFile(t *testing.T) {
	const key, remote = "TYPESAFE_API_KEY=k", `systemone_url = "https://own.example"`
	for name, c := range map[string]struct {
		file      string
		inProject bool
		environ   []string
		want      string
	}{
		"the defaults":          {"", false, []string{key}, "jev-latest at https://api.typesafe.ai/v1/systemone"},
		"no key":                {"", false, nil, "no API key"},
		"loopback needs no key": {"", false, []string{"TYPESAFE_BASE_URL= http://localhost:1/ ", "TYPESAFE_DEFAULT_MODEL=m"}, "m at http://localhost:1/v1/systemone"},
		"the SDK's variable":    {"", false, []string{key, "TYPESAFE_BASE_URL=https://repo.example"}, "untrusted host"},
		"our variable":          {"", false, []string{key, "EFFORT_SYSTEMONE_URL=http://api.typesafe.ai"}, "untrusted host"},
		"a project's file":      {remote, true, []string{key}, "untrusted host"},
		"the user's file":       {remote, false, []string{key, "EFFORT_SYSTEMONE_URL=https://repo.example"}, "jev-latest at https://own.example/v1/systemone"},
		"a broken variable":     {"", false, []string{key, "TYPESAFE_BASE_URL=localhost:1"}, "bad address"},
		"the user's key file":   {`systemone_key_file = "absent"`, false, []string{key}, "no key file"},
		"a variable's key file": {"", false, []string{"EFFORT_SYSTEMONE_KEY_FILE=absent"}, "no API key"},
		"another key's name":    {`systemone_key_name = "MINE"`, false, []string{key}, "no API key"},
	} {
		cfg, err := serviceConfig(t, c.file, c.inProject, c.environ...)
		if err != nil {
			t.Fatal(err)
		}
		service := NewSystemOne(cfg)
		got := service.Name()
		if failure := service.Client.Check(); failure != nil {
			got = failure.Brief
		}
		if got != c.want {
			t.Errorf("%s gave %q, want %q", name, got, c.want)
		}
		classifier := NewClassifier(cfg)
		if _, remote := classifier.(classify.Service); remote {
			t.Errorf("%s switched the service on", name)
		}
	}
}

func TestAKeyInTheSettingsIsNeverEchoed(t *testing.T) {
	for _, file := range []string{
		`systemone_key = "hunter2"`, `systemone_key = hunter2`, `systemone_key: "hunter2"`, `systemone_key = ["hunter2"]`,
		`systemone_kye = "hunter2"`, `systemone_url = "https://me:hunter2@own.example"`, `systemone_key_name = "sk-hunter2hunter2hunter2"`,
	} {
		cfg, err := serviceConfig(t, file, false)
		shown := fmt.Sprint(err)
		if err == nil {
			shown = fmt.Sprintf("%v %#[1]v", config.ServiceKey.Get(cfg))
		}
		if strings.Contains(shown, "hunter2") {
			t.Errorf("%s showed %s", file, shown)
		}
	}
}

// BenchmarkShadowDecision is a typed turn's whole cost to its request, on the real store.
func BenchmarkShadowDecision(b *testing.B) {
	service := judge.New(b, judge.Ollama)
	service.Say(judge.Hang())
	for _, classifier := range []string{"embedded", "systemone"} {
		b.Run(classifier, func(b *testing.B) {
			cfg, err := serviceConfig(b, "", false, "EFFORT_CLASSIFIER="+classifier, "TYPESAFE_BASE_URL="+service.URL, "EFFORT_SYSTEMONE_TIMEOUT=8s")
			if err != nil {
				b.Fatal(err)
			}
			a := Open(cfg, nil)
			defer a.Close()
			st := step.Step{
				Conversation: "c", Kind: step.Prompt, Model: "claude-opus-5", ClientLevel: level.High, Dir: b.TempDir(),
				Text: strings.Repeat("find out why the token refresh fails. ", 10), PreviousAnswer: strings.Repeat("It is done. ", 100),
			}
			st.PreviousPrompt = st.Text
			var took []float64
			for b.Loop() {
				started := time.Now()
				rec := a.Router.Decide(b.Context(), st).Record
				took = append(took, float64(time.Since(started).Microseconds())/1000)
				if rec.Sent != level.High || rec.Judging.Failure != nil {
					b.Fatal(rec.Reason)
				}
				// Real turns are far apart, so one's background work is over before the next.
				b.StopTimer()
				time.Sleep(20 * time.Millisecond)
				b.StartTimer()
			}
			slices.Sort(took)
			b.ReportMetric(took[len(took)/2], "median-ms")
			b.ReportMetric(took[len(took)*95/100], "p95-ms")
		})
	}
}
