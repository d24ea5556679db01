package router_test

import (
	"runtime"
	"strings"
	"testing"

	"effort/internal/router/policy"
	"effort/internal/testkit/standin/judge"
)

func TestShadowModeNeverWaitsAndLogsTheLateAnswer(t *testing.T) {
	s := newServed(t, high)
	s.settings.Policy.Mode = policy.Shadow
	reply, release := held(judge.Level("low"))
	s.judge.Say(reply)
	rec := s.post(typed("commit"))
	s.want(rec, high, policy.RouterNote("choosing"))
	// A look at this file must not overtake the verdict on the prompt.
	s.post(called(fileRead("a.go", "a")))
	close(release)
	if rec = s.settled(rec); rec.Wanted != low || rec.Sent != high || rec.Verdict == nil || !rec.Finished {
		t.Errorf("the record is %+v", rec)
	}
	s.want(s.send(called(shellPassed)), high, policy.RouterNote("low"))
}

func TestALateAnswerDoesNotOverrideANewerOne(t *testing.T) {
	s := newServed(t, medium)
	slow, release := held(judge.Level("xhigh"))
	s.judge.Script(func(r judge.Request) judge.Reply {
		if r.State("prompt").Str == "first" {
			return slow
		}
		return judge.Level("low")
	})
	s.settings.Policy.Mode = policy.Shadow
	first := s.post(typed("first"))
	s.settings.Policy.Mode = policy.Enforce
	s.post(typed("second"))
	close(release)
	if first = s.settled(first); first.Wanted != xhigh {
		t.Errorf("the late answer is missing from its own record, which wanted %v", first.Wanted)
	}
	s.want(s.send(called(shellPassed)), low, "")
}

func TestALateReadingKeepsTheVerdictOnItsRecord(t *testing.T) {
	s := newServed(t, medium)
	s.settings.Policy.Mode, s.settings.Policy.Steps = policy.Shadow, policy.Checkpoint
	slow, release := held(reading("high", "5"))
	s.judge.Script(func(r judge.Request) judge.Reply {
		if r.Asks("lease") {
			return slow
		}
		return judge.Level("low")
	})
	rec := s.post(typed("p"))
	for !strings.Contains(s.stored(rec.ID), `"probabilities"`) {
		runtime.Gosched()
	}
	close(release)
	if rec = s.settled(rec); rec.Verdict == nil || rec.Checkpoint == nil || rec.Wanted != high {
		t.Errorf("the record has the verdict %v and the reading %v, and wanted %v", rec.Verdict, rec.Checkpoint, rec.Wanted)
	}
}
