package store

import (
	"sync/atomic"
	"testing"
	"time"

	"effort/internal/router/record"
)

func TestTheLatestRecordIsLastAfterTheClockIsSetBack(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		var clock atomic.Int64
		options := Options{Now: func() time.Time { return epoch.Add(time.Duration(clock.Load()) * time.Second) }}
		s := open(options)
		var saved []record.Record
		for turn, each := range []struct {
			conversation string
			second       int
		}{{"b", 9000}, {"a", 9100}, {"b", 5000}, {"a", 5001}, {"a", 100}, {"b", 200}} {
			clock.Store(int64(each.second))
			rec := request(each.conversation, each.second)
			rec.Turn = turn
			saved = append(saved, rec)
			// Each comes from a new process.
			writer := open(options)
			writer.SaveRecord(t.Context(), rec)
			succeed(t, writer.Close())

			last, err := s.LastTypedTurnStart(t.Context(), each.conversation)
			succeed(t, err)
			same(t, last.Turn, turn)
			conversations, err := s.Conversations(t.Context())
			succeed(t, err)
			same(t, conversations[0], Conversation{ID: each.conversation, Client: "codex", Active: rec.Time})
		}
		// A request that ends late keeps its place.
		s.SaveRecord(t.Context(), saved[0])
		same(t, turnsOf(recordsOf(t, s, Filter{})), []int{0, 1, 2, 3, 4, 5})
		same(t, turnsOf(recordsOf(t, s, Filter{Last: 3})), []int{3, 4, 5})
		same(t, turnsOf(recordsOf(t, s, Filter{Conversation: "a", From: saved[3].ID})), []int{3, 4})
	})
}
