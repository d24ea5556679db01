package store

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"effort/internal/router"
	"effort/internal/router/record"
	"effort/internal/skills/skilllog"
	"effort/internal/store/row"
	"effort/internal/testkit/pgtest"
)

func TestUsersWithTheSameKeysShareNothing(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		pool := new(Pool)
		users := []string{"", "alice", "alice.b@example.com"}
		var group sync.WaitGroup
		for n, user := range users {
			s := open(Options{User: user, Pool: pool})
			group.Go(func() {
				rec := request("c", 1)
				rec.Prompt = user
				s.SaveRecord(t.Context(), rec)
				for range 50 {
					s.SaveState(t.Context(), router.Key{Conversation: "c"}, stateAt(n))
					if err := s.Flush(t.Context()); err != nil {
						t.Error(err)
					}
				}
			})
		}
		group.Wait()
		for n, user := range users {
			s, rec := open(Options{User: user, Pool: pool}), request("c", 1)
			rec.Prompt = user
			same(t, recordsOf(t, s, Filter{}), []record.Record{rec})
			same(t, stateOf(t, s, router.Key{Conversation: "c"}), stateAt(n))
			same(t, sumSince(t, s, time.Time{}).Requests, 1)
		}
		stranger := open(Options{User: "carol", Pool: pool, Inspect: true})
		same(t, recordsOf(t, stranger, Filter{}), nil)
		same(t, errors.Is(stranger.Check(t.Context()), ErrAbsent), true)
		same(t, open(Options{User: "../alice"}).Opened(), false)
	})
}

func TestStoresThatOpenAtOnceMigrateOnce(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		var group sync.WaitGroup
		for range 6 {
			group.Go(func() {
				if err := open(Options{}).Err(); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
	})
}

func TestTextThatIsNotUTF8IsAKeyLikeAnyOther(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		s, key := open(Options{}), router.Key{Conversation: "a\x00\xff"}
		s.SaveState(t.Context(), key, stateAt(1))
		succeed(t, s.Flush(t.Context()))
		same(t, stateOf(t, s, key), stateAt(1))
	})
}

func TestANumberTooLargeForItsColumnBlocksNoOtherWrite(t *testing.T) {
	t.Parallel()
	s, huge := backends["postgres"](t)(Options{}), request("c", 1)
	huge.FailedTools = 1 << 40
	s.SaveRecord(t.Context(), huge)
	s.SaveRecord(t.Context(), request("c", 2))
	same(t, turnsOf(recordsOf(t, s, Filter{})), []int{2})
}

func TestNoErrorShowsThePassword(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	for location, trouble := range map[string]error{
		strings.Replace(url, pgtest.Password, pgtest.Password+"x", 1):  ErrDenied,
		strings.Replace(url, "/test_", "/missing_", 1):                 ErrDenied,
		strings.Replace(url, "disable", "sometimes", 1):                errUnusableURL,
		strings.Replace(url, pgtest.Password, "1/"+pgtest.Password, 1): errOther,
	} {
		s := openerAt(t, location)(Options{})
		if err := s.Err(); !errors.Is(err, trouble) || strings.Contains(err.Error()+s.Path(), pgtest.Password) {
			t.Errorf("got %v, want that it %v", err, trouble)
		}
	}
}

func TestAWrongPasswordIsNotBlamedOnTLS(t *testing.T) {
	t.Parallel()
	url := strings.NewReplacer(pgtest.Password, "wrong", "disable", "prefer").Replace(pgtest.Database(t))
	if said := fmt.Sprint(openerAt(t, url)(Options{}).Err()); !strings.Contains(said, "password authentication failed") || strings.Contains(said, "TLS") {
		t.Error(said)
	}
}

func TestACheckFindsARoleThatCannotCreateTheTables(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	db, err := sql.Open("pgx", url)
	succeed(t, err)
	defer db.Close()
	role := "guest_" + strings.ToLower(rand.Text())
	_, err = db.Exec(fmt.Sprintf(`CREATE ROLE %s LOGIN PASSWORD '%s'`, role, pgtest.Password))
	succeed(t, err)
	for location, want := range map[string]error{url: ErrAbsent, strings.Replace(url, "effort:", role+":", 1): ErrDenied} {
		if err := openerAt(t, location)(Options{Inspect: true}).Check(t.Context()); !errors.Is(err, want) {
			t.Errorf("got %v, want that it %v", err, want)
		}
	}
}

func TestTheSkillLogIsReadBack(t *testing.T) {
	contract(t, func(t *testing.T, open opener) {
		s := open(Options{Now: func() time.Time { return epoch }})
		decision := skilllog.Decision{ID: "d", Time: epoch, Conversation: "c", Arm: skilllog.Hinted}
		decision.Suggestion = "review"
		s.SaveSkillDecision(decision)
		s.SaveSkillCall(skilllog.Call{ID: "k", Time: epoch, Conversation: "other", Skill: "review"})
		seen, err := s.SkillSeen(t.Context(), "c", "review", time.Time{})
		succeed(t, err)
		history, err := s.SkillHistory(t.Context(), time.Time{}, epoch.AddDate(0, 0, 1))
		succeed(t, err)
		same(t, []any{seen, len(history.Calls), history.Ignored["review"]}, []any{true, 1, 1})
		succeed(t, s.Prune(t.Context()))
	})
}

func TestATieWaitsForAServerThatRestarts(t *testing.T) {
	t.Parallel()
	server, key := pgtest.New(t), replyKey("c", 1)
	s, tied := openerAt(t, server.URL())(Options{Restart: time.Minute}), make(chan error)
	server.Stop()
	go func() { tied <- s.CommitAnchors(t.Context(), []string{key}, row.Anchor{Conversation: "c"}) }()
	eventually(t, "the outage being noticed", func() bool { return !s.Reachable() })
	same(t, s.MayHaveEdited(nil), true)
	succeed(t, server.Start())
	succeed(t, <-tied)
	anchor, _, err := openerAt(t, server.URL())(Options{}).Anchor(t.Context(), key)
	succeed(t, err)
	same(t, anchor.Conversation, "c")
}

func TestQueuedWritesOutlastAnOutage(t *testing.T) {
	t.Parallel()
	server, key := pgtest.New(t), router.Key{Conversation: "c"}
	s := openerAt(t, server.URL())(Options{Restart: time.Millisecond})
	server.Stop()
	late := openerAt(t, server.URL())(Options{})
	wantTrouble(t, late.Err(), ErrUnreachable, late.Path())

	s.SaveState(t.Context(), key, stateAt(1))
	wantTrouble(t, s.FlushPatiently(t.Context()), ErrUnreachable, s.Path())
	_, err := s.Note(t.Context(), "note", epoch, new(int))
	wantTrouble(t, err, ErrUnreachable, s.Path())
	same(t, s.Reachable(), false)

	succeed(t, server.Start())
	eventually(t, "recovery", func() bool { return s.Err() == nil && s.Waiting() == 0 && late.Opened() })
	same(t, stateOf(t, late, key), stateAt(1))
}
