package proxy

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestARequestThatWaitsForItsReplyHoldsNoOtherUp(t *testing.T) {
	var p *Proxy
	var free bool
	r := newRig(t, Options{Transport: transportFunc(func(*http.Request) (*http.Response, error) {
		if free = p.memory.TryAcquire(largeBodies); free {
			p.memory.Release(largeBodies)
		}
		return httptest.NewRecorder().Result(), nil
	})})
	p = r.server.Config.Handler.(*Proxy)
	r.post("/v1/responses", r.chat(inBandModel).body("high "+strings.Repeat("x", smallBody)))
	if !free {
		t.Error("the request kept its share of the memory for large bodies")
	}
}
