// Package metrics counts, and writes the counts in Prometheus's text format.
package metrics

import (
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A Set is an http.Handler that lists its metrics. Add them all before it serves. The zero value is ready.
type Set struct{ families []family }

type family struct {
	name, kind, help string
	write            func(io.Writer)
}

func (s *Set) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	// A slow reader must not hold a metric's lock.
	var text strings.Builder
	for _, f := range s.families {
		fmt.Fprintf(&text, "# HELP %[1]s %[2]s\n# TYPE %[1]s %[3]s\n", f.name, f.help, f.kind)
		f.write(&text)
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = io.WriteString(w, text.String())
}

// Gauge adds a value that is read at each scrape.
func (s *Set) Gauge(name, help string, read func() float64) {
	s.families = append(s.families, family{name, "gauge", help, func(w io.Writer) { fmt.Fprintln(w, name, number(read())) }})
}

// A Counter has one series for each combination of its labels' values.
type Counter struct {
	labels []string
	mu     sync.Mutex
	series map[string]float64
}

// Counter adds a counter.
func (s *Set) Counter(name, help string, labels ...string) *Counter {
	c := &Counter{labels: labels, series: map[string]float64{}}
	s.families = append(s.families, family{name, "counter", help, func(w io.Writer) {
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, key := range slices.Sorted(maps.Keys(c.series)) {
			fmt.Fprintf(w, "%s{%s} %s\n", name, key, number(c.series[key]))
		}
	}})
	return c
}

var escaped = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// Add takes one value for each label. A series is kept for good, so values must come from a small fixed set.
func (c *Counter) Add(amount float64, values ...string) {
	pairs := make([]string, len(values))
	for i, value := range values {
		pairs[i] = c.labels[i] + `="` + escaped.Replace(value) + `"`
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.series[strings.Join(pairs, ",")] += amount
}

// A Histogram counts observations up to each of its bounds.
type Histogram struct {
	bounds []float64
	mu     sync.Mutex
	counts []int
	sum    float64
}

// Histogram adds a histogram with bounds in rising order.
func (s *Set) Histogram(name, help string, bounds ...float64) *Histogram {
	h := &Histogram{bounds: append(slices.Clip(bounds), math.Inf(1)), counts: make([]int, len(bounds)+1)}
	s.families = append(s.families, family{name, "histogram", help, func(w io.Writer) {
		h.mu.Lock()
		defer h.mu.Unlock()
		total := 0
		for i, bound := range h.bounds {
			total += h.counts[i]
			fmt.Fprintf(w, "%s_bucket{le=%q} %d\n", name, number(bound), total)
		}
		fmt.Fprintf(w, "%[1]s_sum %[2]s\n%[1]s_count %[3]d\n", name, number(h.sum), total)
	}})
	return h
}

// Observe counts one value.
func (h *Histogram) Observe(value float64) {
	bucket, _ := slices.BinarySearch(h.bounds, value)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.counts[bucket]++
	h.sum += value
}

func number(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
