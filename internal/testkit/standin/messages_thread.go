package standin

import (
	"net/http"
	"slices"
)

const threadBeta = "message-threads-2026-08-12"

// A thread is what the provider keeps behind a reply to a request that had a thread field.
type thread struct {
	call      messagesCall // its messages end with the reply
	continued bool
}

// joinThread puts the kept history in front of a continuation's messages, and fills in what it leaves to the thread.
// Every other rule then sees the whole conversation.
func (s *Server) joinThread(c *messagesCall) *refusal {
	switch {
	case c.Thread == nil:
		return nil
	case !c.hasBeta(threadBeta):
		return invalid("thread: Extra inputs are not permitted")
	case c.Thread.Type == "create" && c.Thread.Previous == "":
		return nil
	case c.Thread.Type != "continue" || c.Thread.Previous == "":
		return invalid("thread: give the type create, or continue with a previous_message_id")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := s.threads[c.Thread.Previous]
	switch {
	case kept == nil:
		return &refusal{status: http.StatusNotFound, message: "thread_not_found: no thread ends in previous_message_id"}
	case kept.continued:
		return invalid("thread_already_continued: previous_message_id is not the thread's last message")
	}
	if len((&messagesCall{System: c.System}).preamble()) == 0 {
		c.System = kept.call.System
	}
	if c.Tools == nil {
		c.Tools = kept.call.Tools
	}
	if c.Model != kept.call.Model || c.histories()[0] != kept.call.histories()[0] {
		return invalid("thread_fingerprint_mismatch: the model, system prompt and tools must be those of the thread")
	}
	c.Messages, c.summary = slices.Concat(kept.call.Messages, c.Messages), kept.call.summary
	return nil
}

// keepThread stores a conversation under its reply's id. Breakpoints belong to a request, and are not kept.
func (s *Server) keepThread(c *messagesCall, r *Request) {
	if c.Thread == nil || r.Reply.Broken {
		return
	}
	kept := &thread{call: *c}
	kept.call.Messages = append(slices.Clone(c.Messages), message{Role: "assistant", Content: c.reply(r)["content"].([]object)})
	for i, m := range kept.call.Messages {
		kept.call.Messages[i].Content = nil
		for _, block := range m.Content {
			kept.call.Messages[i].Content = append(kept.call.Messages[i].Content, content(block))
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if previous := s.threads[c.Thread.Previous]; previous != nil {
		previous.continued = true
	}
	s.threads["msg_"+r.ID] = kept
}
