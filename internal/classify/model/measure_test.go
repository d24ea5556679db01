package model

import (
	"math/rand/v2"
	"net/url"
	"os"
	"slices"
	"testing"
	"time"

	"effort/internal/classify"
	"effort/internal/classify/embedded"
	"effort/internal/router/level"
	"effort/internal/router/step"
	"effort/internal/testkit/publicdata"
)

const sampledTurns = 60

type labelledTurn struct {
	classify.Input
	Label level.Level
	Lang  string
}

func sampleTurns(t *testing.T) (turns []labelledTurn) {
	for _, turn := range publicdata.Rows[labelledTurn](t, "more-turns.jsonl.xz") {
		// The smallest models know only English.
		if turn.Lang == "en" {
			turns = append(turns, turn)
		}
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(turns), func(i, j int) { turns[i], turns[j] = turns[j], turns[i] })
	return turns[:sampledTurns]
}

// It waits for every answer, so that agreement does not depend on the machine.
func TestMeasureARealServer(t *testing.T) {
	server := os.Getenv("EFFORT_TEST_CLASSIFIER_URL")
	if server == "" {
		t.Skip("set EFFORT_TEST_DATA and EFFORT_TEST_CLASSIFIER_URL, as docs/figures.md says")
	}
	address, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	judge := &Classifier{Asker: Host{URL: address}, Embedded: embedded.New(), Wait: 5 * time.Minute, Price: func(string, step.Usage) float64 { return 0 }}
	var delays []time.Duration
	labels, picks, exact, tooLow := map[level.Level]int{}, map[level.Level]int{}, 0, 0
	for i, turn := range sampleTurns(t) {
		started := time.Now()
		verdict, err := judge.Classify(t.Context(), turn.Input)
		if err != nil && briefOf(err) != "bad answer" {
			t.Fatal(err)
		}
		delays = append(delays, time.Since(started).Round(time.Millisecond))
		pick := verdict.Level(0)
		t.Logf("turn %d: labelled %q, picked %q in %s", i, turn.Label, pick, delays[i])
		labels[turn.Label]++
		picks[pick]++
		if pick == turn.Label {
			exact++
		} else if pick != level.Unset && pick < turn.Label {
			tooLow++
		}
	}
	slices.Sort(delays)
	t.Logf("of %d turns: %d exact, %d too low, %d with no level; labels %v; picks %v; median %s, 95%% within %s",
		sampledTurns, exact, tooLow, picks[level.Unset], labels, picks, delays[sampledTurns/2], delays[sampledTurns*95/100])
	if picks[level.Unset] == sampledTurns {
		t.Error("no reply named a level")
	}
}
