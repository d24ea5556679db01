package correction

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"effort/internal/classify"
	"effort/internal/router/policy"
	"effort/internal/support/redact"
)

// guessable is the most bytes in a prompt that someone could rebuild from its excerpt, to try passwords against its hash.
const guessable = 2000

// Hash returns a function that names a request, whatever its letter case, spacing and closing punctuation.
// A bare reply such as "yes" is the same request only after the same answer, and with none its name is empty.
// Redaction waits until the function is called. Labels keep these names, so they must never change.
func Hash(prompt, previousAnswer string) func() string {
	_, prompt = policy.CutLevelCommand(prompt)
	var name string
	switch folded := fold(prompt); {
	case folded == "":
	case classify.IsBareReply(prompt):
		if answer := fold(previousAnswer); answer != "" {
			name = digest(folded + "\n" + answer)
		}
	case len(folded) > guessable:
		name = digest(folded)
	default:
		prompt = strings.Clone(prompt)
		return sync.OnceValue(func() string { return digest(fold(redact.Text(prompt))) })
	}
	return func() string { return name }
}

func fold(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Cf) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, norm.NFKC.String(text))
	return strings.TrimRightFunc(text, func(r rune) bool { return unicode.Is(unicode.Terminal_Punctuation, r) })
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}
