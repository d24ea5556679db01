package policy

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"effort/internal/router/level"
)

// Route names a level, a model or both.
type Route struct {
	// Phase is the name that they came by, if any.
	Phase string      `json:"phase,omitempty"`
	Level level.Level `json:"level,omitzero"`
	Model string      `json:"model,omitempty"`
	// By says what set a turn's route, such as "the route tool".
	By string `json:"by,omitempty"`
}

// String names the route, such as "plan at xhigh on claude-opus-5-5".
func (r Route) String() string {
	text := r.Level.String()
	switch {
	case text == "":
		return r.Model
	case r.Model != "":
		text += " on " + r.Model
	}
	if r.Phase != "" {
		return r.Phase + " at " + text
	}
	return text
}

// DefaultPhases returns the phases that need no configuration. None names a model.
func DefaultPhases() map[string]Route {
	phases := map[string]Route{}
	for l, names := range map[level.Level][]string{
		level.Low:    {"apply", "mechanical"},
		level.Medium: {"orchestrate", "implement", "explore"},
		level.High:   {"reflect", "write"},
		level.XHigh:  {"plan", "judge", "verify"},
		level.Max:    {"escalate"},
	} {
		for _, name := range names {
			phases[name] = Route{Level: l}
		}
	}
	return phases
}

// Tables map what happens in a conversation to phases. Every key and phase name is in lower case.
type Tables struct {
	Phases map[string]Route
	// Prompts are tried in order, on the start of a typed prompt.
	Prompts []PromptRule
	// Skills and Agents are keyed by a skill's name and a subagent's type.
	Skills, Agents map[string]string
	// Cues is keyed by the names in CueNames. A cue that is not listed sets xhigh.
	Cues map[string]string
}

// PromptRule routes the turns whose prompt matches.
type PromptRule struct {
	Pattern *regexp.Regexp
	Phase   string
}

// Phase returns the route that a phase stands for. It is zero for an unknown name.
func (t Tables) Phase(name, by string) Route {
	name = strings.ToLower(name)
	route, known := t.Phases[name]
	if known {
		route.Phase, route.By = name, by
	}
	return route
}

// promptRuleReach bounds the patterns' work, and keeps a long paste from steering the turn.
const promptRuleReach = 4096

func (t Tables) forPrompt(typed string) Route {
	typed = typed[:min(len(typed), promptRuleReach)]
	for _, rule := range t.Prompts {
		if rule.Pattern.MatchString(typed) {
			return t.Phase(rule.Phase, "a prompt rule")
		}
	}
	return Route{}
}

// ForSkill returns the route that loading a skill sets. It is zero for an unlisted one, which clears the turn's.
func (t Tables) ForSkill(name string) Route {
	return t.Phase(t.Skills[strings.ToLower(name)], "the skill "+name)
}

// ForAgent returns the route of a type of subagent. It is zero for an unlisted one.
func (t Tables) ForAgent(agentType string) Route {
	return t.Phase(t.Agents[strings.ToLower(agentType)], "the table of subagents")
}

// RoutedAgents lists the types of subagent that a table or a seat names, in lower case.
func (s Settings) RoutedAgents() []string {
	types := slices.AppendSeq([]string{}, maps.Keys(s.Tables.Agents))
	for _, seat := range s.Seats {
		for _, agentType := range seat.Agents {
			types = append(types, strings.ToLower(agentType))
		}
	}
	slices.Sort(types)
	return slices.Compact(types)
}

// describe names a route for a reason.
func (r Route) describe(by string) string {
	if r.Phase == "" {
		return "set by " + by
	}
	return "the route " + r.Phase + ", set by " + by
}
