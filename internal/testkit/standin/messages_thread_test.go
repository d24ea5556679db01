package standin

import (
	"net/http"
	"strings"
	"testing"
)

func TestAThreadKeepsItsHistoryAndRefusesWhatDoesNotFit(t *testing.T) {
	s := New(t)
	ask := func(beta string, params object, messages ...object) answer {
		body := with(object{"model": opus, "max_tokens": 100, "messages": messages}, params)
		return send(t, s, http.MethodPost, "/v1/messages", marshal(body),
			"X-Api-Key", "k", "Anthropic-Version", "2023-06-01", "Anthropic-Beta", markerBeta+","+beta)
	}
	after := func(id string) object { return object{"thread": object{"type": "continue", "previous_message_id": id}} }
	refused := func(a answer, want string) {
		t.Helper()
		if !strings.Contains(a.Error, want) {
			t.Errorf("got %q, want %q", a.Error, want)
		}
	}

	first := ask(threadBeta, object{"thread": object{"type": "create"}, "system": longText}, user("hi"), marker("low"))
	next := after(first.get("id").Str)
	refused(ask("other", next, user("more")), "Extra inputs")
	refused(ask(threadBeta, after("msg_other"), user("more")), "thread_not_found")
	refused(ask(threadBeta, with(next, object{"system": "another"}), user("more")), "thread_fingerprint_mismatch")
	second := ask(threadBeta, next, user("more"))
	if second.Effective != "low" || second.Usage.Prompt() <= first.Usage.Prompt() {
		t.Errorf("the continuation lost its history: %v", second.Request)
	}
	refused(ask(threadBeta, next, user("again")), "thread_already_continued")
}
