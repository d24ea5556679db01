package lexical

import (
	"math"
	"slices"
)

// Bar is the fit from which a skill is worth suggesting. It is over a half, since a wrong hint is worse than none.
const Bar = 0.55

// The signs that a fit is judged from. Counts and weights enter as logarithms.
const (
	constant = iota
	// Of what the two share: the fields of overlap.
	echoes
	hits
	jargon
	paired
	// named is the share of the skill's name that the prompt has.
	named
	// breadth is the weight of the description.
	breadth
	// long is the prompt's weight beyond a sentence's, and topical that of its words with related ones. Both bring
	// matches by chance.
	long
	topical
	// everyday is the weight of the prompt's words that any programming turn has.
	everyday
	// Whether the prompt matches opensLookup, opensEdit, opensReply, speaksOfWork and namesCode.
	lookup
	edit
	reply
	underWay
	code
	// refused is the weight of the prompt's words that the skill says it is not for.
	refused
	// explained is the share of the prompt's weight that, in the shortlist, only this skill's body opens with.
	explained
	signCount
)

type signs [signCount]float64

// weights are a logistic regression, which TestTheWeightsAreThoseOfTheRegression repeats. The samples have few
// disclaimers and no bodies, so the last two are set by judgement.
var weights = signs{
	constant: -3.77, echoes: 3.7, hits: 3.72, jargon: 1.22, paired: 1.6, named: 0.31, breadth: -0.86,
	long: -3.56, topical: -1.35, everyday: -1.66, lookup: -1.29, edit: -1.53, reply: -1.2, underWay: -1.28, code: -1.07,
	refused: -2, explained: 3,
}

func (s signs) fit() float64 { return s.under(weights) }

func (s signs) under(weights signs) float64 {
	z := 0.0
	for i, sign := range s {
		z += sign * weights[i]
	}
	return 1 / (1 + math.Exp(-z))
}

// promptSigns returns the signs that are the same for every skill.
func promptSigns(prompt string, terms []string) signs {
	const sentence, reach = 2, 500
	// The patterns are slow, and past this the prompt's length outweighs them.
	prompt = prompt[:min(len(prompt), reach)]
	return signs{
		constant: 1,
		long:     max(0, math.Log1p(weightOf(terms, nil))-sentence),
		topical:  math.Log1p(weightOf(terms, func(term string) bool { return len(english().related[term]) > 0 })),
		everyday: math.Log1p(weightOf(terms, func(term string) bool { return english().weight(term) == everydayWeight })),
		underWay: oneIf(speaksOfWork.MatchString(prompt)),
		lookup:   oneIf(opensLookup.MatchString(prompt)),
		edit:     oneIf(opensEdit.MatchString(prompt)),
		reply:    oneIf(opensReply.MatchString(prompt)),
		code:     oneIf(namesCode.MatchString(prompt)),
	}
}

// signsOf adds to the prompt's signs those of one skill of the shortlist.
func (x *Index) signsOf(s signs, o overlap, shortlist []overlap, terms []string) signs {
	skill, inPrompt := x.skills[o.skill], among(terms)
	meant := func(term string) bool {
		return inPrompt(term) || slices.ContainsFunc(english().related[term], inPrompt)
	}
	s[echoes], s[hits], s[jargon], s[paired] = math.Log1p(o.echoes), math.Log1p(float64(o.hits)), o.jargon, oneIf(o.paired)
	s[breadth], s[refused] = math.Log1p(skill.weight), weightOf(distinct(skill.disclaimed), inPrompt)
	s[explained] = weightOf(terms, func(term string) bool {
		opensWith := func(other overlap) bool { return among(x.skills[other.skill].opening())(term) }
		isRival := func(other overlap) bool { return other.skill != o.skill && opensWith(other) }
		return opensWith(o) && !slices.ContainsFunc(shortlist, isRival)
	}) / weightOf(terms, nil)
	if len(skill.name) > 0 {
		s[named] = (weightOf(skill.name, inPrompt) + weightOf(skill.name, meant)) / 2 / weightOf(skill.name, nil)
	}
	return s
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
