package standin

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

// A Reply is what the model does at one step. The zero Reply ends the turn with a short text.
type Reply struct {
	Text  string
	Calls []Call

	Status   int             // answer with this error status, and Text as its message
	Broken   bool            // cut the connection part of the way through
	Delay    time.Duration   // wait before the first byte
	Hold     <-chan struct{} // wait after a stream's first event until this is closed
	Header   http.Header     // extra response headers
	Uncached bool            // read nothing from the cache, as when a provider has evicted it
}

// Say ends the turn with text.
func Say(text string) Reply { return Reply{Text: text} }

// Shell runs commands, one tool call each, with the client's own shell tool.
func Shell(commands ...string) Reply {
	var reply Reply
	for _, command := range commands {
		reply.Calls = append(reply.Calls, Call{Shell: command})
	}
	return reply
}

// Delegate hands a task to a subagent and waits for it. Script the subagent with On(task, ...).
func Delegate(task string) Reply { return Reply{Calls: []Call{{Task: task}}} }

// Tool calls a tool by name.
func Tool(name string, input map[string]any) Reply {
	return Reply{Calls: []Call{{Name: name, Input: input}}}
}

// Error answers with an error status in the dialect's own shape.
func Error(status int, message string) Reply { return Reply{Status: status, Text: message} }

// Break cuts the connection in the middle of the reply.
func Break() Reply { return Reply{Broken: true} }

// After returns the reply with a delay.
func (r Reply) After(d time.Duration) Reply {
	r.Delay = d
	return r
}

func (r Reply) isFault() bool { return r.Status != 0 || r.Broken }

type script struct {
	prompt  string
	replies []Reply
}

// On scripts the turns whose prompt contains the given text. The longest match wins, then the latest.
//
// The position comes from the request's history, so one script serves any number of conversations, and a retry
// gets the same step. An Error or a Break is played once; its retry gets the next reply. Past the last reply
// the turn ends.
func (s *Server) On(prompt string, replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scripts = append(s.scripts, &script{prompt, slices.Clone(replies)})
}

// Queue gives replies to the next main or subagent requests, one each, ahead of any script.
func (s *Server) Queue(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queue = append(s.queue, replies...)
}

// Handle shows every valid model call to f first. If f returns false, the queue and the scripts decide.
// The request has no Status, Usage or Cache yet, and f may be called concurrently.
func (s *Server) Handle(f func(*Request) (Reply, bool)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handler = f
}

func (s *Server) pick(r *Request) Reply {
	s.mu.Lock()
	handler := s.handler
	s.mu.Unlock()
	if handler != nil {
		if reply, ok := handler(r); ok {
			return reply
		}
	}
	if r.Kind != Main && r.Kind != Subagent {
		return Reply{}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.queue) > 0 {
		reply := s.queue[0]
		s.queue = s.queue[1:]
		return reply
	}
	for _, in := range slices.Backward(r.inputs) {
		if found := s.match(in.text); found != nil {
			return found.play(in.replies)
		}
	}
	return Reply{}
}

func (s *Server) match(text string) *script {
	var best *script
	for _, candidate := range s.scripts {
		if strings.Contains(text, candidate.prompt) && (best == nil || len(candidate.prompt) >= len(best.prompt)) {
			best = candidate
		}
	}
	return best
}

func (s *script) play(step int) Reply {
	for i, reply := range s.replies {
		switch {
		case step == 0 && reply.isFault():
			s.replies = slices.Delete(s.replies, i, i+1)
			return reply
		case step == 0:
			return reply
		case !reply.isFault():
			step--
		}
	}
	return Reply{}
}

// replyText is the text of the reply to r: the scripted one, or one that suits the request. When the reply has
// nothing else that a client would send back, the text carries the id by which Parent is found.
func (r *Request) replyText(signed bool) string {
	switch {
	case r.Reply.Text != "" || len(r.Reply.Calls) > 0:
		return r.Reply.Text
	case r.Kind == Compaction:
		return "<analysis>Nothing is left to do.</analysis><summary>Summary " + r.ID + ".</summary>"
	case r.schema != nil:
		fields := object{}
		properties, _ := r.schema["properties"].(object)
		for name := range properties {
			fields[name] = "Stand-in"
		}
		return string(marshal(fields))
	case signed:
		return "Done."
	default:
		return "Done. " + r.ID
	}
}
