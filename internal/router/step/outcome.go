package step

import (
	"time"

	"effort/internal/router/level"
)

// Outcome is what became of a request.
type Outcome struct {
	// Sent is the level seen on the outgoing request. Unset means that it went out as decided.
	Sent level.Level `json:"sent,omitzero"`
	// Withdrawn says why the decided change was not made, when the door had to give it up.
	Withdrawn string `json:"withdrawn,omitempty"`
	// Status is the provider's HTTP status, or zero when it is not known.
	Status int `json:"status,omitempty"`
	// Usage is zero when the reply reported none.
	Usage Usage `json:"usage,omitzero"`
	// CacheSeconds is the cache lifetime that the request asked for, or zero when it is not known.
	CacheSeconds int `json:"cache_seconds,omitempty"`
	// InBand says whether the client was seen to send its effort inside the history.
	InBand *bool `json:"in_band,omitempty"`
	// Bytes is the size of the request's body, for doors that learn it only as the request leaves.
	Bytes       int         `json:"bytes,omitempty"`
	RateLimits  []RateLimit `json:"rate_limits,omitempty"`
	FirstByteMS float64     `json:"first_byte_ms,omitempty"`
}

// Rejected reports whether the provider refused the request, which leaves its cache as it was.
func (o Outcome) Rejected() bool { return o.Status >= 400 }

// Usage counts a request's tokens. Input, CacheWrite and CacheRead do not overlap.
type Usage struct {
	Input      int `json:"input"`
	CacheWrite int `json:"cache_write"`
	// CacheWriteLong is the part of CacheWrite that was written for the longer lifetime.
	CacheWriteLong int `json:"cache_write_long,omitempty"`
	CacheRead      int `json:"cache_read"`
	Output         int `json:"output"`
	// Reasoning is the part of Output spent on thinking, where the provider reports it.
	Reasoning int `json:"reasoning"`
	// Tier is the provider's name for the service that billed the request, such as "fast", "priority" or "flex".
	// It is empty for the standard one, and in a sum.
	Tier string `json:"tier,omitempty"`
}

// Prompt returns the size of the whole prompt.
func (u Usage) Prompt() int { return u.Input + u.CacheWrite + u.CacheRead }

// Add returns the sum of two usages.
func (u Usage) Add(other Usage) Usage {
	return Usage{
		Input:          u.Input + other.Input,
		CacheWrite:     u.CacheWrite + other.CacheWrite,
		CacheWriteLong: u.CacheWriteLong + other.CacheWriteLong,
		CacheRead:      u.CacheRead + other.CacheRead,
		Output:         u.Output + other.Output,
		Reasoning:      u.Reasoning + other.Reasoning,
	}
}

// RateLimit is the use of one of a subscription's windows.
type RateLimit struct {
	// Window names the limit, such as "five_hour" or "seven_day".
	Window      string    `json:"window"`
	UsedPercent float64   `json:"used_percent"`
	ResetsAt    time.Time `json:"resets_at,omitzero"`
}
