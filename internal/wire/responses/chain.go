package responses

import (
	"bytes"
	"cmp"
	"slices"

	"effort/internal/wire"
)

// recentBytes bounds each end of a text that is remembered for the next request.
const recentBytes = 4 << 10

// recent is what a step takes from earlier items, for a request that does not show them.
type recent struct {
	prompt, answer string
	dir, turn      string
	planMode       bool
	// reply holds the last reply's calls and messages.
	reply []item
}

// Previous implements wire.Chained.
func (r *request) Previous() string { return r.fields["previous_response_id"].Text() }

// Kept implements wire.Chained.
func (r *request) Kept() bool { return string(r.fields["store"].Raw) != "false" }

// Resume implements wire.Chained.
func (r *request) Resume(past wire.Past, queued []wire.Value) {
	r.past = past
	r.recent, _ = past.Recent.(recent)
	var steered []item
	for _, input := range queued {
		items, _ := scanInput(wire.NewScanner(input.Raw))
		steered = append(steered, items...)
	}
	r.items, r.own = slices.Insert(r.items, 0, steered...), len(steered)
	r.chain()
}

// After implements wire.Chained.
func (r *request) After(sent wire.Draft, reply *wire.Reply) wire.Past {
	past := wire.Past{
		Hash: r.whole, Replies: r.past.Replies + len(r.history.Spans),
		SystemItems: r.past.SystemItems || r.systemEnd > 0, Opened: r.past.Opened || r.opening < len(r.items),
		InHistory: sent.InHistory, Level: sent.Level, EndsInLevel: r.past.EndsInLevel,
	}
	if r.past.Bytes > 0 || r.Previous() == "" {
		past.Bytes = r.past.Bytes + len(r.root.Raw)
	}
	var statedAt int
	past.ClientLevel, statedAt = r.clientLevel()
	past.ClientStated = statedAt != unstated
	if len(r.items) > 0 {
		past.EndsInLevel = r.items[len(r.items)-1].kind == update
	}
	if !r.warmsUp() {
		past.Opened, past.EndsInLevel = true, false
		if !r.history.EndsInReply() {
			past.Replies++
		}
	}
	for _, echo := range reply.Echoes {
		past.Hash = past.Hash.Then(echo)
	}
	past.Recent = r.recentAfter(reply)
	return past
}

func (r *request) recentAfter(reply *wire.Reply) recent {
	next := recent{turn: r.recent.turn}
	next.dir, next.planMode = r.announced()
	prompt, said := r.exchangeBefore(len(r.items))
	if len(r.items) > 0 {
		next.turn = cmp.Or(r.items[len(r.items)-1].turn(), next.turn)
	}
	for _, raw := range reply.Items {
		it := newItem(scanItem(wire.NewScanner(raw)))
		if next.reply = append(next.reply, it); it.kind == answer {
			said = joinTexts(it.content())
		}
	}
	next.prompt, next.answer = ends(prompt), ends(said)
	return next
}

func ends(text string) string {
	if len(text) <= 2*recentBytes {
		return text
	}
	return string(bytes.ToValidUTF8([]byte(text[:recentBytes]+"\n…\n"+text[len(text)-recentBytes:]), nil))
}

// warmsUp reports whether the request only has the provider read its prompt.
func (r *request) warmsUp() bool { return string(r.fields["generate"].Raw) == "false" || r.Prewarms() }
