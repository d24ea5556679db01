package metrics

import (
	"net/http/httptest"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTheTextFormat(t *testing.T) {
	var set Set
	set.Gauge("up", "Is up.", func() float64 { return 1 })
	calls, waits := set.Counter("calls_total", "Calls.", "door", "code"), set.Histogram("wait_seconds", "Waits.", 0.5, 1)
	for _, wait := range []float64{0.5, 0.75, 3} {
		calls.Add(1, "a\"\\\n", "200")
		waits.Observe(wait)
	}
	page := httptest.NewRecorder()
	set.ServeHTTP(page, nil)
	const want = `# HELP up Is up.
# TYPE up gauge
up 1
# HELP calls_total Calls.
# TYPE calls_total counter
calls_total{door="a\"\\\n",code="200"} 3
# HELP wait_seconds Waits.
# TYPE wait_seconds histogram
wait_seconds_bucket{le="0.5"} 1
wait_seconds_bucket{le="1"} 2
wait_seconds_bucket{le="+Inf"} 3
wait_seconds_sum 4.25
wait_seconds_count 3
`
	if diff := cmp.Diff(want, page.Body.String()); diff != "" {
		t.Fatal(diff)
	}
}
