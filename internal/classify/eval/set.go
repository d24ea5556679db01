// Package eval scores a classifier on the user's own turns, and adapts the embedded one to their labels.
package eval

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"effort/internal/classify"
	"effort/internal/router/level"
	"effort/internal/router/record"
	"effort/internal/store"
	"effort/internal/support/atomicfile"
)

// Case is one typed turn and its labels. Its text is redacted.
type Case struct {
	ID           string    `json:"id"`
	Conversation string    `json:"conversation"`
	Time         time.Time `json:"time"`
	classify.Input
	Older []classify.Exchange `json:"older,omitempty"`
	// Requests, FailedTools and Interrupted describe the turn before.
	Requests    int  `json:"requests,omitempty"`
	FailedTools int  `json:"failed_tools,omitempty"`
	Interrupted bool `json:"interrupted,omitempty"`
	// Labels is keyed by labeller: store.ByUser, or an agent's command.
	Labels map[string]level.Level `json:"labels,omitempty"`
	// Verdict is what the router was told at the time. It is kept for a turn known only from "effort wrong",
	// whose text is an excerpt with no history.
	Verdict *classify.Verdict `json:"-"`
}

// Label returns the user's label, or else the median of the others, where a tie goes up. A classifier
// cannot pick max, so that counts as xhigh. It is Unset for a case with no label.
func (c *Case) Label() level.Level {
	label := c.Labels[store.ByUser]
	if votes := slices.Sorted(maps.Values(c.Labels)); label == level.Unset && len(votes) > 0 {
		label = votes[len(votes)/2]
	}
	return min(label, level.XHigh)
}

// SetLabel gives the case a label, in place of any from the same labeller.
func (c *Case) SetLabel(labeller string, l level.Level) {
	if c.Labels == nil {
		c.Labels = map[string]level.Level{}
	}
	c.Labels[labeller] = l
}

func (c *Case) withHistory() classify.Input {
	in := c.Input
	in.Background = classify.Background{
		Older:    c.Older,
		LastTurn: classify.TurnSummary{Requests: c.Requests, FailedTools: c.FailedTools, Interrupted: c.Interrupted},
	}
	return in
}

// isOf reports whether a label from "effort wrong" is about this turn.
func (c *Case) isOf(label store.Label) bool {
	// A transcript dates a turn by its prompt and a record by its request, which follows at once.
	const apart = 10 * time.Second
	return c.Conversation == label.Conversation && c.Time.Sub(record.TimeOf(label.Record)).Abs() <= apart
}

// Set is the sampled turns. Its file is JSON Lines, which only its owner can read.
type Set []*Case

// Load reads a set. A missing file is an empty one.
func Load(path string) (Set, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	var set Set
	for i, line := range strings.Split(string(text), "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		c := new(Case)
		if err := json.Unmarshal([]byte(line), c); err != nil {
			return nil, fmt.Errorf("%s, line %d: %w: correct or delete that line", path, i+1, err)
		}
		maps.DeleteFunc(c.Labels, func(_ string, l level.Level) bool { return l < level.Low })
		set = append(set, c)
	}
	return set, nil
}

// Add puts new cases in a set's file, and returns all that it then holds.
func Add(path string, cases Set) (Set, error) {
	return update(path, func(saved Set) Set {
		have := map[string]bool{}
		for _, c := range saved {
			have[c.ID] = true
		}
		return append(saved, slices.DeleteFunc(slices.Clone(cases), func(c *Case) bool { return have[c.ID] })...)
	})
}

// SaveLabel puts one label in a set's file, and returns all that it then holds.
func SaveLabel(path string, of *Case, labeller string, l level.Level) (Set, error) {
	return update(path, func(saved Set) Set {
		for _, c := range saved {
			// A case that the user wrote may have no id.
			if c.ID == of.ID && c.Prompt == of.Prompt && c.PreviousAnswer == of.PreviousAnswer {
				c.SetLabel(labeller, l)
			}
		}
		return saved
	})
}

// update reads the file again under a lock, so that what another process wrote meanwhile is kept.
func update(path string, change func(Set) Set) (Set, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	lock, err := lockedfile.OpenFile(path+".lock", os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	set, err := Load(path)
	if err != nil {
		return nil, err
	}
	set = change(set)
	return set, set.save(path)
}

func (s Set) save(path string) error {
	var text bytes.Buffer
	for _, c := range s {
		if err := json.NewEncoder(&text).Encode(c); err != nil {
			return err
		}
	}
	return atomicfile.Write(path, text.Bytes())
}

// Labelled returns copies of the cases that have a label, with those that "effort wrong" gave.
func (s Set) Labelled(corrections []store.Label) Set {
	var all Set
	for _, c := range s {
		copied := *c
		copied.Labels = maps.Clone(c.Labels)
		all = append(all, &copied)
	}
	for _, label := range corrections {
		i := slices.IndexFunc(all[:len(s)], func(c *Case) bool { return c.isOf(label) })
		if i < 0 {
			i = len(all)
			all = append(all, &Case{ID: label.Record, Conversation: label.Conversation, Input: classify.Input{Prompt: label.Prompt}, Verdict: label.Verdict})
		}
		all[i].SetLabel(label.Labeller, label.Level)
	}
	return slices.DeleteFunc(all, func(c *Case) bool { return c.Label() == level.Unset })
}
