package proxy

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// earlyAnswers answers before it reads, as an upstream may, and keeps the bodies for later.
type earlyAnswers struct{ bodies []io.ReadCloser }

func (e *earlyAnswers) RoundTrip(r *http.Request) (*http.Response, error) {
	e.bodies = append(e.bodies, r.Body)
	return httptest.NewRecorder().Result(), nil
}

func TestABodyThatIsStillBeingSentIsNotReused(t *testing.T) {
	upstream := new(earlyAnswers)
	r := newRig(t, Options{Transport: upstream})
	const letters = "abcdefgh"
	for _, letter := range letters {
		r.post("/v1/responses", strings.Repeat(string(letter), 1000))
	}
	for i, letter := range letters {
		if got, err := io.ReadAll(upstream.bodies[i]); string(got) != strings.Repeat(string(letter), 1000) {
			t.Errorf("the body of %c became %.20s: %v", letter, got, err)
		}
	}
}
