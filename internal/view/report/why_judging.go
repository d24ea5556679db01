package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"effort/internal/classify"
	"effort/internal/router/level"
	"effort/internal/router/record"
)

// judgingLines tells what went into the turn's levels, beyond the verdict on its prompt.
func (t *Turn) judgingLines() []Line {
	first := t.First
	var task, queued, looks, seat []string
	if first.Seat != "" {
		seat = []string{first.Seat}
	}
	if first.Judging.ContextHeld {
		task = append(task, "the prompt said too little for the turn to go lower")
	}
	if first.Judging.TaskLevel != level.Unset {
		task = append(task, "a continuation of the task before gets at least "+first.Judging.TaskLevel.String())
	}
	if first.Judging.MemoryDoubt != "" {
		task = append(task, "the task memory "+first.Judging.MemoryDoubt)
	}
	for _, judged := range first.Judging.Queued {
		queued = append(queued, judgedPhrase(judged))
	}
	for _, rec := range t.Looks {
		looks = append(looks, lookPhrases(rec)...)
	}
	return slices.Concat(
		labelled("Service", servicePhrases(first)...),
		labelled("Task", task...),
		labelled("Queued", queued...),
		labelled("Mid-turn", looks...),
		labelled("Seat", seat...),
		labelled("Checkpoints", t.checkpointPhrases()...),
	)
}

func servicePhrases(rec record.Record) (phrases []string) {
	if failure := rec.Judging.Failure; failure != nil {
		phrases = append(phrases, failure.Advice)
	}
	if rec.Verdict == nil || rec.Call.Model == "" {
		return phrases
	}
	call := rec.Call
	answered := fmt.Sprintf("%s answered in %.0f ms", call.Model, call.LatencyMS)
	if len(call.Variants) > 0 {
		answered += fmt.Sprintf("; context: %s; relation to the last task: %s", cmp.Or(call.Context, "no answer"), cmp.Or(call.Relation, "no answer"))
	}
	phrases = append(phrases, answered)
	if len(call.Variants) > 1 {
		for _, name := range slices.Sorted(maps.Keys(call.Variants)) {
			phrases = append(phrases, fmt.Sprintf("with the context %q: %s", name, Percentages(call.Variants[name])))
		}
	}
	return append(phrases, evidencePhrases(call)...)
}

func evidencePhrases(call classify.Call) (phrases []string) {
	var files []string
	for _, evidence := range call.Evidence {
		files = append(files, fmt.Sprintf("%s (%s)", evidence.Path, count(evidence.Chars, "character")))
	}
	if len(files) > 0 {
		phrases = append(phrases, "it was shown "+strings.Join(files, ", "))
	}
	if call.Doubt != nil {
		phrases = append(phrases, "its answer could not lower the level: "+call.Doubt.Brief)
	}
	return phrases
}

func judgedPhrase(judged record.Judged) string {
	return quote(judged.Prompt) + ": " + cmp.Or(judged.Level.String(), "not judged")
}

// looksAgain reports whether the classifier was asked about a turn after its first request.
func looksAgain(rec record.Record) bool {
	return !rec.StartsTurn() && (rec.Verdict != nil || rec.Judging.Discovery != "" || len(rec.Judging.Messages) > 0)
}

func lookPhrases(rec record.Record) (phrases []string) {
	for _, message := range rec.Judging.Messages {
		phrases = append(phrases, "you typed "+judgedPhrase(message))
	}
	switch {
	case rec.Judging.Discovery != "":
		phrases = append(phrases, fmt.Sprintf("a second look at what was read: %s; wanted %s", rec.Judging.Discovery, levelName(rec.Wanted)))
	case len(phrases) == 0:
		phrases = append(phrases, "the classifier was asked again, and answered")
	}
	if rec.Verdict != nil {
		phrases = append(phrases, evidencePhrases(rec.Call)...)
	}
	return phrases
}

// Checkpoints counts a turn's readings.
type Checkpoints struct {
	Taken int `json:"taken"`
	// Sure counts those whose level met the bar, and Missed those with no answer.
	Sure   int                `json:"sure"`
	Missed int                `json:"missed"`
	Last   *record.Checkpoint `json:"last,omitempty"`
}

func (c *Checkpoints) add(reading *record.Checkpoint) {
	if reading == nil {
		return
	}
	c.Taken++
	if reading.Missed {
		c.Missed++
		return
	}
	if c.Last = reading; reading.LevelConfidence >= reading.Bar {
		c.Sure++
	}
}

func (t *Turn) checkpointPhrases() (phrases []string) {
	c := t.Checkpoints
	if c.Taken > 0 {
		phrases = append(phrases, fmt.Sprintf("%s: %d met the bar, %d missed", count(c.Taken, "reading"), c.Sure, c.Missed))
	}
	if last := c.Last; last != nil {
		phrases = append(phrases, fmt.Sprintf("the last said %s (confidence %.2f) for %s (%.2f), against a bar of %.2f",
			last.Level, last.LevelConfidence, count(last.Lease, "generation"), last.LeaseConfidence, last.Bar))
	}
	return phrases
}
