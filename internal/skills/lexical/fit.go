package lexical

import (
	"math"
	"slices"
)

// Bar is the fit from which a skill is worth suggesting.
const Bar = 0.5

// signs are what a fit is judged from.
type signs struct {
	// Evidence is the log of the score, and Support the log of what is shared beyond the strongest word.
	Evidence, Support float64
	// Echoes is the log of how much of the description is on the prompt's subject.
	Echoes float64
	// Length is the log of the prompt's weight. A long prompt shares words by chance.
	Length float64
	// Name is the share of the skill's name that the prompt has.
	Name float64
	// Breadth is the log of the description's weight.
	Breadth float64
	// Disclaimed is the weight of the prompt's words that the skill says it is not for.
	Disclaimed float64
}

// fit's weights come from a logistic regression on testdata/development. The constant is then lowered by 0.25, since
// a wrong hint is worse than none, and Disclaimed is set by judgement.
func (s signs) fit() float64 {
	z := -0.65 + 5.4*s.Evidence + 1.5*s.Support + 3.3*s.Echoes + 0.4*s.Name - 2.3*s.Length - 2.4*s.Breadth - 2*s.Disclaimed
	return 1 / (1 + math.Exp(-z))
}

func (x *Index) signsOf(o overlap, terms []string) signs {
	skill, total := x.skills[o.skill], weightOf(terms, nil)
	inPrompt := among(terms)
	meant := func(term string) bool {
		return inPrompt(term) || slices.ContainsFunc(english().related[term], inPrompt)
	}
	s := signs{
		Evidence: math.Log1p(o.score), Support: math.Log1p(o.covered - o.strongest), Echoes: math.Log1p(o.echoes), Length: math.Log1p(total),
		Breadth:    math.Log1p(skill.weight),
		Disclaimed: weightOf(distinct(skill.disclaimed), inPrompt),
	}
	if len(skill.name) > 0 {
		s.Name = (weightOf(skill.name, inPrompt) + weightOf(skill.name, meant)) / 2 / weightOf(skill.name, nil)
	}
	return s
}
