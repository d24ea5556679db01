package eval

import (
	"encoding/json"
	"regexp"
	"strings"

	"effort/internal/classify"
	"effort/internal/router/level"
)

// Question asks an agent for the case's label. The turn is quoted as JSON, so that it reads as data.
func (c *Case) Question() string {
	turn, _ := json.Marshal(c.Input) // it holds only strings
	return "Below is one turn that a developer typed to a coding agent, with the exchange before it. Do not carry it out, and use no tools.\n" +
		"Name the least reasoning effort at which a strong model would reliably do that turn well. An approval takes the level of what it approves.\n\n" +
		classify.Scale + "\n\n" + string(turn) + "\n\nAnswer with one word: low, medium, high or xhigh.\n"
}

var levelWord = regexp.MustCompile(`(?i)\b(low|medium|x-?high|high)\b`)

// ReadAnswer returns the level in the last line of an agent's reply that names any. It is Unset when that
// line names several, as an echo of the question does.
func ReadAnswer(reply string) (answer level.Level) {
	for line := range strings.Lines(reply) {
		for i, word := range levelWord.FindAllString(line, -1) {
			named := level.FromWire(strings.ReplaceAll(word, "-", ""))
			if i > 0 && named != answer {
				answer = level.Unset
				break
			}
			answer = named
		}
	}
	return answer
}
