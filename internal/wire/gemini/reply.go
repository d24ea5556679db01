package gemini

import (
	"net/http"
	"slices"
	"strings"

	"effort/internal/router/step"
	"effort/internal/wire"
)

const (
	// maxMarks bounds each kind of a reply's marks. Any one of them finds the reply again.
	maxMarks = 32
	// markedText is how much of a reply's text goes into its mark.
	markedText = 512
	// fillerSignature is what clients put on a call that has lost its own.
	fillerSignature = "skip_thought_signature_validator"
)

// marker works out a reply's marks, in the same way as it streams and as a client echoes it.
type marker struct {
	signatures []wire.Hash
	// calls has the hash of each call's name and arguments, and then of its id. An id may be the client's own.
	calls []wire.Hash
	text  string
}

func (m *marker) add(p part) {
	if signature := p.signature.Head(len(fillerSignature)); signature != "" && signature != fillerSignature && len(m.signatures) < maxMarks {
		m.signatures = append(m.signatures, wire.Mark(p.signature))
	}
	switch {
	case p.kind == text && len(m.text) < markedText:
		m.text = strings.TrimLeft(m.text+p.value.Head(markedText), " \t\r\n")
	case p.kind == call && len(m.calls) < maxMarks:
		m.calls = append(m.calls, callMark(p.value))
		if id := p.value.Get("id"); id.IsString() {
			m.calls = append(m.calls, wire.Mark(id))
		}
	}
}

// callMark covers the arguments that are strings. Clients write other values in their own ways.
func callMark(call wire.Value) wire.Hash {
	hash := wire.Mark(call.Get("name"))
	s := wire.NewScanner(call.Get("args").Raw)
	s.Object(func(key []byte) {
		if value := s.Value(); value.IsString() {
			hash = hash.With(key, []byte(value.Head(markedText)))
		}
	})
	return hash
}

func (m *marker) textMarks() []wire.Hash {
	if m.text == "" {
		return nil
	}
	return []wire.Hash{wire.Sum([]byte(strings.TrimSpace(m.text[:min(len(m.text), markedText)])))}
}

func (m *marker) signedText() []wire.Hash {
	if len(m.signatures) == 0 || m.text == "" {
		return nil
	}
	return []wire.Hash{m.signatures[0].Then(m.textMarks()[0])}
}

// strongest falls back on content only without a signature, which a client may drop when it resumes.
func (m *marker) strongest() []wire.Hash {
	switch {
	case len(m.signatures) > 0:
		return slices.Concat(m.signatures, m.signedText())
	case len(m.calls) > 0:
		return m.calls
	default:
		return m.textMarks()
	}
}

// Watch implements wire.Dialect.
func (Dialect) Watch(_ http.Header, reply *wire.Reply) func(wire.Value) {
	var m marker
	return func(event wire.Value) {
		if inner := event.Get("response"); inner.IsObject() {
			event = inner
		}
		var candidate wire.Value
		for _, candidate = range event.Get("candidates").Elements() {
			break
		}
		s := wire.NewScanner(candidate.Get("content", "parts").Raw)
		s.Array(func() { m.add(scanPart(s)) })
		reply.Note(slices.Concat(m.signatures, m.calls)...)

		usage := event.Get("usageMetadata")
		if usage.Get("promptTokenCount").Present() {
			reply.Usage = usageOf(usage)
		}
		if candidate.Get("finishReason").Text() == "" || reply.Done {
			return
		}
		reply.Note(slices.Concat(m.textMarks(), m.signedText())...)
		if token := candidate.Get("continuationToken"); token.IsString() {
			reply.Note(wire.Mark(token))
		}
		// Without the totals here, they come in an event of their own.
		reply.Done = usage.Get("candidatesTokenCount").Present()
	}
}

// usageOf undoes the API's way of counting: cached tokens are part of the prompt, and thoughts are not part of
// the candidates.
func usageOf(usage wire.Value) step.Usage {
	count := func(name string) int { return max(0, usage.Get(name).Int()) }
	cached, thoughts := count("cachedContentTokenCount"), count("thoughtsTokenCount")
	return step.Usage{
		Input:     max(0, count("promptTokenCount")-cached) + count("toolUsePromptTokenCount"),
		CacheRead: cached,
		Output:    count("candidatesTokenCount") + thoughts,
		Reasoning: thoughts,
	}.OnTier(usage.Get("serviceTier").Text(), usage.Get("trafficType").Text())
}
