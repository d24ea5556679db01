package systemone

import (
	"slices"
	"strings"

	"effort/internal/classify"
	"effort/internal/router/level"
	"effort/internal/support/redact"
)

// What is sent of each text, in characters.
const (
	promptChars      = 4000
	previousChars    = 1000
	olderChars       = 500
	summaryChars     = 1600
	evidenceChars    = 1600
	taskRequestChars = 1500
	taskAnswerChars  = 1200
	pathChars        = 200

	maxOlder    = 2
	maxEvidence = 4
)

// promptState is all that a service is told about a prompt. Every text in it is redacted and cut.
type promptState struct {
	Prompt     string     `json:"prompt"`
	Previous   exchange   `json:"previous_exchange,omitzero"`
	Older      []exchange `json:"older_exchanges,omitempty"`
	LastTurn   lastTurn   `json:"last_turn,omitzero"`
	Task       task       `json:"previous_task,omitzero"`
	Repository string     `json:"repository,omitempty"`
	Evidence   []evidence `json:"evidence,omitempty"`
}

type exchange struct {
	Prompt string `json:"prompt,omitempty"`
	Answer string `json:"answer,omitempty"`
}

type lastTurn struct {
	Requests    int  `json:"requests"`
	FailedTools int  `json:"failed_tools"`
	Interrupted bool `json:"interrupted"`
}

type task struct {
	exchange
	Level    level.Level `json:"level,omitzero"`
	Evidence []evidence  `json:"evidence,omitempty"`
}

type evidence struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

func (c *Classifier) promptState(in classify.Input) promptState {
	background := in.Background
	state := promptState{
		Prompt:     redact.Ends(in.Prompt, promptChars),
		Previous:   exchange{redact.Ends(in.PreviousPrompt, previousChars), redact.Ends(in.PreviousAnswer, previousChars)},
		LastTurn:   lastTurn(background.LastTurn),
		Repository: c.summary(background.Dir),
		Evidence:   screened(background.Evidence),
		Task: task{
			exchange{redact.Ends(background.Task.Prompt, taskRequestChars), redact.Ends(background.Task.Answer, taskAnswerChars)},
			background.Task.Level, screened(background.Task.Evidence),
		},
	}
	for _, older := range background.Older[max(0, len(background.Older)-maxOlder):] {
		state.Older = append(state.Older, exchange{redact.Ends(older.Prompt, olderChars), redact.Ends(older.Answer, olderChars)})
	}
	fitted := state
	for share := shrinkStep; size(fitted) > c.budget && share > smallestShare; share *= shrinkStep {
		fitted = state.shrunk(share)
	}
	return fitted
}

func screened(all []classify.Evidence) (kept []evidence) {
	for _, each := range all {
		if text := withoutCredentialLines(each.Text); !IsCredentialFile(each.Path) && strings.TrimSpace(text) != "" {
			kept = append(kept, evidence{redact.Ends(each.Path, pathChars), redact.Ends(text, evidenceChars)})
		}
	}
	return kept[max(0, len(kept)-maxEvidence):]
}

const (
	shrinkStep    = 0.7
	smallestShare = 0.001
	// A text that would be cut shorter says nothing, and is left out.
	shortestExcerpt = 60
	// The prompt is cut only once the other texts are down to a quarter of their limits.
	promptPriority = 4
)

// shrunk returns the state with a share of each limit.
func (s promptState) shrunk(share float64) promptState {
	cut := func(text string, limit int) string {
		if limit = int(share * float64(limit)); limit >= shortestExcerpt {
			return redact.Cut(text, limit)
		}
		return ""
	}
	cutEvidence := func(all []evidence) (kept []evidence) {
		for _, each := range all {
			if text := cut(each.Text, evidenceChars); text != "" {
				kept = append(kept, evidence{each.Path, text})
			}
		}
		return kept
	}
	older := s.Older
	s.Older = nil
	for _, each := range older {
		if each = (exchange{cut(each.Prompt, olderChars), cut(each.Answer, olderChars)}); each != (exchange{}) {
			s.Older = append(s.Older, each)
		}
	}
	s.Prompt = redact.Cut(s.Prompt, max(shortestExcerpt, int(share*promptPriority*promptChars)))
	s.Previous = exchange{cut(s.Previous.Prompt, previousChars), cut(s.Previous.Answer, previousChars)}
	s.Task.exchange = exchange{cut(s.Task.Prompt, taskRequestChars), cut(s.Task.Answer, taskAnswerChars)}
	s.Repository, s.Evidence, s.Task.Evidence = cut(s.Repository, summaryChars), cutEvidence(s.Evidence), cutEvidence(s.Task.Evidence)
	return s
}

func (s promptState) allEvidence() []evidence { return slices.Concat(s.Task.Evidence, s.Evidence) }

func size(state any) int {
	text, _ := encode(state) // a state holds only strings and numbers
	return len(text)
}
