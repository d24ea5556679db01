package proxy

import (
	"context"

	"golang.org/x/sync/semaphore"
)

const (
	// largeBodies is the memory that all large bodies may take together while they are read and decoded. More wait their turn.
	largeBodies = 256 << 20
	// smallBody is the size up to which a body never waits.
	smallBody = 4 << 20
	// unknownSize is what a body reserves until it has been read and decoded.
	unknownSize = 2 * maxBody
)

// A reservation is one request's share of that memory. It is asked for once, so no two requests wait for each other,
// and given back before the request is routed, so that none waits for a reply.
type reservation struct {
	pool *semaphore.Weighted
	// ctx ends the wait.
	ctx context.Context
	// most is the size of the body, where that is known.
	most, held int64
}

// grow is called before a body's buffers reach a size. A nil reservation allows any.
func (memory *reservation) grow(size int) error {
	if memory == nil || size <= smallBody || memory.held > 0 {
		return nil
	}
	if err := memory.pool.Acquire(memory.ctx, memory.most); err != nil {
		return err
	}
	memory.held = memory.most
	return nil
}

func (memory *reservation) release() {
	if memory != nil && memory.held > 0 {
		memory.pool.Release(memory.held)
		memory.held = 0
	}
}

func (p *Proxy) newReservation(ctx context.Context) *reservation {
	return &reservation{pool: p.memory, ctx: ctx, most: unknownSize}
}
