package app

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"effort/internal/classify"
	"effort/internal/classify/systemone"
	"effort/internal/config"
	"effort/internal/skills"
	"effort/internal/skills/roster"
)

// SkillsWhere says where the user's own skills are, and leaves the working directory to the caller.
func SkillsWhere(cfg *config.Config) roster.Where {
	home, _ := os.UserHomeDir() // Without one there are no skills under it.
	return roster.Where{Home: home, ConfigDir: cmp.Or(cfg.Variable("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))}
}

// NewSkillJudge returns the judge that goes with the classifier in the settings, and how long it may take.
func NewSkillJudge(cfg *config.Config) (skills.Judge, time.Duration) {
	const passes = 2
	wait := passes * config.ServiceTimeout.Get(cfg)
	if config.Classifier.Get(cfg) != systemone.Name {
		return &skills.Keyless{}, wait
	}
	return skills.Service{Client: NewSystemOne(cfg).Client, Budget: config.ServiceBudget.Get(cfg)}, wait
}

// AdviseSkills returns an advisor that follows the settings in force.
func (a *App) AdviseSkills() *skills.Advisor {
	keyless := &skills.Keyless{}
	return &skills.Advisor{Store: a.Store, Settings: func(ctx context.Context) skills.Settings {
		cfg := a.Config()
		settings := skills.Settings{
			Mode: config.Skills.Get(cfg), HoldBack: config.SkillsHoldBack.Get(cfg), ShortListing: config.SkillsListing.Get(cfg) == "names",
			Judge: keyless, Where: SkillsWhere(cfg),
		}
		if service, is := a.Settings().Classifier.(*systemone.Classifier); is && settings.Mode != skills.Off {
			settings.Judge = skills.Service{Client: a.unlessPaused(ctx, service), Budget: config.ServiceBudget.Get(cfg)}
		}
		return settings
	}}
}

// unlessPaused returns the service's client, which sends nothing while the router is leaving the service alone.
func (a *App) unlessPaused(ctx context.Context, service *systemone.Classifier) *systemone.Client {
	client := *service.Client
	if a.Router.Paused(ctx, service) != nil {
		client.Refusal = &classify.Failure{Brief: "paused", Local: true, Advice: "`effort status` has the cause."}
	}
	return &client
}
