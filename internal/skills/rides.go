package skills

import (
	"context"
	"strings"
	"sync"
	"time"

	"effort/internal/classify"
	"effort/internal/classify/systemone"
)

// rideWait is how long questions wait for the effort questions before they go alone.
const rideWait = time.Second

// Rides lets questions about a prompt go in the call that asks for its effort. The zero value is ready.
type Rides struct {
	// waiting holds a *ride by prompt.
	waiting sync.Map
}

type ride struct {
	questions []systemone.Question
	reply     chan systemone.Reply
}

// take returns the shared call's reply. It has no answers if no call came, or the questions did not fit.
func (r *Rides) take(ctx context.Context, prompt string, questions []systemone.Question) systemone.Reply {
	own := &ride{questions, make(chan systemone.Reply, 1)}
	if _, taken := r.waiting.LoadOrStore(prompt, own); taken {
		return systemone.Reply{}
	}
	defer r.waiting.CompareAndDelete(prompt, own)
	giveUp := time.After(rideWait)
	for {
		select {
		case reply := <-own.reply:
			return reply
		case <-ctx.Done():
			return systemone.Reply{}
		case <-giveUp:
			if r.waiting.CompareAndDelete(prompt, own) {
				return systemone.Reply{}
			}
		}
	}
}

// Carrier is a classifier that takes waiting questions along.
type Carrier struct {
	*systemone.Classifier
	Rides *Rides
}

// Classify implements classify.Classifier.
func (c Carrier) Classify(ctx context.Context, in classify.Input) (classify.Verdict, error) {
	waiting, found := c.Rides.waiting.LoadAndDelete(strings.TrimSpace(in.Prompt))
	if !found {
		return c.Classifier.Classify(ctx, in)
	}
	rider := waiting.(*ride)
	verdict, reply, err := c.ClassifyWith(ctx, in, rider.questions)
	rider.reply <- reply
	return verdict, err
}
