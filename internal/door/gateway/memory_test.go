package gateway

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"effort/internal/testkit/habitstest"
)

// The stand-in keeps every request, so this test has a provider that keeps none.
func TestMemoryStaysFlatOver100000Requests(t *testing.T) {
	if os.Getenv("EFFORT_TEST_SOAK") == "" {
		t.Skip("takes minutes; set EFFORT_TEST_SOAK=1")
	}
	const rounds, workers, conversations, turns = 10, 4, 625, 4
	var replies, edited atomic.Int64
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "configuration_update") {
			edited.Add(1)
		}
		fmt.Fprintf(w, `{"object":"response","id":"resp_%[1]d","status":"completed","usage":{"input_tokens":9000,"input_tokens_details":{"cached_tokens":9000},"output_tokens":9},`+
			`"output":[{"type":"message","id":"msg_%[1]d","role":"assistant","content":[{"type":"output_text","text":"Done %[1]d."}]}]}`, replies.Add(1))
	}))
	defer provider.Close()
	r := &rig{t: t}
	cfg, err := load(t, team, "upstream=openai="+provider.URL)
	r.must(err)
	g := Open(cfg, slog.New(slog.DiscardHandler), habitstest.All)
	defer g.Close()
	r.Server = httptest.NewServer(g)
	defer r.Close()
	r.Client().Transport.(*http.Transport).MaxIdleConnsPerHost = workers

	var heaps []float64
	for range rounds {
		var group sync.WaitGroup
		for worker := range workers {
			group.Go(func() {
				for range conversations {
					history := []string{says(fmt.Sprint("why does this deadlock under load? ", worker, replies.Load()))}
					for range turns {
						body := strings.Replace(responsesBody(history...), "Be brief. ", "", 1950)
						history = append(history, outputOf(r.call(200, "/v1/responses", body, TokenHeader, []string{alice, bob}[worker%2])), says("commit this"))
					}
				}
			})
		}
		group.Wait()
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		heaps = append(heaps, float64(stats.HeapAlloc)/1e6)
		t.Logf("%d requests, %d with edits: heap %.1f MB, %d goroutines, %s", replies.Load(), edited.Load(), heaps[len(heaps)-1], runtime.NumGoroutine(), resident())
	}
	// The bounded caches fill during the first rounds.
	if settled, last := heaps[2], heaps[rounds-1]; last > 1.2*settled || edited.Load() < replies.Load()/2 {
		t.Errorf("the heap went from %.1f MB to %.1f MB, and %d requests had edits", settled, last, edited.Load())
	}
}

// resident includes SQLite's memory, which is outside Go's heap. Only Linux tells it.
func resident() string {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "VmRSS:")
	line, _, _ := strings.Cut(rest, "\n")
	return "resident " + strings.TrimSpace(line)
}
