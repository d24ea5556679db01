// Package lexical ranks skills against an English prompt by the words that they share. It needs no key.
package lexical

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"effort/internal/skills/roster"
)

// Version changes with the lexicon and the weights, so that their results are not pooled.
const Version = "1"

const (
	shortlisted = 3
	// relatedShare is what a related word counts for, beside the word itself.
	relatedShare = 0.7
	// nameBoost multiplies a word that is in the skill's name.
	nameBoost = 1.4
	// pairBonus is added for two words that are neighbours in both texts.
	pairBonus = 0.4
	// bodyBoost is the most that a skill's body adds to its standing in the shortlist, as a share.
	bodyBoost    = 0.25
	maxBodyBytes = 8 << 10
)

// Index is a roster made ready for ranking. It is safe for concurrent use.
type Index struct {
	skills []entry
	// holders lists, for each term, the skills whose name or description has it.
	holders map[string][]holder
	pairs   map[[2]string][]int
}

type entry struct {
	roster.Skill
	name []string
	// disclaimed holds the terms that only its "not for" sentences have.
	disclaimed []string
	// weight is that of all its terms.
	weight float64
	// body returns the distinct terms of the body's start. Most skills are never shortlisted, so it waits to be asked.
	body func() []string
}

type holder struct {
	skill  int
	inName bool
}

// NewIndex takes time in line with the names and descriptions.
func NewIndex(skills []roster.Skill) *Index {
	l := english()
	index := &Index{holders: map[string][]holder{}, pairs: map[[2]string][]int{}}
	for i, skill := range skills {
		// A plugin's name says little of any one of its skills.
		name := l.terms(skill.Name[strings.LastIndex(skill.Name, ":")+1:])
		described := l.terms(disclaimed.ReplaceAllString(skill.Description, ""))
		e, all := entry{Skill: skill, name: distinct(name)}, distinct(slices.Concat(name, described))
		e.body = sync.OnceValue(func() []string { return distinct(l.terms(skill.Body[:min(len(skill.Body), maxBodyBytes)])) })
		for _, term := range all {
			index.holders[term] = append(index.holders[term], holder{i, slices.Contains(name, term)})
			e.weight += l.weight(term)
		}
		for _, pair := range slices.Concat(neighbours(name), neighbours(described)) {
			if !slices.Contains(index.pairs[pair], i) {
				index.pairs[pair] = append(index.pairs[pair], i)
			}
		}
		for _, term := range l.terms(strings.Join(disclaimed.FindAllString(skill.Description, -1), " ")) {
			if !slices.Contains(all, term) {
				e.disclaimed = append(e.disclaimed, term)
			}
		}
		index.skills = append(index.skills, e)
	}
	return index
}

// Match is a skill on the shortlist.
type Match struct {
	Name string
	// Score ranks it, and Fit says from 0 to 1 how surely the prompt calls for it.
	Score, Fit float64
}

// Gate says from 0 to 1 whether a prompt is the kind that a written procedure could serve.
func Gate(prompt string) float64 {
	if wantsProse.MatchString(prompt) || wantsTouchUp.MatchString(prompt) {
		return 0
	}
	return 1
}

// Rank returns up to three skills that share words with the prompt, the best first.
func (x *Index) Rank(prompt string) []Match {
	l := english()
	inOrder := l.terms(declined.ReplaceAllString(pasted.ReplaceAllString(prompt, " "), " "))
	terms := distinct(inOrder)
	overlaps := x.overlaps(terms, neighbours(inOrder))
	overlaps = slices.DeleteFunc(overlaps, func(o overlap) bool { return o.score == 0 })
	byScore := func(a, b overlap) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.skill, b.skill)) }
	slices.SortFunc(overlaps, byScore)
	overlaps = overlaps[:min(len(overlaps), shortlisted)]

	// A body is long enough to share words with anything, so it only orders the shortlist.
	for i, o := range overlaps {
		overlaps[i].score *= 1 + bodyBoost*weightOf(terms, among(x.skills[o.skill].body()))/weightOf(terms, nil)
	}
	slices.SortFunc(overlaps, byScore)

	matches := make([]Match, len(overlaps))
	for i, o := range overlaps {
		matches[i] = Match{Name: x.skills[o.skill].Name, Score: o.score, Fit: x.signsOf(o, terms).fit()}
	}
	return matches
}

// overlap is what a prompt and one skill have in common.
type overlap struct {
	skill int
	score float64
	// covered is the weight of the prompt's terms that the skill has, and strongest the most that one adds.
	covered, strongest float64
	// echoes counts every one of the skill's terms that a prompt's term is related to, not only the best.
	echoes float64
}

func (x *Index) overlaps(terms []string, pairs [][2]string) []overlap {
	l := english()
	overlaps := make([]overlap, len(x.skills))
	// best holds what the term at hand gives each skill in touched.
	best, touched := make([]overlap, len(x.skills)), []int{}
	for _, term := range terms {
		credit := func(found string, share float64) {
			covered := share * (l.weight(term) + min(l.weight(term), l.weight(found))) / 2
			rarity := x.rarity(found)
			for _, h := range x.holders[found] {
				score := covered * rarity
				if h.inName {
					score *= nameBoost
				}
				overlaps[h.skill].echoes += score
				if best[h.skill].score == 0 {
					touched = append(touched, h.skill)
				}
				if score > best[h.skill].score {
					best[h.skill] = overlap{score: score, covered: covered}
				}
			}
		}
		credit(term, 1)
		for _, other := range l.related[term] {
			credit(other, relatedShare)
		}
		for _, i := range touched {
			o := &overlaps[i]
			o.skill, o.score, o.covered, o.strongest = i, o.score+best[i].score, o.covered+best[i].covered, max(o.strongest, best[i].covered)
			best[i] = overlap{}
		}
		touched = touched[:0]
	}
	for _, pair := range pairs {
		for _, i := range x.pairs[pair] {
			overlaps[i].score += pairBonus * max(l.weight(pair[0]), l.weight(pair[1]))
		}
	}
	return overlaps
}

// rarity falls from 1 as more of the roster has the term.
func (x *Index) rarity(term string) float64 {
	const padding = 10 // two skills out of three sharing a word say little about the word
	return 1 - math.Log(float64(max(1, len(x.holders[term]))))/math.Log(float64(len(x.skills)+padding))
}

// among returns a test for being one of the terms, which are sorted.
func among(terms []string) func(string) bool {
	return func(term string) bool {
		_, found := slices.BinarySearch(terms, term)
		return found
	}
}

// weightOf adds up the weights of the terms that count, or with nil of all.
func weightOf(terms []string, counts func(string) bool) (sum float64) {
	for _, term := range terms {
		if counts == nil || counts(term) {
			sum += english().weight(term)
		}
	}
	return sum
}

// distinct returns the terms sorted, each once.
func distinct(terms []string) []string { return slices.Compact(slices.Sorted(slices.Values(terms))) }

// neighbours returns each pair of adjacent terms once, whichever of the two comes first.
func neighbours(terms []string) (pairs [][2]string) {
	seen := map[[2]string]bool{}
	for i := 1; i < len(terms); i++ {
		if pair := [2]string{min(terms[i-1], terms[i]), max(terms[i-1], terms[i])}; !seen[pair] {
			seen[pair], pairs = true, append(pairs, pair)
		}
	}
	return pairs
}
