package standin

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"time"
)

const bytesPerToken = 4

// A mark is a place in a prompt, known by all that comes before it.
type mark struct {
	hash   [sha256.Size]byte
	tokens int
}

// then returns the mark after one more piece of content.
func (m mark) then(content any) mark {
	data := marshal(content)
	return mark{sha256.Sum256(append(m.hash[:], data...)), m.tokens + len(data)/bytesPerToken}
}

// under returns the mark for the same content under a setting that splits the cache but has no size.
func (m mark) under(setting ...any) mark {
	return mark{m.then(setting).hash, m.tokens}
}

// A prompt is a request as the cache sees it.
type prompt struct {
	end        mark
	readable   []mark // where an entry may be found
	writes     []breakpoint
	minimum    int  // the shortest prefix that can be cached, in tokens
	freeWrites bool // writes are reported as plain input
}

// automaticPrompt is for the APIs that take no breakpoints: they cache the whole prompt, and read up to any item.
func automaticPrompt[T any](model Model, start mark, history []T, lifetime time.Duration) prompt {
	p := prompt{end: start, minimum: model.MinCacheable, freeWrites: model.FreeWrites}
	for _, item := range history {
		p.end = p.end.then(item)
		p.readable = append(p.readable, p.end)
	}
	p.writes = []breakpoint{{p.end, lifetime}}
	return p
}

type breakpoint struct {
	mark
	lifetime time.Duration
}

type cacheEntry struct {
	used     time.Time
	lifetime time.Duration
}

type prefixCache map[mark]cacheEntry

func (c prefixCache) alive(m mark, now time.Time) bool {
	entry, ok := c[m]
	return ok && now.Sub(entry.used) < entry.lifetime
}

// read returns the longest live prefix and renews it.
func (c prefixCache) read(marks []mark, now time.Time) mark {
	var longest mark
	for _, m := range marks {
		if m.tokens > longest.tokens && c.alive(m, now) {
			longest = m
		}
	}
	if entry, ok := c[longest]; ok {
		c[longest] = cacheEntry{now, entry.lifetime}
	}
	return longest
}

// reasoningTokens are made up. They only rise with the level, so that a report can be seen to follow it.
var reasoningTokens = map[string]int{"minimal": 5, "low": 20, "medium": 60, "high": 180, "xhigh": 400, "max": 800}

const visibleTokens = 30

// bill reads and writes the cache for r, and sets its Parent, Cache and Usage.
func (s *Server) bill(r *Request, p prompt) {
	s.mu.Lock()
	defer s.mu.Unlock()

	r.Parent = s.parent(r)
	warm := r.Parent != nil && r.Parent.Model == r.Model && r.Parent.Kind != Compaction &&
		s.cache.alive(r.Parent.cached, r.Time)

	var read mark
	if !r.Reply.Uncached {
		read = s.cache.read(p.readable, r.Time)
	}
	r.cached = read
	for _, write := range p.writes {
		if write.tokens*s.scale < p.minimum {
			continue
		}
		s.cache[write.mark] = cacheEntry{r.Time, write.lifetime}
		if write.tokens > r.cached.tokens {
			r.cached = write.mark
		}
	}

	switch {
	case !warm:
		r.Cache = Cold
	case read.tokens < r.Parent.cached.tokens:
		r.Cache = Miss
	default:
		r.Cache = Hit
	}

	r.Usage.CacheRead = read.tokens * s.scale
	if !p.freeWrites {
		r.Usage.CacheWrite = (r.cached.tokens - read.tokens) * s.scale
	}
	r.Usage.Input = p.end.tokens*s.scale - r.Usage.CacheRead - r.Usage.CacheWrite
	r.Usage.Reasoning = reasoningTokens[r.Effective]
	r.Usage.Output = r.Usage.Reasoning + visibleTokens
}

// parent finds the newest reply that r carries an id of. Unlike a session header, this tells forks apart and works
// for clients that send no identity.
func (s *Server) parent(r *Request) *Request {
	for _, earlier := range slices.Backward(s.requests) {
		sameAgent := (earlier.Kind == Subagent) == (r.Kind == Subagent)
		if earlier.Cache != "" && sameAgent && bytes.Contains(r.Body, []byte(earlier.ID)) {
			return earlier
		}
	}
	return nil
}
