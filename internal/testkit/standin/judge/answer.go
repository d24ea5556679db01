package judge

import (
	"math"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"
)

func (p Profile) answer(body string, scripted map[string]any) object {
	answers := object{}
	for id, question := range gjson.Get(body, "questions").Map() {
		wanted, given := scripted[id]
		if given && wanted == nil {
			continue
		}
		switch question.Get("type").Str {
		case "choice":
			answers[id] = p.choice(question.Get("criteria.@keys").Array(), wanted)
		case "score":
			answers[id] = evenScore(question.Get("criteria").Array())
		default:
			if !given {
				wanted = 0.5
			}
			answers[id] = object{"type": "noul", "noul": wanted}
		}
	}
	usage := object{"input_tokens": int(float64(len(body)) / bytesPerToken), "output_tokens": 0}
	return object{"model": Model, "usage": usage, "answers": answers}
}

func (p Profile) choice(options []gjson.Result, wanted any) object {
	byName, inOrder := map[string]float64{}, make([]float64, len(options))
	for i, option := range options {
		switch wanted := wanted.(type) {
		case map[string]float64:
			inOrder[i] = wanted[option.Str]
		case string:
			if wanted == option.Str {
				inOrder[i] = 1
			}
		default:
			inOrder[i] = 1 / float64(len(options))
		}
		byName[option.Str] = inOrder[i]
	}
	likeliest := options[slices.Index(inOrder, slices.Max(inOrder))].Str
	return object{"type": "choice", "choice": likeliest, "confidence": p.confidence(inOrder), "probabilities": byName}
}

func evenScore(levels []gjson.Result) object {
	legend, probabilities := object{}, object{}
	for i, level := range levels {
		legend[strconv.Itoa(i)], probabilities[strconv.Itoa(i)] = level.Value(), 1/float64(len(levels))
	}
	return object{"type": "score", "score": float64(len(levels)-1) / 2, "confidence": 0, "legend": legend, "probabilities": probabilities}
}

func aboveChance(probabilities []float64) float64 {
	if len(probabilities) == 1 {
		return 1
	}
	chance := 1 / float64(len(probabilities))
	return (slices.Max(probabilities) - chance) / (1 - chance)
}

func negativeEntropy(probabilities []float64) float64 {
	entropy := 0.0
	for _, p := range probabilities {
		if p > 0 {
			entropy -= p * math.Log(p)
		}
	}
	return 1 - entropy/math.Log(float64(len(probabilities)))
}
