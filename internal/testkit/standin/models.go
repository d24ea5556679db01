package standin

import "regexp"

// A Model is what the stand-in accepts for one model name.
type Model struct {
	Dialect      Dialect
	Levels       []string // none means that it takes no effort at all
	Default      string
	InBand       bool // takes effort markers or configuration updates
	MinCacheable int

	Thinking       []string // Messages: accepted thinking types; the first applies when none is given
	PrefixCheck    bool     // Messages: thinking is bound to the history before it
	SystemMessages bool     // Messages: takes the system role inside messages
	FreeWrites     bool     // Responses: cache writes are neither billed nor reported
}

var (
	lowToMax   = []string{"low", "medium", "high", "xhigh", "max"}
	noneToMax  = []string{"none", "low", "medium", "high", "xhigh", "max"}
	noXHigh    = []string{"low", "medium", "high", "max"}
	lowToXHigh = []string{"low", "medium", "high", "xhigh"}
)

// The tables state the providers' documentation of December 2026. Where that says a stale thinking block
// may be refused, the stand-in refuses it.
var anthropicModels = map[string]Model{
	"claude-fable-5-2":  currentClaude("high", "adaptive"),
	"claude-mythos-5-2": currentClaude("high", "adaptive"),
	"claude-fable-5-1":  currentClaude("high", "adaptive"),
	"claude-mythos-5-1": currentClaude("high", "adaptive"),
	"claude-opus-5-6":   currentClaude("medium", "adaptive"),
	"claude-sonnet-5-6": currentClaude("medium", "adaptive", "between_tools"),
	"claude-opus-5-5":   currentClaude("medium", "adaptive"),
	"claude-sonnet-5-5": currentClaude("high", "adaptive", "between_tools"),
	"claude-haiku-5-5":  currentClaude("medium", "adaptive", "disabled"),
	"claude-opus-5": {
		Dialect: Messages, Levels: lowToMax, Default: "high", InBand: true, MinCacheable: 512,
		Thinking: []string{"adaptive", "disabled"}, SystemMessages: true,
	},
	"claude-fable-5":    earlierClaude(512, "adaptive"),
	"claude-mythos-5":   earlierClaude(512, "adaptive"),
	"claude-sonnet-5":   earlierClaude(1024, "adaptive", "disabled"),
	"claude-opus-4-8":   earlierClaude(1024, "disabled", "adaptive"),
	"claude-opus-4-7":   earlierClaude(2048, "disabled", "adaptive"),
	"claude-sonnet-4-6": budgetClaude(1024, noXHigh, "high", "disabled", "enabled", "adaptive"),
	"claude-opus-4-6":   budgetClaude(4096, noXHigh, "high", "disabled", "enabled", "adaptive"),
	"claude-opus-4-5":   budgetClaude(4096, []string{"low", "medium", "high"}, "high", "disabled", "enabled"),
	"claude-haiku-4-5":  budgetClaude(4096, nil, "", "disabled", "enabled"),
}

func currentClaude(defaultLevel string, thinking ...string) Model {
	m := earlierClaude(512, thinking...)
	m.Default, m.InBand, m.PrefixCheck = defaultLevel, true, true
	return m
}

func earlierClaude(minCacheable int, thinking ...string) Model {
	m := budgetClaude(minCacheable, lowToMax, "high", thinking...)
	m.SystemMessages = true
	return m
}

func budgetClaude(minCacheable int, levels []string, defaultLevel string, thinking ...string) Model {
	return Model{Dialect: Messages, Levels: levels, Default: defaultLevel, MinCacheable: minCacheable, Thinking: thinking}
}

var openAIModels = map[string]Model{
	"gpt-6.3-astra": gpt6(lowToMax),
	"gpt-6.2-astra": gpt6(lowToMax),
	"gpt-6.2-sol":   gpt6(lowToMax),
	"gpt-6.1-sol":   gpt6(lowToMax),
	"gpt-6-astra":   gpt6(lowToMax),
	"gpt-6.1-terra": gpt6(noneToMax),
	"gpt-6-sol":     gpt6(noneToMax),
	"gpt-6-luna":    gpt6(noneToMax),
	"gpt-5.6-sol":   gpt56,
	"gpt-5.6-terra": gpt56,
	"gpt-5.6-luna":  gpt56,
	"gpt-5.5":       gpt5("medium", lowToXHigh...),
	"gpt-5.4":       gpt5("none", "none", "low", "medium", "high", "xhigh"),
	"gpt-5.4-pro":   gpt5("medium", "medium", "high", "xhigh"),
}

var gpt56 = Model{Dialect: Responses, Levels: noneToMax, Default: "medium", MinCacheable: 1024}

func gpt6(levels []string) Model {
	return Model{Dialect: Responses, Levels: levels, Default: "medium", MinCacheable: 1024, InBand: true}
}

func gpt5(defaultLevel string, levels ...string) Model {
	return Model{Dialect: Responses, Levels: levels, Default: defaultLevel, MinCacheable: 1024, FreeWrites: true}
}

// WithModel adds a model that behaves as a listed one does.
func WithModel(name, like string) Option { return func(s *Server) { s.models[name] = s.models[like] } }

var snapshotDate = regexp.MustCompile(`-\d{4}-?\d{2}-?\d{2}$`)

func (s *Server) model(name string, dialect Dialect) (Model, bool) {
	m, ok := s.models[snapshotDate.ReplaceAllString(name, "")]
	return m, ok && m.Dialect == dialect
}
