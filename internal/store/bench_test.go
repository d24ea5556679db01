package store

import (
	"fmt"
	"path/filepath"
	"testing"

	"effort/internal/router"
)

func BenchmarkOpen(b *testing.B) {
	path := filepath.Join(b.TempDir(), "effort.db")
	succeed(b, openerAt(b, path)(Options{}).Err())
	for b.Loop() {
		succeed(b, Open(path, Options{Inspect: true}).Close())
	}
}

func BenchmarkLoad(b *testing.B) {
	s := backends["sqlite"](b)(Options{})
	for n := range 5000 {
		s.SaveState(b.Context(), router.Key{Conversation: fmt.Sprint(n)}, stateAt(n))
	}
	succeed(b, s.UpdateControls(b.Context(), "42", tick))
	succeed(b, s.Flush(b.Context()))
	for b.Loop() {
		stateOf(b, s, router.Key{Conversation: "42"})
	}
}

func BenchmarkSaveAndFlush(b *testing.B) {
	s := backends["sqlite"](b)(Options{})
	for n := 0; b.Loop(); n++ {
		s.SaveState(b.Context(), router.Key{Conversation: "c"}, stateAt(n))
		s.SaveRecord(b.Context(), request("c", n))
		succeed(b, s.Flush(b.Context()))
	}
}

func BenchmarkTotalsOf100000(b *testing.B) {
	s := backends["sqlite"](b)(Options{QueueLimit: 200_000})
	for n := range 100_000 {
		s.SaveRecord(b.Context(), request(fmt.Sprint(n/100), n))
	}
	succeed(b, s.Flush(b.Context()))
	for b.Loop() {
		totals, err := s.Totals(b.Context(), Filter{})
		succeed(b, err)
		same(b, totals.Requests, 100_000)
	}
}
