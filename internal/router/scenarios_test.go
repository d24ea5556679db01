package router_test

import (
	"strings"
	"testing"
	"time"

	"effort/internal/classify/systemone"
	"effort/internal/router/record"
	"effort/internal/router/step"
	"effort/internal/testkit/standin/judge"
)

const (
	chore     = "run git status"
	hardFault = "The scheduler deadlocks about once an hour. Find the race and redesign the locking."
)

// scenarios ask only for what any competent judge would say, so a live service can run them too.
var scenarios = map[string]func(*served){
	"an outage and recovery": func(s *served) {
		service, broken := s.settings.Classifier, newServed(s.t, medium)
		broken.judge.Say(down)
		s.settings.Classifier = broken.settings.Classifier
		s.want(s.send(typed(hardFault)), medium, "router: http 503")
		s.settings.Classifier = service
		s.pass(time.Minute)
		s.send(called(shellPassed))
		s.wantHighOrAbove(s.send(called(shellPassed)))
		if len(s.notices) != 1 || !strings.Contains(s.notices[0], "each new turn gets at least your usual level") {
			s.t.Errorf("the user was told %q", s.notices)
		}
	},
	"queued prompts": func(s *served) {
		queued := []string{hardFault, chore}
		s.wantHighOrAbove(s.send(typed(strings.Join(queued, "\n\n")), func(st *step.Step) { st.Queued = queued }))
	},
	"a notification": func(s *served) {
		s.send(typed(hardFault))
		if rec := s.send(notified("The background command `sleep 5` finished with exit code 0.")); rec.Verdict == nil {
			s.t.Errorf("the notification was not judged: %s", rec.Reason)
		}
		s.wantHighOrAbove(s.send(typed("continue")))
	},
	"a resume": func(s *served) {
		s.send(typed(hardFault))
		s.restart()
		s.wantHighOrAbove(s.send(typed("yes"), after(hardFault, "Shall I go on?")))
	},
}

func (s *served) wantHighOrAbove(got record.Record) {
	s.t.Helper()
	if got.Sent < high {
		s.t.Errorf("sent %v (%s); want at least high", got.Sent, got.Reason)
	}
}

func TestScenarios(t *testing.T) {
	for name, run := range scenarios {
		t.Run("stand-in/"+name, func(t *testing.T) {
			s := newServed(t, medium)
			s.judge.Script(func(r judge.Request) judge.Reply {
				if r.State("prompt").Str == hardFault {
					return judge.Level("xhigh")
				}
				return judge.Level("low")
			})
			run(s)
		})
		t.Run("live/"+name, func(t *testing.T) {
			address, model, key := judge.Live(t, systemone.DefaultURL, systemone.DefaultModel)
			s := newServed(t, medium)
			client := &systemone.Client{URL: address, Model: model, Key: systemone.Key{Given: key}}
			s.settings.Classifier = systemone.New(client, systemone.Options{Timeout: time.Minute})
			run(s)
		})
	}
}
