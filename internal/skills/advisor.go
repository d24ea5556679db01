package skills

import (
	"context"
	cryptorand "crypto/rand"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"effort/internal/skills/roster"
	"effort/internal/skills/skilllog"
)

const (
	// injectWait leaves half a second of the three that the client waits.
	injectWait = 2500 * time.Millisecond
	// shadowWait holds up nothing but a headless client's exit.
	shadowWait = 5 * time.Second
)

// Settings are the ones in force.
type Settings struct {
	Mode Mode
	// HoldBack is the share of hints that chance withholds.
	HoldBack float64
	// ShortListing says that a new conversation lists the roster's skills by name alone.
	ShortListing bool
	Judge        Judge
	// Where lacks Dir, which each prompt brings.
	Where roster.Where
}

// Advisor is the use case: it decides each prompt's hint, and logs what follows. It is safe for concurrent use.
type Advisor struct {
	Settings func(ctx context.Context) Settings
	Store    Store
	// Now is the clock. Nil means the real one.
	Now func() time.Time

	loader roster.Loader
}

// Prompt is text on its way to the main loop.
type Prompt struct {
	Conversation string `json:"conversation"`
	Dir          string `json:"dir"`
	Text         string `json:"text"`
	// Typed says that a person wrote it. Anything else gets no hint.
	Typed bool `json:"typed"`
	// Command is the slash command that it runs, if any.
	Command string `json:"command"`
	// MidTurn says that it was typed while a turn ran.
	MidTurn bool `json:"mid_turn"`
}

// Hint logs a decision on the prompt, and returns the line to add to its turn, or nothing.
func (a *Advisor) Hint(ctx context.Context, p Prompt) string {
	settings, started := a.Settings(ctx), time.Now()
	if settings.Mode == Off {
		return ""
	}
	d := skilllog.Decision{
		ID: cryptorand.Text(), Time: a.now(), Conversation: p.Conversation, Dir: p.Dir, Mode: string(settings.Mode),
		PromptChars: utf8.RuneCountInString(p.Text),
	}
	hint := ""
	switch {
	case !p.Typed:
		d.Reason = "nobody typed it"
	case p.Command != "":
		d.Reason = reasonCommand
		a.Called(ctx, skilllog.Call{Conversation: p.Conversation, Dir: p.Dir, Skill: p.Command, Typed: true})
	case p.MidTurn:
		d.Reason = "it was typed during a turn"
	default:
		hint = a.decide(ctx, settings, p, &d)
	}
	d.ElapsedMS = millisecondsSince(started)
	a.Store.SaveSkillDecision(d)
	return hint
}

func (a *Advisor) decide(ctx context.Context, settings Settings, p Prompt, d *skilllog.Decision) (hint string) {
	wait := shadowWait
	if settings.Mode == Inject {
		wait = injectWait
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	r := a.roster(settings, p.Dir)
	if d.Verdict = Suggest(ctx, settings.Judge, p.Text, r); d.Suggestion == "" {
		return ""
	}

	arm, err := a.arm(ctx, settings, *d)
	var listing skilllog.Listing
	if err == nil && arm == skilllog.Hinted {
		listing, _, err = a.listing(ctx, p.Conversation)
	}
	// A hint that the client has stopped waiting for must not count as ignored.
	switch {
	case ctx.Err() != nil:
		d.Suggestion, d.Reason = "", "the answer came too late"
	case err != nil:
		d.Suggestion, d.Reason = "", "the store could not be read"
	default:
		d.Arm = arm
	}
	if d.Arm != skilllog.Hinted {
		return ""
	}
	hint = fmt.Sprintf("The skill `%s` may suit this request. Ignore this note if it does not.", d.Suggestion)
	if skill, _ := r.Find(d.Suggestion); slices.Contains(listing.Shortened, skill.Name) {
		// The client puts the hint inside a tag of its own, which the description must not close.
		hint += fmt.Sprintf(" Its description: %q", strings.ReplaceAll(skill.Description, "</", "< /"))
	}
	return hint
}

func (a *Advisor) arm(ctx context.Context, settings Settings, d skilllog.Decision) (skilllog.Arm, error) {
	// One call would otherwise follow several suggestions, in both arms.
	if seen, err := a.Store.SkillSeen(ctx, d.Conversation, d.Suggestion, d.Time.Add(-skilllog.FollowWindow)); seen || err != nil {
		return skilllog.Repeated, err
	}
	if settings.Mode == Shadow {
		return skilllog.Shadowed, nil
	}
	if ignored, err := a.Store.SkillIgnored(ctx, d.Suggestion, d.Time); ignored >= MuteAfter || err != nil {
		return skilllog.Muted, err
	}
	if rand.Float64() < settings.HoldBack {
		return skilllog.HeldBack, nil
	}
	return skilllog.Hinted, nil
}

// calledName keeps out of the log whatever else a model may put in a call.
var calledName = regexp.MustCompile(`^[\pL\pM\pN_.:-]+$`)

// maxCalledName has room for a plugin's name, a colon and a skill's.
const maxCalledName = 2*roster.MaxName + 1

// Called logs a use of a skill.
func (a *Advisor) Called(ctx context.Context, c skilllog.Call) {
	c.ID, c.Time, c.Skill = cryptorand.Text(), a.now(), strings.TrimPrefix(strings.TrimSpace(c.Skill), "/")
	if settings := a.Settings(ctx); settings.Mode != Off && utf8.RuneCountInString(c.Skill) <= maxCalledName && calledName.MatchString(c.Skill) {
		c.Skill = a.roster(settings, c.Dir).NameOf(c.Skill)
		a.Store.SaveSkillCall(c)
	}
}

func (a *Advisor) roster(settings Settings, dir string) *roster.Roster {
	settings.Where.Dir = dir
	return a.loader.Load(settings.Where)
}

func (a *Advisor) now() time.Time {
	if a.Now == nil {
		return time.Now()
	}
	return a.Now()
}
