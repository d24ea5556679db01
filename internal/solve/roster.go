package solve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"effort/internal/catalog"
	"effort/internal/config"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/solve/ladder"
	"effort/internal/support/spelling"
)

// The seats that solve looks up by name.
const (
	architectSeat = "architect"
	retrySeat     = "retry"
	judgeSeat     = "judge"
)

// seat is a role as it applies to one run.
type seat struct {
	name string
	// model has no ID when only the client knows it.
	model catalog.Model
	// named is the model to ask the client for. Empty leaves it its own.
	named string
	// floor and ceiling are Unset unless the user set them, since the rungs replace the default band.
	floor, ceiling level.Level
	// level is the one for a seat that is not on the ladder.
	level level.Level
}

type roster struct {
	architect, retry, judge seat
	// workers are listed cheapest first.
	workers []seat
	// given are the user's rungs, if any.
	given ladder.Rungs
	// usual is where to start behind a check that cannot be trusted. It is Unset behind one that can.
	usual level.Level
}

func newRoster(cfg *config.Config, models router.Catalog, clientModel string) (roster, error) {
	seats := map[string]seat{}
	var names []string
	for _, s := range cfg.Roster() {
		floor, ceiling := cfg.SeatEnds(s.Name)
		model := models.Lookup(cmp.Or(s.Model, clientModel), time.Now())
		at := offered(model, s.Band(level.Unset).Floor)
		seats[s.Name], names = seat{s.Name, model, s.Model, floor, ceiling, at}, append(names, s.Name)
	}
	r := roster{architect: seats[architectSeat], retry: seats[retrySeat], judge: seats[judgeSeat], given: config.Ladder.Get(cfg)}
	for _, name := range config.Workers.Get(cfg) {
		worker, found := seats[strings.ToLower(name)]
		if !found {
			return r, fmt.Errorf("the worker %q is no seat: add [seats.%s] to %s, or %s", name, name, cfg.Paths.Config, spelling.Instead(name, names))
		}
		r.workers = append(r.workers, worker)
	}
	if len(r.workers) == 0 {
		r.workers = []seat{seats["worker"]}
	}
	return r, nil
}

// rungs returns the worker's first rung and the retry's later ones, each within its seat's band and its model's
// levels. The ladder never goes down on one model.
func (r roster) rungs(worker seat) ladder.Rungs {
	rungs := slices.Clone(r.given)
	switch {
	case rungs != nil:
	case r.usual != level.Unset:
		rungs = ladder.Rungs{r.usual, max(r.usual, min(r.usual+1, level.XHigh))}
	default:
		rungs = slices.Concat(worker.model.Rungs()[:1], r.retry.model.Rungs()[1:])
	}
	for i, rung := range rungs {
		s := r.seatAt(i, worker)
		if i > 0 && s.model.ID == worker.model.ID {
			rung = max(rung, rungs[i-1])
		}
		rungs[i] = offered(s.model, min(max(rung, s.floor), s.ceiling.Or(level.Max)))
	}
	return rungs
}

func (r roster) seatAt(rung int, worker seat) seat {
	if rung == 0 {
		return worker
	}
	return r.retry
}

// offered returns the model's highest level up to the wanted one, or else its lowest.
func offered(model catalog.Model, wanted level.Level) level.Level {
	if len(model.Levels) == 0 {
		return wanted
	}
	best := model.Levels[0]
	for _, l := range model.Levels {
		if l <= wanted {
			best = l
		}
	}
	return best
}
