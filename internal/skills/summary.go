package skills

import (
	"cmp"
	"math"
	"slices"
	"time"

	"effort/internal/skills/roster"
	"effort/internal/skills/skilllog"
)

// Summary says whether suggestions help.
type Summary struct {
	Since   time.Time `json:"since"`
	Prompts int       `json:"prompts"`
	// Silent counts, by reason, the prompts that got no suggestion.
	Silent map[string]int `json:"silent"`
	// Total leaves out Repeated suggestions.
	Total Tally                  `json:"total"`
	Arms  map[skilllog.Arm]Tally `json:"arms"`
	// Effect is nil until both arms have a suggestion whose window has closed.
	Effect *Effect `json:"effect"`
	// Calls are the model's, and Unsuggested counts by skill those that followed no suggestion.
	Calls       int            `json:"calls"`
	Unsuggested map[string]int `json:"unsuggested"`
	Muted       []string       `json:"muted"`
	// NeverUsed is the roster less what was called in the period, the costliest first.
	NeverUsed    []Unused     `json:"never_used"`
	ShortListing ListingSaved `json:"short_listing"`
	// InputTokens and Cost are those of the calls to a service.
	InputTokens int     `json:"input_tokens"`
	Cost        float64 `json:"cost"`
}

// Tally counts suggestions. An open one can still be followed.
type Tally struct {
	Suggestions int `json:"suggestions"`
	Followed    int `json:"followed"`
	Open        int `json:"open"`
}

// Effect is how much more often a skill is called with a hint than without, with a 95% interval. It counts only
// closed windows: among open ones, only those already followed are known.
type Effect struct {
	Hinted     Tally   `json:"hinted"`
	HeldBack   Tally   `json:"held_back"`
	Difference float64 `json:"difference"`
	Low        float64 `json:"low"`
	High       float64 `json:"high"`
}

// Unused is a skill with the estimated tokens that its entry in the full listing adds to each request.
type Unused struct {
	Name   string `json:"name"`
	Tokens int    `json:"tokens"`
}

// ListingSaved is the estimated input that shortened listings saved.
type ListingSaved struct {
	Conversations int `json:"conversations"`
	Requests      int `json:"requests"`
	Tokens        int `json:"tokens"`
}

type conversationSkill struct{ conversation, skill string }

// Summarise joins the suggestions with the calls.
func Summarise(h skilllog.History, r *roster.Roster) Summary {
	s := Summary{
		Since: h.Since, Prompts: len(h.Decisions), Silent: map[string]int{}, Arms: map[skilllog.Arm]Tally{}, Unsuggested: map[string]int{},
		Muted: []string{}, NeverUsed: neverUsed(h, r),
	}
	calls := map[conversationSkill][]skilllog.Call{}
	for _, c := range h.Calls {
		if key := (conversationSkill{c.Conversation, c.Skill}); !c.Typed {
			calls[key] = append(calls[key], c)
		}
	}
	suggested, closed := map[string]bool{}, map[skilllog.Arm]Tally{}
	for _, d := range h.Decisions {
		s.InputTokens, s.Cost = s.InputTokens+d.InputTokens, s.Cost+d.Cost
		if d.Suggestion == "" {
			s.Silent[d.Reason]++
			continue
		}
		followed, end := false, d.Time.Add(skilllog.FollowWindow)
		for _, c := range calls[conversationSkill{d.Conversation, d.Suggestion}] {
			if !c.Time.Before(d.Time) && !c.Time.After(end) {
				followed, suggested[c.ID] = true, true
			}
		}
		open := end.After(h.Now)
		s.Arms[d.Arm] = s.Arms[d.Arm].with(followed, open)
		if d.Arm != skilllog.Repeated {
			s.Total = s.Total.with(followed, open)
		}
		if !open {
			closed[d.Arm] = closed[d.Arm].with(followed, false)
		}
	}
	s.Effect = effectOf(closed[skilllog.Hinted], closed[skilllog.HeldBack])

	for _, c := range h.Calls {
		if c.Typed {
			continue
		}
		if s.Calls++; !suggested[c.ID] {
			s.Unsuggested[c.Skill]++
		}
	}
	for skill, ignored := range h.Ignored {
		if ignored >= MuteAfter {
			s.Muted = append(s.Muted, skill)
		}
	}
	slices.Sort(s.Muted)
	for conversation, listing := range h.Listings {
		if requests := h.Requests[conversation]; requests > 0 {
			s.ShortListing.Conversations++
			s.ShortListing.Requests += requests
			s.ShortListing.Tokens += requests * listing.SavedTokens
		}
	}
	return s
}

func (t Tally) with(followed, open bool) Tally {
	t.Suggestions++
	if followed {
		t.Followed++
	} else if open {
		t.Open++
	}
	return t
}

func neverUsed(h skilllog.History, r *roster.Roster) []Unused {
	used, unused := map[string]bool{}, []Unused{}
	for _, c := range h.Calls {
		used[c.Skill] = true
	}
	for _, skill := range r.Skills {
		if !used[skill.Name] {
			unused = append(unused, Unused{skill.Name, len("- "+skill.Name+": "+skill.Description+"\n") / bytesPerToken})
		}
	}
	slices.SortStableFunc(unused, func(a, b Unused) int { return cmp.Compare(b.Tokens, a.Tokens) })
	return unused
}

// effectOf uses Newcombe's interval, which holds up with few suggestions and with rates near zero.
func effectOf(hinted, heldBack Tally) *Effect {
	if hinted.Suggestions == 0 || heldBack.Suggestions == 0 {
		return nil
	}
	p, pLow, pHigh := hinted.wilson()
	q, qLow, qHigh := heldBack.wilson()
	return &Effect{hinted, heldBack, p - q, p - q - math.Hypot(p-pLow, qHigh-q), p - q + math.Hypot(pHigh-p, q-qLow)}
}

func (t Tally) wilson() (rate, low, high float64) {
	const z = 1.96
	n := float64(t.Suggestions)
	rate = float64(t.Followed) / n
	centre, spread, scale := rate+z*z/(2*n), z*math.Sqrt(rate*(1-rate)/n+z*z/(4*n*n)), 1+z*z/n
	return rate, (centre - spread) / scale, (centre + spread) / scale
}
