package transcript

import (
	"cmp"
	"strconv"

	"effort/internal/router/step"
	"effort/internal/wire/anthropic"
)

// yieldNested yields, as side requests, the calls that the open reply was billed for outside its totals.
func (t *thread) yieldNested(message object) {
	reply := t.open
	for i, call := range anthropic.NestedCalls(message.get("usage").Get("iterations"), reply.Outcome.Usage.Tier) {
		id := keyOf(strconv.FormatUint(uint64(reply.key), 16), strconv.Itoa(i))
		if t.yielded[id] {
			continue
		}
		t.yielded[id] = true
		st := t.base
		st.ID, st.Loop, st.Kind, st.Model = strconv.FormatUint(uint64(id), 16), step.Side, step.Unknown, cmp.Or(call.Model, st.Model)
		t.out.yield(Request{Step: st, Outcome: step.Outcome{Usage: call.Usage}, Time: reply.Time, key: id})
	}
}
