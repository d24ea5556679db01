package feature

import (
	"hash/fnv"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The limits, in bytes of normalised text, match how the training turns were cut.
const (
	promptLimit   = 4000
	exchangeLimit = 1000
	// rawFactor bounds the work on huge input, with room for the spacing that normalising removes.
	rawFactor = 16
)

// Word is one token of a text. It knows nothing of letter case, spacing or line ends.
type Word struct {
	Text     string
	Concepts Concepts
	stem     uint64

	opensSentence, opensClause bool
	endsQuestion               bool
}

// Text is a run of words.
type Text []Word

// Concepts returns every concept that the text touches.
func (t Text) Concepts() Concepts {
	var all Concepts
	for i := range t {
		all |= t[i].Concepts
	}
	return all
}

func (t Text) head(n int) Text { return t[:min(n, len(t))] }
func (t Text) tail(n int) Text { return t[max(0, len(t)-n):] }

func (t Text) asks() bool {
	return slices.ContainsFunc(t, func(w Word) bool { return w.endsQuestion })
}

// Foreign reports whether more than one letter in fifty is outside ASCII, as in most text that is not English.
func (t Text) Foreign() bool {
	var letters, outside int
	for _, word := range t {
		for _, r := range word.Text {
			if unicode.IsLetter(r) {
				letters++
				outside += count(r > unicode.MaxASCII)
			}
		}
	}
	return outside*50 > letters
}

// sentences splits the text where a sentence or a list item starts.
func (t Text) sentences() []Text {
	var all []Text
	start := 0
	for i := 1; i <= len(t); i++ {
		if i == len(t) || t[i].opensSentence {
			all = append(all, t[start:i])
			start = i
		}
	}
	return all
}

var commandTags = strings.NewReplacer(
	"<command-message>", " ", "</command-message>", " ", "<command-name>", " ", "</command-name>", " ",
	"<command-args>", " ", "</command-args>", " ")

// Normalise takes letter case, spacing and the client's tags out of a text, and keeps its two ends within the limit.
func Normalise(raw string, limit int) string {
	text := strings.Map(fold, keepEnds(raw, limit*rawFactor))
	if strings.Contains(text, "<command-") {
		text = commandTags.Replace(text)
	}
	return keepEnds(strings.Join(strings.Fields(text), " "), limit)
}

// fold drops invisible characters, and gives letters and signs their plain form.
func fold(r rune) rune {
	switch r {
	case '\ufeff', '\u200b', utf8.RuneError:
		return -1
	case '‘', '’', 'ʼ', '´':
		return '\''
	case '“', '”', '„':
		return '"'
	case '–', '—', '•':
		return '-'
	}
	return unicode.ToLower(r)
}

func keepEnds(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return text[:limit/2] + " " + text[len(text)-limit/2:]
}

// scanner turns space-separated chunks into words.
type scanner struct {
	words            Text
	sentence, clause bool
	// pending holds the shapes seen since the last word, which the next word carries.
	pending Concepts
}

func parse(raw string, limit int) Text {
	s := scanner{sentence: true, clause: true}
	for chunk := range strings.SplitSeq(Normalise(raw, limit), " ") {
		s.chunk(chunk)
	}
	lexicon().mark(s.words)
	return s.words
}

func (s *scanner) chunk(chunk string) {
	if strings.Count(chunk, "```")%2 == 1 {
		s.sentence, s.clause = true, true
		s.pending |= Fence
		return
	}
	if isBullet(chunk) {
		s.sentence, s.clause = true, true
		s.pending |= bullet
		if !isDigit(rune(chunk[0])) {
			return
		}
	}
	core := strings.TrimRightFunc(chunk, isSeparator)
	closing := chunk[len(core):]
	core = strings.TrimLeftFunc(core, isSeparator)
	shape := shapeOf(chunk, core)
	s.pending |= shape
	if strings.HasPrefix(chunk, `"`) || strings.HasPrefix(chunk, "'") {
		s.pending |= quoted
	}
	if shape == Address {
		s.add(addressKind(core))
	} else {
		for part := range strings.FieldsFuncSeq(strings.ReplaceAll(core, "'", ""), isSeparator) {
			s.add(part)
		}
	}
	s.sentence = s.sentence || strings.ContainsAny(closing, ".?!")
	s.clause = s.clause || strings.ContainsAny(closing, ".?!,;:") || joinsClauses(core)
	if len(s.words) > 0 && strings.Contains(closing, "?") {
		s.words[len(s.words)-1].endsQuestion = true
	}
}

func (s *scanner) add(text string) {
	word := Word{Text: text, Concepts: s.pending, opensSentence: s.sentence, opensClause: s.clause}
	if strings.TrimFunc(text, isDigit) == "" {
		word.Text = "0"
		word.Concepts |= number
	}
	word.stem = hashOf(stem(word.Text))
	s.words = append(s.words, word)
	s.sentence, s.clause, s.pending = false, false, 0
}

func shapeOf(chunk, core string) Concepts {
	switch {
	case strings.Contains(core, "://"):
		return Address
	case strings.Count(core, "/") > 1, strings.Contains(core, ".") && !isDigit(rune(core[0])) && len(core) > 3:
		return Path
	case strings.ContainsAny(chunk, "`_={}<>$\\"), strings.ContainsAny(core, "(:["),
		strings.Contains(chunk, "()"), strings.HasPrefix(chunk, "--"):
		return Code
	}
	return 0
}

// addressKind keeps the one part of a link that says what work it stands for.
func addressKind(address string) string {
	for _, kind := range [...]string{"issues", "discussions", "actions", "pull"} {
		if strings.Contains(address, "/"+kind+"/") {
			return "link" + kind
		}
	}
	return "link"
}

func isBullet(chunk string) bool {
	switch chunk {
	case "-", "*", "#", "##", "###":
		return true
	}
	rest := strings.TrimLeftFunc(chunk, isDigit)
	return len(chunk) == 2 && (rest == "." || rest == ")")
}

func joinsClauses(word string) bool { return word == "and" || word == "then" || word == "but" }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) && !isDigit(r) }

// stem strips the commonest English endings, so that "commits" and "committed" share a feature.
func stem(word string) string {
	for _, ending := range []string{"ing", "ies", "es", "s", "ied", "ed", "e", "y"} {
		if len(word) < len(ending)+3 || !strings.HasSuffix(word, ending) {
			continue
		}
		// Short words keep an ending that tells them from others: "note" and "not", "thing" and "the".
		if len(word) > 4 || ending == "s" {
			word = word[:len(word)-len(ending)]
			break
		}
	}
	if n := len(word); n > 3 && word[n-1] == word[n-2] {
		return word[:n-1]
	}
	return word
}

// hashOf is FNV-1a. The weights depend on it, so it must be the same on every machine.
func hashOf(text string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(text))
	return h.Sum64()
}

// join combines two hashes in order, and mixes the result well.
func join(a, b uint64) uint64 {
	h := (a*0x9e3779b97f4a7c15 + b) * 0xbf58476d1ce4e5b9
	return h ^ h>>31
}
