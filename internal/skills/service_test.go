package skills

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"effort/internal/classify/systemone"
	"effort/internal/skills/roster"
	"effort/internal/support/redact"
	"effort/internal/testkit/standin/judge"
)

const secret = "ghp_0123456789abcdefghij0123456789"

func newService(t *testing.T, profile judge.Profile) (*judge.Server, Service) {
	server := judge.New(t, profile)
	address, _ := url.Parse(server.URL)
	client := &systemone.Client{URL: address, Model: systemone.DefaultModel, Key: systemone.Key{Given: redact.Secret(judge.Key)}}
	return server, Service{Client: client, Budget: systemone.MaxBudget}
}

func manySkills(n int) *roster.Roster {
	var all []roster.Skill
	for i := range n {
		all = append(all, roster.Skill{
			Name: fmt.Sprint("skill-", i), Description: strings.Repeat("Does \"things\" with 文件. ", 12) + secret,
			Body: secret + strings.Repeat("\nA step of the procedure.", 2000),
		})
	}
	return roster.New(all, nil)
}

// favour answers every choice with the skill where that is an option, and every statement as given.
func favour(skill string, gate, fit float64) func(judge.Request) judge.Reply {
	return func(r judge.Request) judge.Reply {
		reply := judge.Level("low").With("skill_acts", gate).With("skill_procedure", gate).With("skill_prose", 1-gate)
		for id, question := range gjson.Get(r.Body, "questions").Map() {
			switch {
			case question.Get("criteria." + skill).Exists():
				reply = reply.With(id, skill)
			case strings.HasPrefix(id, "skill_fit"):
				reply = reply.With(id, fit)
			case strings.HasPrefix(id, "skill_ch"):
				reply = reply.With(id, noSkill.Name)
			}
		}
		return reply
	}
}

func TestALargeRosterGoesRedactedInRequestsThatTheServerTakes(t *testing.T) {
	for _, budget := range []int{systemone.MaxBudget, 4000} {
		server, service := newService(t, judge.Jev)
		service.Budget = budget
		server.Script(favour("skill-170", 0.9, 0.8))
		verdict := Suggest(t.Context(), service, "do it with "+secret, manySkills(200))
		requests, offered := server.Requests(), 0
		if verdict.Suggestion != "skill-170" || verdict.Calls != len(requests) || verdict.InputTokens == 0 || verdict.Model != judge.Model {
			t.Errorf("got %+v after %d requests", verdict, len(requests))
		}
		for _, r := range requests {
			offered += strings.Count(r.Body, `"skill-99":`)
			if r.Refusal != "" || strings.Contains(r.Body, secret) || len(r.Body) > budget+questionBytes {
				t.Errorf("a request of %d bytes was refused (%s), is too long, or holds the secret", len(r.Body), r.Refusal)
			}
		}
		if narrow := requests[len(requests)-1]; offered != 1 || !strings.Contains(narrow.State("skills.0.instructions").Str, "A step") {
			t.Errorf("a skill was offered %d times, or the narrow pass had no body", offered)
		}
	}
}

func TestTheServiceSuggestsNothingOnALowGateALowFitOrAFailure(t *testing.T) {
	for reason, script := range map[string]func(judge.Request) judge.Reply{
		reasonGate:     favour("skill-1", 0.29, 1),
		reasonNoFit:    favour("skill-1", 1, 0.29),
		reasonNoneNear: favour("absent", 1, 1),
		"http 503":     func(judge.Request) judge.Reply { return judge.Reply{Status: 503} },
		"bad answer":   func(r judge.Request) judge.Reply { return favour("skill-1", 1, 1)(r).With("skill_choice", nil) },
	} {
		server, service := newService(t, judge.Jev)
		server.Script(script)
		if verdict := Suggest(t.Context(), service, "do it", manySkills(3)); verdict.Suggestion != "" || !strings.Contains(verdict.Reason, reason) {
			t.Errorf("%s: got %+v", reason, verdict)
		}
	}
}

func TestTheChoiceIsNamedAndADifferentBestFitIsLogged(t *testing.T) {
	server, service := newService(t, judge.Jev)
	server.Script(func(r judge.Request) judge.Reply {
		odds := map[string]float64{"skill-0": 0.1, "skill-1": 0.2, "skill-2": 0.4, "skill-3": 0.3}
		return favour("skill-3", 1, 0.4)(r).With("skill_chunk_0", odds).With("skill_fit_2", 0.9)
	})
	if v := Suggest(t.Context(), service, "do it", manySkills(4)); v.Suggestion != "skill-3" || v.BestFit != "skill-1" || len(v.Shortlist) != 3 {
		t.Errorf("got %+v", v)
	}
}

func BenchmarkKeylessOver1000Skills(b *testing.B) {
	words := strings.Fields(`review test deploy database migration pdf chart security release api docker cache log query design slide email
		profile schema backup translate image video invoice ticket alert certificate browser fixture benchmark kubernetes`)
	var all []roster.Skill
	for i := range 1000 {
		description := fmt.Sprintf("Use when working on product%d:", i)
		for j := range 30 {
			description += " " + words[(i*7+j*j*(i%5+1))%len(words)]
		}
		all = append(all, roster.Skill{Name: fmt.Sprint(words[i%len(words)], "-", i), Description: description, Body: strings.Repeat(description, 30)})
	}
	r, keyless := roster.New(all, nil), &Keyless{}
	keyless.indexOf(r)
	const prompt = "review the database migration for security problems before we deploy the release, and benchmark the slow query. "
	for name, text := range map[string]string{"sentence": prompt, "longest": strings.Repeat(prompt, maxPromptChars/len(prompt))} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Suggest(b.Context(), keyless, text, r)
			}
		})
	}
}
