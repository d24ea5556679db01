package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"effort/internal/skills"
	"effort/internal/skills/roster"
	"effort/internal/skills/skilllog"
)

const noSkillLog = "No prompts are logged. Start with `effort run --skills shadow claude`, or --skills inject.\n"

// RosterText lists the skills, and then what was left out.
func RosterText(r *roster.Roster) string {
	const descriptionWidth = 72
	var text strings.Builder
	if len(r.Skills) == 0 {
		text.WriteString("No skills were found. Each is a folder with a SKILL.md, in ~/.claude/skills or a project's .claude/skills.\n")
	} else {
		fmt.Fprintf(&text, "%s, roster %s\n", count(len(r.Skills), "skill"), r.Hash)
	}
	var rows [][]string
	for _, skill := range r.Skills {
		rows = append(rows, []string{"", skill.Name, string(skill.Source), shorten(skill.Description, descriptionWidth)})
	}
	text.WriteString(aligned(rows))
	if len(r.LeftOut) > 0 {
		text.WriteString("\nLeft out\n")
	}
	for _, each := range r.LeftOut {
		fmt.Fprintf(&text, "  %s (%s): %s\n    %s\n", Clean(each.Name), each.Source, Clean(each.Why), Clean(each.Path))
	}
	return text.String()
}

// SkillVerdictText shows a suggestion and how it came about.
func SkillVerdictText(v skilllog.Verdict) string {
	var lines []Line
	if v.Gate != nil {
		lines = append(lines, Line{"  gate", fmt.Sprintf("%.2f", *v.Gate)})
	}
	for _, candidate := range v.Shortlist {
		lines = append(lines, Line{"  " + candidate.Name, fmt.Sprintf("score %.2f, fit %.2f", candidate.Score, candidate.Fit)})
	}
	return Clean(cmp.Or(v.Suggestion, "none")+": "+v.Reason) + "\n" + render(lines)
}

// SkillLogText shows one line for each decision.
func SkillLogText(decisions []skilllog.Decision, now time.Time) string {
	if len(decisions) == 0 {
		return noSkillLog
	}
	var rows [][]string
	for _, d := range decisions {
		rows = append(rows, []string{clock(d.Time, now), cmp.Or(d.Suggestion, "-"), cmp.Or(string(d.Arm), "-"), fmt.Sprintf("%.0f ms", d.ElapsedMS), d.Reason})
	}
	return aligned(rows)
}

// SkillSummaryText is the report on suggestions.
func SkillSummaryText(s skills.Summary, now time.Time) string {
	if s.Prompts == 0 && s.Calls == 0 {
		return noSkillLog
	}
	suggestions := []string{tallyPhrase(s.Total)}
	for _, arm := range []skilllog.Arm{skilllog.Hinted, skilllog.HeldBack, skilllog.Shadowed, skilllog.Muted} {
		if tally := s.Arms[arm]; tally.Suggestions > 0 {
			suggestions = append(suggestions, fmt.Sprintf("%s: %s", arm, tallyPhrase(tally)))
		}
	}
	if repeated := s.Arms[skilllog.Repeated].Suggestions; repeated > 0 {
		suggestions = append(suggestions, fmt.Sprintf("%s more were not repeated in their conversation", number(repeated)))
	}
	lines := slices.Concat(
		labelled("Prompts", fmt.Sprintf("%s since %s", number(s.Prompts), clock(s.Since, now))),
		labelled("Suggestions", suggestions...),
		labelled("Effect", skillEffectPhrases(s.Effect)...),
		labelled("Skill calls", fmt.Sprintf("%s by the model, %s of them not suggested", number(s.Calls), number(sum(s.Unsuggested)))),
		labelled("Not suggested", commonest(s.Unsuggested)...),
		labelled("No suggestion", commonest(s.Silent)...),
		labelled("Muted", cmp.Or(strings.Join(s.Muted, ", "), "none")),
		labelled("Never used", unusedPhrases(s.NeverUsed)...),
	)
	if saved := s.ShortListing; saved.Requests > 0 {
		lines = append(lines, Line{"Short listing", fmt.Sprintf("saved an estimated %s input tokens, mostly cache reads, over %s in %s",
			number(saved.Tokens), count(saved.Requests, "request"), count(saved.Conversations, "conversation"))})
	}
	if s.InputTokens > 0 {
		lines = append(lines, Line{"Classifier", fmt.Sprintf("%s, %s", count(s.InputTokens, "input token"), dollars(s.Cost))})
	}
	return render(lines)
}

func tallyPhrase(t skills.Tally) string {
	phrase := fmt.Sprintf("%s of %s followed", number(t.Followed), number(t.Suggestions))
	if t.Open > 0 {
		phrase += fmt.Sprintf(", and %s may yet be", number(t.Open))
	}
	return phrase
}

func skillEffectPhrases(e *skills.Effect) []string {
	if e == nil {
		return []string{"unknown until a hinted and a held-back suggestion are each 30 minutes old"}
	}
	verdict := "The interval includes zero, so no effect is shown."
	if e.Low > 0 {
		verdict = "Hints make the model call the skill more often."
	} else if e.High < 0 {
		verdict = "Hints make the model call the skill less often."
	}
	return []string{
		fmt.Sprintf("%+.0f points (95%% interval %+.0f to %+.0f): %s when hinted, %s when held back",
			100*e.Difference, 100*e.Low, 100*e.High, tallyPhrase(e.Hinted), tallyPhrase(e.HeldBack)),
		verdict,
	}
}

func commonest(counts map[string]int) (phrases []string) {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for _, name := range names {
		phrases = append(phrases, fmt.Sprintf("%s: %s", name, number(counts[name])))
	}
	return firstPhrases(phrases)
}

func unusedPhrases(unused []skills.Unused) []string {
	if len(unused) == 0 {
		return []string{"none"}
	}
	total, phrases := 0, []string{}
	for _, skill := range unused {
		total += skill.Tokens
		phrases = append(phrases, fmt.Sprintf("%s: %s", skill.Name, count(skill.Tokens, "token")))
	}
	head := fmt.Sprintf("%s here, adding an estimated %s to each request with the full listing", count(len(unused), "skill"), count(total, "token"))
	return append([]string{head}, firstPhrases(phrases)...)
}

func firstPhrases(phrases []string) []string {
	const shown = 10
	if len(phrases) <= shown {
		return phrases
	}
	return append(phrases[:shown], fmt.Sprintf("and %s more, in --json", number(len(phrases)-shown)))
}
