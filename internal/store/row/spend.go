package row

import (
	"time"

	"effort/internal/router/level"
)

// Spend sums the requests of one hour that share a model, a client, a project and their levels.
// Hours, unlike days, add up to a day in the reader's time zone.
type Spend struct {
	Hour          time.Time
	Model, Client string
	Project       Project
	// MovedFrom is the client's own level where the router sent another, and otherwise Unset.
	Sent, MovedFrom level.Level

	Requests, TypedTurns int
	// Cost is the list price in dollars of the requests that have one.
	Cost                                 float64
	Input, CacheWrite, CacheRead, Output int
	// Recached counts the tokens cached again right after a change of the router's.
	Recached int
	// TotalMS includes ClassifyMS. Cost does not include ClassifierCost.
	TotalMS, ClassifierCost, ClassifyMS float64
}

// Project is a working directory. It is zero where no request showed one, and has only an ID once all its records
// are pruned.
type Project struct {
	ID  int64
	Dir string
}
