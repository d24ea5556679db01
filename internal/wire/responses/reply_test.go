package responses

import (
	"testing"

	"effort/internal/wire"
)

func TestALaterRateLimitLeavesAnEarlierListAlone(t *testing.T) {
	var reply wire.Reply
	noteLimit(&reply, "primary", 10, 300, 0)
	recorded := reply.RateLimits
	noteLimit(&reply, "primary", 20, 300, 0)
	if recorded[0].UsedPercent != 10 || len(reply.RateLimits) != 1 || reply.RateLimits[0].UsedPercent != 20 {
		t.Errorf("recorded %v, and now %v", recorded, reply.RateLimits)
	}
}
