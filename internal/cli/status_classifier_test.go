package cli

import (
	"strings"
	"testing"

	"effort/internal/app"
	"effort/internal/config"
	"effort/internal/router/policy"
	"effort/internal/router/step"
	"effort/internal/testkit/standin/judge"
)

// useService has the machine's agents and commands use a stand-in as their classifier.
func (m *machine) useService() *judge.Server {
	service := judge.New(m.t, judge.Ollama)
	environ := []string{"EFFORT_CLASSIFIER=systemone", "EFFORT_MODE=enforce", "EFFORT_SYSTEMONE_URL=" + service.URL, "EFFORT_SYSTEMONE_MODEL=m"}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		m.t.Setenv(name, value)
	}
	cfg, err := config.Load(config.Input{Paths: m.paths, Environ: environ})
	if err != nil {
		m.t.Fatal(err)
	}
	m.startAgents()
	settings := m.router.Settings()
	settings.Classifier = app.NewSystemOne(cfg)
	m.router.Settings = constant(settings)
	return service
}

func constant[T any](value T) func() T { return func() T { return value } }

func TestStatusReportsTheServiceWithoutAskingIt(t *testing.T) {
	m := newMachine(t)
	service := m.useService()
	m.effort("status").has("not asked yet")
	service.Say(judge.Level("low").With("context", "missing_scope"))
	for range 19 {
		m.say(threadA, "tidy up")
	}
	m.effort("status").has("answered at", "judged 19 turns, typically in", "in 19 of them the prompt said too little").lacks("hardly choosing")
	m.say(threadA, "tidy up")

	service.Say(judge.Reply{Status: 429})
	m.say(threadA, "one")
	m.say(threadA, "two")
	branch := m.prompt(threadA, "three")
	branch.PreviousPrompt = "something else"
	m.send(branch, cachedReply)
	service.Take()
	m.effort("status").has("20 of 20 picks were medium", "http 429", "3 failures in a row", "paused until", "3 turns got no answer", "another branch")
	m.effort("why", "--details").has("is limiting requests", "another branch")
	if asked := service.Take(); len(asked) > 0 {
		t.Errorf("the reports asked the service: %v", asked)
	}
}

func TestStatusShowsMissedCheckpoints(t *testing.T) {
	m := newMachine(t)
	service := m.useService()
	settings := m.router.Settings()
	settings.Policy.Steps = policy.Checkpoint
	m.router.Settings = constant(settings)
	service.Script(func(r judge.Request) judge.Reply {
		if r.Asks("lease") {
			return judge.Reply{Status: 429}
		}
		return judge.Level("low")
	})
	m.say(threadA, "tidy up")
	m.effort("status").has("missed 1 of 1 checkpoint", "the latest checkpoint was missed", "is limiting requests")
	service.Say(judge.Level("low"))
	m.say(threadB, "tidy up")
	m.effort("status").has("missed 1 of 2 checkpoints").lacks("the latest checkpoint")
}

func TestWhyShowsWhatTheServiceWasAskedDuringTheTurn(t *testing.T) {
	m := newMachine(t)
	service := m.useService()
	service.Say(judge.Level("low").With("context", "missing_evidence"))
	st := m.prompt(threadA, "one\ntwo")
	st.Queued = []string{"one", "two"}
	m.send(st, cachedReply)
	service.Say(judge.Level("low"))
	st.Kind, st.Text, st.Queued = step.Continuation, "", nil
	st.Tools = []step.Tool{{Name: "read", Result: step.OK, Source: "a.go", Output: "package a"}}
	m.send(st, cachedReply)
	m.effort("why", "--details").has(judge.Model, "context: missing_evidence", "said too little", `"two": low`, "lowered", "a.go (9 characters)")
}

func TestTheReportAndDoctorCountAServicesFailures(t *testing.T) {
	m := newMachine(t).withClients(nil)
	service := m.useService()
	service.Say(judge.Level("low"))
	m.say(threadA, "tidy up")
	m.effort("doctor").lacks("its last call")
	service.Say(judge.Reply{Status: 503})
	// The fourth falls in the pause, and asks nothing.
	for range 4 {
		m.say(threadA, "tidy up")
	}
	m.effort("report").has("asked 4 times")
	m.effort("doctor").has("failed its last call", "http 503")
}
