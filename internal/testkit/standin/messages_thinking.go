package standin

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// A signature is four fields joined by dots: the reply's id, a digest of the history before the reply, the id of
// the thinking block before it, and a seal over those and the thinking text. It needs no state, so a
// conversation can outlive a stand-in.
type signature struct{ id, history, previous string }

func (s signature) seal(thinking string) string {
	fields := s.id + "." + s.history + "." + s.previous
	sum := sha256.Sum256([]byte(fields + thinking))
	return fmt.Sprintf("%s.%x", fields, sum[:8])
}

func readSignature(block object) (signature, bool) {
	sealed := text(block, "signature")
	fields := strings.Split(sealed, ".")
	if len(fields) != 4 {
		return signature{}, false
	}
	s := signature{fields[0], fields[1], fields[2]}
	return s, s.seal(text(block, "thinking")) == sealed
}

// histories returns a digest of what precedes each message, and last of the whole request. Thinking is left out
// because a client may drop it; signature.previous guards its order.
func (c *messagesCall) histories() []string {
	var m mark
	for _, block := range c.preamble() {
		m = m.then(content(block))
	}
	digests := []string{fmt.Sprintf("%x", m.hash[:12])}
	for _, message := range c.Messages {
		m = m.under(message.Role, message.OutputConfig)
		for _, block := range message.Content {
			if block["type"] != "thinking" {
				m = m.then(content(block))
			}
		}
		digests = append(digests, fmt.Sprintf("%x", m.hash[:12]))
	}
	return digests
}

// sign returns the signature for the thinking of the reply with the given id.
func (c *messagesCall) sign(id, thinking string) string {
	s := signature{id: id, history: c.histories()[len(c.Messages)]}
	for _, m := range c.Messages {
		for _, sealed := range m.Content.values("thinking", "signature") {
			s.previous, _, _ = strings.Cut(sealed, ".")
		}
	}
	return s.seal(thinking)
}

// newestSummary returns the id of the last compaction whose summary r holds, or "". Claude Code keeps its latest
// reply, thinking included, behind a summary. The stand-in assumes that the real API lets that pass.
func (s *Server) newestSummary(r *Request) string {
	for _, compaction := range slices.Backward(s.Requests().Of(Compaction)) {
		if bytes.Contains(r.Body, []byte(compaction.ID)) {
			return compaction.ID
		}
	}
	return ""
}

// checkSignatures refuses forged thinking, and thinking whose history has changed. Under drop_block it removes
// the first stale block and all later thinking instead.
func (c *messagesCall) checkSignatures() *refusal {
	const badSignature = "%s: Invalid `signature` in `thinking` block."
	histories, previous := c.histories(), ""
	for i, m := range c.Messages {
		var kept blocks
		for j, block := range m.Content {
			if block["type"] != "thinking" {
				kept = append(kept, block)
				continue
			}
			path := fmt.Sprintf("messages.%d.content.%d", i, j)
			s, genuine := readSignature(block)
			if !genuine {
				return invalid(badSignature, path)
			}
			gap := previous != "" && s.previous != "" && s.previous != previous
			stale := c.model.PrefixCheck && s.id > c.summary && (s.history != histories[i] || gap)
			switch {
			case !stale && len(c.dropped) == 0:
				kept, previous = append(kept, block), s.id
			case c.Thinking.BlockBinding["prefix_mismatch_behavior"] == "drop_block":
				c.dropped = append(c.dropped, object{"type": "thinking_dropped", "path": path, "reason": "prefix_binding_mismatch"})
			default:
				return invalid(badSignature+" The block is bound to a different conversation.", path)
			}
		}
		c.Messages[i].Content = kept
	}
	return nil
}
