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
const Version = "2"

const (
	shortlisted = 3
	// kinShare and relatedShare are what a word of the same family and a related one count for, beside the word itself.
	kinShare, relatedShare = 0.8, 0.7
	// nameBoost multiplies a word that is in the skill's name.
	nameBoost = 1.6
	// pairBonus is added for two words that are neighbours in both texts.
	pairBonus = 0.4
	// bodyBoost is the most that a skill's body adds to its standing in the shortlist, as a share.
	bodyBoost    = 0.25
	maxBodyBytes = 8 << 10
	// openingBytes is where a body says again, in other words, what the skill is for.
	openingBytes = 600
)

// Index is a roster made ready for ranking. It is safe for concurrent use.
type Index struct {
	skills []entry
	// holders lists, for each term, the skills whose name or description has it.
	holders map[string][]holder
	pairs   map[[2]string][]int
	// families lists the roster's terms by their first familyLetters.
	families map[string][]string
}

type entry struct {
	roster.Skill
	name []string
	// disclaimed holds the terms that only its "not for" sentences have.
	disclaimed []string
	// weight is that of all its terms.
	weight float64
	// body returns the body's distinct terms, and opening those of its start that the description lacks. Most skills
	// are never shortlisted, so they wait to be asked.
	body, opening func() []string
}

type holder struct {
	skill  int
	inName bool
}

// NewIndex takes time in line with the names and descriptions.
func NewIndex(skills []roster.Skill) *Index {
	l := english()
	index := &Index{holders: map[string][]holder{}, pairs: map[[2]string][]int{}, families: map[string][]string{}}
	for i, skill := range skills {
		// A plugin's name says little of any one of its skills.
		name := l.terms(skill.Name[strings.LastIndex(skill.Name, ":")+1:])
		described := l.terms(boilerplate.ReplaceAllString(disclaimed.ReplaceAllString(skill.Description, ""), ""))
		e, all := entry{Skill: skill, name: distinct(name)}, distinct(slices.Concat(name, described))
		e.body = sync.OnceValue(func() []string { return distinct(l.terms(skill.Body[:min(len(skill.Body), maxBodyBytes)])) })
		e.opening = sync.OnceValue(func() []string {
			opening := disclaimed.ReplaceAllString(skill.Body[:min(len(skill.Body), openingBytes)], "")
			return slices.DeleteFunc(distinct(l.terms(boilerplate.ReplaceAllString(opening, ""))), among(all))
		})
		for _, term := range all {
			if len(term) >= familyLetters && index.holders[term] == nil {
				index.families[term[:familyLetters]] = append(index.families[term[:familyLetters]], term)
			}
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
	signs      signs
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
	prompt = declined.ReplaceAllString(address.ReplaceAllString(pasted.ReplaceAllString(prompt, " "), "$1"), " ")
	inOrder := l.terms(prompt)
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

	matches, ofPrompt := make([]Match, len(overlaps)), promptSigns(prompt, terms)
	for i, o := range overlaps {
		signs := x.signsOf(ofPrompt, o, overlaps, terms)
		matches[i] = Match{x.skills[o.skill].Name, o.score, signs.fit(), signs}
	}
	return matches
}

// overlap is what a prompt and one skill have in common.
type overlap struct {
	skill int
	score float64
	// echoes counts every one of the skill's terms that a prompt's term is related to, where score has only the best.
	echoes float64
	// jargon is the rarity of the rarest telling word that both have.
	jargon float64
	// hits counts the prompt's terms that the skill has in some form.
	hits int
	// paired says that two words are neighbours in both.
	paired bool
}

func (x *Index) overlaps(terms []string, pairs [][2]string) []overlap {
	l := english()
	overlaps := make([]overlap, len(x.skills))
	// best holds what the term at hand gives each skill in touched.
	best, touched := make([]float64, len(x.skills)), []int{}
	for _, term := range terms {
		credit := func(found string, share float64) {
			lesser, rarity := min(l.weight(term), l.weight(found)), x.rarity(found)
			plain := share * (l.weight(term) + lesser) / 2 * rarity
			for _, h := range x.holders[found] {
				o, score := &overlaps[h.skill], plain
				if h.inName {
					score *= nameBoost
				}
				if share >= kinShare && lesser == 1 {
					o.jargon = max(o.jargon, rarity)
				}
				if best[h.skill] == 0 {
					touched = append(touched, h.skill)
				}
				o.echoes, best[h.skill] = o.echoes+score, max(best[h.skill], score)
			}
		}
		credit(term, 1)
		for _, other := range l.related[term] {
			credit(other, relatedShare)
		}
		for _, other := range x.families[term[:min(len(term), familyLetters)]] {
			if areKin(term, other) {
				credit(other, kinShare)
			}
		}
		for _, i := range touched {
			o := &overlaps[i]
			o.skill, o.score, o.hits, best[i] = i, o.score+best[i], o.hits+1, 0
		}
		touched = touched[:0]
	}
	for _, pair := range pairs {
		for _, i := range x.pairs[pair] {
			overlaps[i].score += pairBonus * max(l.weight(pair[0]), l.weight(pair[1]))
			overlaps[i].paired = true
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
