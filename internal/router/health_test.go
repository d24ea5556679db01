package router_test

import (
	"testing"
	"time"

	"effort/internal/router/policy"
	"effort/internal/testkit/standin/judge"
)

func TestThreeFailuresInARowPauseTheServiceForFiveMinutes(t *testing.T) {
	s := newServed(t, high)
	for _, reply := range []judge.Reply{down, down, judge.Level("low"), down, down, down} {
		s.ask(reply, typed("p"))
	}
	s.calls(6)
	s.restart()
	s.pass(5*time.Minute - time.Second)
	s.want(s.ask(judge.Level("low"), typed("p")), high, policy.RouterNote("paused"))
	s.calls(0)
	s.pass(time.Second)
	s.want(s.send(typed("p")), low, "")
}

func TestAnUnansweredTurnAsksAgainOnASchedule(t *testing.T) {
	s := newServed(t, medium)
	s.ask(down, typed("p"))
	s.calls(1)
	// The third failure starts a pause, which outlasts the wait of four minutes.
	for _, wait := range []time.Duration{time.Minute, 2 * time.Minute, 5 * time.Minute, 5 * time.Minute} {
		s.pass(wait - time.Second)
		s.send(called(fileRead("a.go", "a")))
		s.calls(0)
		s.pass(time.Second)
		s.send(called(shellPassed))
		s.calls(1)
	}
	s.pass(5 * time.Minute)
	s.ask(judge.Level("xhigh"), called(shellPassed))
	s.wantState(s.calls(1), "prompt", "p", "evidence.0.path", "a.go")
	s.pass(time.Hour)
	s.want(s.send(called(shellPassed)), xhigh, "")
	s.calls(0)
}

func TestTheWaitsBetweenAttemptsDoubleUpToFiveMinutes(t *testing.T) {
	var state policy.State
	for _, minutes := range []float64{1, 2, 4, 5, 5} {
		if state = state.Unanswered(time.Time{}); state.Turn.Retry.At.Sub(time.Time{}).Minutes() != minutes {
			t.Errorf("the retry is %+v, want it after %v minutes", state.Turn.Retry, minutes)
		}
	}
}

func TestARetryOnlyRaisesAndRunsOneAtATime(t *testing.T) {
	s := newServed(t, high)
	s.ask(down, typed("p"))
	s.pass(time.Minute)
	reply, release := held(judge.Level("low"))
	s.judge.Say(reply)
	s.post(called(shellPassed))
	rec := s.post(called(shellPassed))
	close(release)
	s.settled(rec)
	s.calls(2)
	s.want(s.send(called(shellPassed)), high, policy.NoteActiveWork)
}

func TestAnAnsweredMessageHasTheTurnAskedAboutAtOnce(t *testing.T) {
	s := newServed(t, medium)
	s.ask(down, typed("xhigh puzzle"))
	s.judge.Script(byFirstWord)
	if rec := s.send(saying("low remark")); rec.Sent != xhigh {
		t.Errorf("the message's own request went out at %v: %s", rec.Sent, rec.Reason)
	}
}

func held(reply judge.Reply) (judge.Reply, chan struct{}) {
	release := make(chan struct{})
	reply.Hold = release
	return reply, release
}
