package lexical

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

//go:embed lexicon.txt
var lexiconText string

const everydayWeight = 0.45

// tiers gives the weight of the words in each section of the lexicon. Any other word weighs 1.
var tiers = map[string]float64{"[filler]": 0, "[common]": 0.2, "[everyday]": everydayWeight, "[ordinary]": 0.6}

// lexicon is keyed by term: a stem, or two joined by an underscore.
type lexicon struct {
	weights map[string]float64
	same    map[string]string
	related map[string][]string
	phrases map[string]bool
}

var english = sync.OnceValue(func() *lexicon {
	l := &lexicon{map[string]float64{}, map[string]string{}, map[string][]string{}, map[string]bool{}}
	sections, section := map[string][][]string{}, ""
	for line := range strings.Lines(lexiconText) {
		switch words := strings.Fields(line); {
		case len(words) == 0 || words[0] == "#":
		case strings.HasPrefix(words[0], "["):
			section = words[0]
		default:
			sections[section] = append(sections[section], words)
		}
	}
	for _, words := range sections["[same]"] {
		for _, word := range words[1:] {
			l.same[l.learn(word)] = l.learn(words[0])
		}
	}
	for _, words := range sections["[related]"] {
		for _, word := range words {
			for _, other := range words {
				if term, other := l.learn(word), l.learn(other); term != other && !slices.Contains(l.related[term], other) {
					l.related[term] = append(l.related[term], other)
				}
			}
		}
	}
	for section, weight := range tiers {
		for _, words := range sections[section] {
			for _, word := range words {
				// Two words can share a stem, and the commoner one decides.
				l.weights[l.learn(word)] = min(weight, l.weight(l.learn(word)))
			}
		}
	}
	return l
})

// learn returns the term for an entry of the lexicon, and notes it if it is a phrase.
func (l *lexicon) learn(entry string) string {
	first, second, isPhrase := strings.Cut(entry, "_")
	if !isPhrase {
		return l.usual(stem(entry))
	}
	phrase := stem(first) + "_" + stem(second)
	l.phrases[phrase] = true
	return l.usual(phrase)
}

func (l *lexicon) usual(term string) string { return cmp.Or(l.same[term], term) }

func (l *lexicon) weight(term string) float64 {
	if weight, found := l.weights[term]; found {
		return weight
	}
	return 1
}

// terms returns the terms of a text that carry weight, in order.
func (l *lexicon) terms(text string) (terms []string) {
	words := strings.FieldsFunc(strings.ToLower(norm.NFC.String(text)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i, word := range words {
		words[i] = stem(word)
	}
	for i := 0; i < len(words); i++ {
		term := words[i]
		if i+1 < len(words) && l.phrases[term+"_"+words[i+1]] {
			i++
			term += "_" + words[i]
		}
		if term = l.usual(term); l.weight(term) > 0 && len(term) > 1 && strings.ContainsFunc(term, unicode.IsLetter) {
			terms = append(terms, term)
		}
	}
	return terms
}

// suffixes are tried in order, and only the first that fits a group is taken.
var suffixes = [][]struct{ suffix, replacement string }{
	{{"sses", "ss"}, {"ies", "y"}, {"ss", "ss"}, {"us", "us"}, {"sis", "sis"}, {"s", ""}},
	{{"ization", "iz"}, {"isation", "iz"}, {"ation", "at"}, {"ction", "ct"}, {"ied", "y"}, {"eed", "eed"}, {"ing", ""}, {"ed", ""}, {"ly", ""}},
	{{"ument", "ument"}, {"ement", "ement"}, {"mment", "mment"}, {"ment", ""}, {"e", ""}, {"er", ""}, {"or", ""}},
}

// stem gives the forms of a word one spelling, which need not be a word.
func stem(word string) string {
	const shortest = 3
	for _, group := range suffixes {
		for _, rule := range group {
			// "Offer" is not "off", nor "letter" "let".
			if (rule.suffix == "er" || rule.suffix == "or") && len(word) < len("crawler") {
				continue
			}
			if root, found := strings.CutSuffix(word, rule.suffix); found && len(root)+len(rule.replacement) >= shortest {
				word = root + rule.replacement
				break
			}
		}
	}
	// "Cookies" has become "cooky", and "cookie" "cooki".
	if root, found := strings.CutSuffix(word, "i"); found && len(root) >= shortest {
		return root + "y"
	}
	if n := len(word); n > shortest && word[n-1] == word[n-2] && word[n-1] <= 'z' && word[n-1] != 's' {
		return word[:n-1]
	}
	return word
}

// familyLetters is how many first letters two terms must share to be kin.
const familyLetters = 5

// areKin reports whether one term, less its last letter, starts the other: "exploit" and "exploitabl".
// Both have at least familyLetters.
func areKin(a, b string) bool {
	starts := func(a, b string) bool { return strings.HasPrefix(b, a[:max(familyLetters, len(a)-1)]) }
	return a != b && (starts(a, b) || starts(b, a))
}
